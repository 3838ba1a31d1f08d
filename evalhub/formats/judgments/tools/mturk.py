"""Mechanical Turk's batches: what a HIT showed, `Input.*`, and what was answered, `Answer.*`."""

import re
from collections import defaultdict

import pandas as pd

from evalhub.core.phrases import phrase
from evalhub.formats.cells import as_text, as_truth
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.paths import records_in
from evalhub.formats.judgments.patterns import ticked_options
from evalhub.formats.judgments.sheet import Sheet, per_value
from evalhub.formats.judgments.tools import huse
from evalhub.formats.judgments.tools.decoding import as_objects, present

_OPTION = re.compile(r"(Answer\..+)\.([^.]+)", re.IGNORECASE)
_ALL_ANSWERS = "Answer.taskAnswers"
_STANDARD = """HITTypeId Title Description Keywords Reward CreationTime MaxAssignments
    RequesterAnnotation AssignmentDurationInSeconds AutoApprovalDelayInSeconds Expiration
    NumberOfSimilarHITs LifetimeInSeconds AssignmentId AssignmentStatus AcceptTime AutoApprovalTime
    ApprovalTime RejectionTime RequesterFeedback LifetimeApprovalRate Last30DaysApprovalRate
    Last7DaysApprovalRate Approve Reject"""


def _answers(sheet: Sheet) -> list[str]:
    return [name for name in sheet.columns if name.lower().startswith("answer.")]


def read(sheet: Sheet, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    has_inputs = any(name.lower().startswith("input.") for name in sheet.columns)
    is_batch = has_inputs or sheet.named("HITId", "WorkerId", "AssignmentId")
    if not is_batch or not _answers(sheet) or sheet.named("answer") == "answer":
        return None
    found.layout = phrase("a Mechanical Turk batch")
    sheet = _with_options_joined(_with_task_answers(sheet), stated)
    if status := sheet.named("AssignmentStatus"):
        rejected = sheet[status].str.lower() == "rejected"
        sheet = sheet.with_columns(
            {"Rejected": per_value(rejected, lambda one: as_text(bool(one)))}
        )
        if rejected.any():
            found.notes.append(
                phrase("Rejected assignments excluded: %(n)s.", n=int(rejected.sum()))
            )
    sheet.unnamed |= set(filter(None, map(sheet.named, _STANDARD.split())))
    columns = present(
        sheet, rater="WorkerId", excluded="Rejected", seconds="WorkTimeInSeconds", time="SubmitTime"
    )
    return huse.read_ratings(sheet, columns, found) or Decoded(sheet, columns, _answers(sheet))


def _with_task_answers(sheet: Sheet) -> Sheet:
    """Forms of crowd elements put every answer into one cell."""
    if not (column := sheet.named(_ALL_ANSWERS)):
        return sheet
    cells = (
        as_objects(cell if isinstance(cell, list) else [cell]) for cell in records_in(sheet, column)
    )
    answers = pd.json_normalize([{key: one[key] for one in own for key in one} for own in cells])
    texts = {f"Answer.{name}": own.astype(object).map(as_text) for name, own in answers.items()}
    return sheet.reshaped(sheet.frame.drop(columns=column)).with_columns(texts)


def _with_options_joined(sheet: Sheet, stated: JudgmentMapping) -> Sheet:
    """Radio buttons give a column of true and false for each option."""
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    for name in _answers(sheet):
        is_tick = all(as_truth(cell) is not None for cell in sheet.answers(name).index)
        if (match := _OPTION.fullmatch(name)) and is_tick and name not in stated.answer_columns:
            questions[match[1]][name] = match[2]
    joined = {}
    for question, options in questions.items():
        ticks = sum(per_value(sheet[name], as_truth).eq(True) for name in options)
        if len(options) > 1 and pd.Series(ticks).max() == 1:
            joined[question] = ticked_options(sheet, options)
    used = [name for question in joined for name in questions[question]]
    return sheet.reshaped(sheet.frame.drop(columns=used)).with_columns(joined) if used else sheet
