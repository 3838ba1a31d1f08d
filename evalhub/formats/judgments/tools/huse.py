"""HUSE's files: the ratings of a batch, or each text's mean rating."""

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.core.study import UNKNOWN_RATER
from evalhub.formats.cells import as_truth
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.patterns import SLOT, folded
from evalhub.formats.judgments.sheet import Sheet, joined, numbers, per_value, text_frame
from evalhub.formats.judgments.tools.decoding import whole
from evalhub.formats.names import plain_name

_POINTS = ("invalid", "rare", "specific", "average", "typical", "verytypical")
_SCALE = {word: str(point) for point, word in enumerate(_POINTS, 1)}


def read_ratings(
    batch: Sheet, columns: dict[str, tuple[str, ...]], found: Findings
) -> Decoded | None:
    """From a Mechanical Turk batch, whose `columns` have the roles that Mechanical Turk gives."""
    text, origin, logprob, context, answer = patterns = [
        *(f"Input.{name}{SLOT}" for name in ("OUT", "TYPE", "LOGP", "CTX")),
        f"Answer.{SLOT}",
    ]
    signature = [name.replace(SLOT, "0") for name in (text, origin, logprob, answer)]
    if not all(name in batch for name in (*signature, "HITId")) or "rater" not in columns:
        return None
    sheet = folded(batch, patterns, [answer], batch.columns)
    is_human = sheet[origin].str.upper().str.contains("HUMAN")
    several_models = sheet[origin][~is_human].nunique() > 1
    rows = text_frame(
        {
            "item": joined(sheet.frame, ["HITId", SLOT]),
            "system": sheet[origin]
            .where(several_models & ~is_human, "model")
            .mask(is_human, "human"),
            "criterion": "typicality",
            "value": per_value(sheet[answer], lambda word: _SCALE.get(plain_name(word), word)),
            "source": sheet.frame.get(context, ""),
            "text": sheet[text],
            "logprob": sheet[logprob],
            "length": per_value(sheet[text], lambda words: str(len(words.split()))),
            **{role: sheet[names[0]] for role, names in columns.items()},
        }
    )
    if context in sheet:
        # A human and a model text on one context are one item; a further pair on it is another.
        slots = rows.groupby(["source", "system"])["item"]
        place = slots.transform(lambda slot: pd.factorize(slot, sort=True)[0])
        number = rows.assign(place=place).groupby(["source", "place"]).ngroup()
        rows["item"] = per_value(number, lambda n: str(n + 1))
    found.protocol = "huse"
    return whole(sheet, rows)


def read_means(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    names = ("HumanJudgement", "ModelProbability", "Label", "LengthOfUtterance")
    columns = [column for name in names if (column := sheet.named(name))]
    if len(columns) < len(names):
        return None
    rating, logprob, label, length = (sheet[column] for column in columns)
    is_model = per_value(label, as_truth).fillna(numbers(label).map({0: False, 1: True}))
    if is_model.isna().any():
        message = _("The label must be True for a model's text, and False for a person's.")
        raise sheet.error(message, is_model.isna().idxmax())
    rows = text_frame(
        {
            "item": [str(number) for number in range(1, len(sheet) + 1)],
            "system": is_model.map({True: "model", False: "human"}),
            "rater": UNKNOWN_RATER,
            "criterion": "typicality",
            "value": rating,
            "logprob": logprob,
            "length": length,
        }
    )
    found.criteria["typicality"] = Criterion("typicality", "interval", True, 1, 6, scorer="huse")
    found.layout, found.protocol = phrase("HUSE's mean ratings"), "huse"
    return whole(sheet, rows)
