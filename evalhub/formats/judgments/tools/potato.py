"""Potato's annotated instances, which keep each option of a question apart."""

import re
from collections import defaultdict

import pandas as pd

from evalhub.core.phrases import phrase
from evalhub.formats.cells import as_text
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.paths import records_in
from evalhub.formats.judgments.patterns import labels_of
from evalhub.formats.judgments.sheet import Sheet
from evalhub.formats.judgments.tools.decoding import as_object, present

_POINT = re.compile(r"^scale_(?=[0-9]+$)")
_TYPED = ("slider", "text_box", "number", "select-one")
_NOT_ANSWERS = ("free_response", "bad_text", "_spans")


def read(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    if "instance_id" not in sheet or not (questions := _questions(sheet)):
        return None
    answers = {name: _answer(options) for name, options in questions.items() if options}
    own = [
        name
        for name in sheet.columns
        if re.split(r":::|\.", name)[0]
        in (
            *questions,
            "labels",
            "spans",
            "links",
            "label_annotations",
            "span_annotations",
            "span_annotation",
            "behavioral_data",
        )
    ]
    # Consent forms and surveys are pages too.
    is_task = ~sheet["instance_id"].str.endswith(".html")
    rest = sheet.frame.drop(columns=own).assign(**answers)[is_task]
    sheet = sheet.reshaped(rest)
    found.layout = phrase("Potato's annotations")
    return Decoded(
        sheet, present(sheet, rater=("user", "user_id"), text="displayed_text"), list(answers)
    )


def _questions(sheet: Sheet) -> dict[str, dict[str, pd.Series]]:
    """For each question, the cells of each option."""
    questions: dict[str, dict[str, pd.Series]] = defaultdict(dict)
    nested = sheet.named("label_annotations") or ("spans" in sheet and sheet.named("labels"))
    if nested:
        records = list(map(as_object, records_in(sheet, nested)))
        for name, option in {
            (n, o): None for one in records for n in one for o in as_object(one[n])
        }:
            cells = [as_text(as_object(one.get(name)).get(option)) for one in records]
            questions[name][option] = pd.Series(cells, dtype=object)
    else:
        is_current = sheet.columns[:2] == ["instance_id", "user_id"]
        for column in sheet.columns:
            name, mark, option = column.partition(
                ":::" if ":::" in column or not is_current else "."
            )
            if mark and name != "span_annotation":
                questions[name][option] = sheet[column]
    return {
        name: {option: cells for option, cells in options.items() if option not in _NOT_ANSWERS}
        for name, options in questions.items()
    }


def _answer(options: dict[str, pd.Series]) -> pd.Series:
    if len(options) == 1 and (min(options) in _TYPED or next(iter(options.values())).nunique() > 2):
        return next(iter(options.values()))
    # A chosen option holds its key on the keyboard, which for the tenth point is 0.
    chosen = {
        _POINT.sub("", option): ~cells.isin(["", "false"]) for option, cells in options.items()
    }
    return labels_of(pd.DataFrame(chosen))
