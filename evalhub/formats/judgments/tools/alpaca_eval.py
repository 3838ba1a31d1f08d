"""AlpacaEval's annotations. `preference` runs from 1, the first output, to 2; 0 is a tie too."""

from evalhub.core.phrases import phrase
from evalhub.formats.cells import as_number
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.sheet import Sheet, per_value
from evalhub.formats.judgments.tools.decoding import present
from evalhub.formats.judgments.winners import FIRST, SECOND, TIE

_SIGNATURE = ("instruction", "generator_1", "generator_2", "preference")


def read(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    if not all(name in sheet for name in _SIGNATURE):
        return None
    found.layout = phrase("AlpacaEval's annotations")
    sheet = sheet.with_columns({"preference": per_value(sheet["preference"], _winner)})
    columns = present(
        sheet,
        model_a="generator_1",
        model_b="generator_2",
        winner="preference",
        rater=("annotator_index", "annotator"),
        tag="dataset",
    )
    inputs = tuple(name for name in ("instruction", "input") if name in sheet)
    return Decoded(sheet, {"item": inputs, "source": inputs, **columns}, is_whole=True)


def _winner(cell: str) -> str:
    preference = as_number(cell)
    if preference is None or not (preference == 0 or 1 <= preference <= 2):
        return "" if preference == -1 else cell
    return TIE if preference in (0, 1.5) else FIRST if preference < 1.5 else SECOND
