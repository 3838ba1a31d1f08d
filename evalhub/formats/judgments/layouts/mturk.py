"""Mechanical Turk's batch files, where one row may hold many items."""

import re
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from evalhub.formats.cells import as_truth
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.choices import Choices
from evalhub.formats.judgments.layouts import comparisons, general, huse
from evalhub.formats.judgments.sheet import Found, Sheet, joined, numbers, per_value, stacked
from evalhub.formats.names import columns_named
from evalhub.phrases import phrase

_SLOT = re.compile(r"((?:Input|Answer)(?:\..*?)??)[._ -]?([0-9]{1,4})", re.IGNORECASE)
_OPTION = re.compile(r"(Answer\.[^.]+)\.(.+)", re.IGNORECASE)


def _is_answer(name: str) -> bool:
    return name.lower().split(".")[0] == "answer"


def _is_input(name: str) -> bool:
    return name.lower().startswith("input.")


def read(sheet: Sheet, choices: Choices) -> Found | None:
    hit, worker = sheet.named("HITId"), sheet.named("WorkerId")
    if not hit or not worker or not any("." in n and _is_answer(n) for n in sheet.columns):
        return None
    batch = _with_options_joined(sheet)
    batch["WorkerId"], batch["HITId"] = sheet[worker], sheet[hit]
    rejected = pd.Series(False, index=batch.index)
    if status := sheet.named("AssignmentStatus"):
        rejected = sheet[status].str.lower() == "rejected"
        batch["excluded"] = rejected.map({True: "true", False: "false"})
    if seconds := sheet.named("WorkTimeInSeconds"):
        batch["seconds"] = sheet[seconds]
    if submitted := sheet.named("SubmitTime"):
        batch["time"] = sheet[submitted]
    for name in choices.by:
        if column := sheet.named(name):
            batch[column] = sheet[column]
    items = sheet.reshaped(_unfolded(batch))
    found = _read_items(items, choices)
    found.layout = phrase("a Mechanical Turk batch")
    if rejected.any():
        found.notes.append(phrase("Rejected assignments excluded: %(n)s.", n=int(rejected.sum())))
    return found


def _with_options_joined(sheet: Sheet) -> pd.DataFrame:
    """Inputs and answers. Radio buttons give a column of true and false for each option."""
    batch = sheet.frame[[name for name in sheet.columns if _is_input(name) or _is_answer(name)]]
    questions = defaultdict(dict)  # type: ignore[var-annotated]
    for name in batch:
        if match := _OPTION.fullmatch(name):
            questions[match[1]][name] = match[2]
    for question, options in questions.items():
        ticked = pd.DataFrame({name: per_value(sheet[name], as_truth).eq(True) for name in options})
        if len(options) > 1 and ticked.sum(axis="columns").max() == 1:
            answer = ticked.idxmax(axis="columns").map(options).where(ticked.any(axis=1), "")
            batch = batch.drop(columns=list(options)).assign(**{question: answer.astype(object)})
    return batch.copy()


def _unfolded(batch: pd.DataFrame) -> pd.DataFrame:
    """A row for each numbered slot that has both inputs and answers, matched by their numbers."""
    slots: dict[int, dict[str, str]] = defaultdict(dict)
    for name in batch:
        if match := _SLOT.fullmatch(name):
            slots[int(match[2])][name] = match[1]
    whole = {
        n: s for n, s in sorted(slots.items()) if any(map(_is_answer, s)) and any(map(_is_input, s))
    }
    if len(whole) < 2:
        return batch
    shared = batch.drop(columns=[name for slot in whole.values() for name in slot])
    if "seconds" in shared:
        shared["seconds"] = (numbers(shared["seconds"]) / len(whole)).astype(str).fillna("")
    return (
        stacked(
            shared.assign(
                **{stem: batch[name] for name, stem in slot.items()},
                HITId=joined(shared.assign(slot=str(number)), ["HITId", "slot"]),
            )
            for number, slot in whole.items()
        )
        .fillna("")
        .astype(object)
    )


def _read_items(sheet: Sheet, choices: Choices) -> Found:
    answers = [
        name
        for name in filter(_is_answer, sheet.columns)
        if not vocabulary.is_bookkeeping(name)
        and (sheet.is_numeric(name) or sheet.holds_labels(name))
    ]
    if not answers and "value" not in choices.columns:
        raise sheet.unclear("value")
    if found := huse.read_ratings(sheet, answers):
        return found
    given = {"value": answers, "rater": ["WorkerId"], "item": [_item_column(sheet)]}
    choices = replace(choices, columns=given | choices.columns)
    return comparisons.read_pairs(sheet, choices) or general.read(sheet, choices)


def _item_column(sheet: Sheet) -> str:
    """An input that names the item, or else its source, or else the HIT itself."""
    inputs = list(filter(_is_input, sheet.columns))
    sources = columns_named("source", inputs)[:1]
    shown = sources or columns_named("text", inputs)[:1]
    has_systems = bool(columns_named("system", inputs))
    for name in columns_named("item", inputs):
        # An index may only count the slots of each HIT.
        if not shown or (has_systems and not sources):
            return name
        if sheet.frame.groupby(name)[shown[0]].nunique().max() == 1:
            return name
    return sources[0] if sources and has_systems else "HITId"
