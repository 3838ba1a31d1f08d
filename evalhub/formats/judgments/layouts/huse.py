"""HUSE's files: the ratings of a batch, or each text's mean rating."""

import pandas as pd

from evalhub.criteria import Criterion
from evalhub.formats.cells import as_truth
from evalhub.formats.judgments.choices import Choices
from evalhub.formats.judgments.layouts.general import UNKNOWN_RATER
from evalhub.formats.judgments.sheet import Found, Sheet, numbers, per_value, text_frame
from evalhub.formats.names import plain_name
from evalhub.i18n import _
from evalhub.phrases import phrase

_POINTS = ("invalid", "rare", "specific", "average", "typical", "verytypical")
_SCALE = {word: str(point) for point, word in enumerate(_POINTS, 1)}


def read_ratings(sheet: Sheet, answers: list[str]) -> Found | None:
    """From a Mechanical Turk batch that has been given a row for each rating."""
    text, origin, logprob = sheet.named("OUT"), sheet.named("TYPE"), sheet.named("LOGP")
    if not (text and origin and logprob and len(answers) == 1):
        return None
    is_human = sheet[origin].str.upper().str.contains("HUMAN")
    several_models = sheet[origin][~is_human].nunique() > 1
    context = sheet.named("CTX")
    rows = text_frame(
        {
            "item": sheet["HITId"],
            "system": sheet[origin]
            .where(several_models & ~is_human, "model")
            .mask(is_human, "human"),
            "rater": sheet["WorkerId"],
            "criterion": "typicality",
            "value": per_value(sheet[answers[0]], lambda word: _SCALE.get(plain_name(word), word)),
            "source": sheet[context] if context else "",
            "text": sheet[text],
            "logprob": sheet[logprob],
            "length": per_value(sheet[text], lambda words: str(len(words.split()))),
            **{name: sheet[name] for name in ("excluded", "seconds") if name in sheet.columns},
        }
    )
    if context:
        # A human and a model text on one context are one item; a further pair on it is another.
        slots = rows.groupby(["source", "system"])["item"]
        place = slots.transform(lambda slot: pd.factorize(slot, sort=True)[0])
        number = rows.assign(place=place).groupby(["source", "place"]).ngroup()
        rows["item"] = per_value(number, lambda n: str(n + 1))
    return Found(sheet, rows, "", "huse")


def read_means(sheet: Sheet, choices: Choices) -> Found | None:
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
    mean = Criterion("typicality", "interval", minimum=1, maximum=6, scorer="huse")
    return Found(sheet, rows, phrase("HUSE's mean ratings"), "huse", {mean.name: mean})
