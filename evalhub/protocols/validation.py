"""Checking a submit against the questions on its screen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from evalhub.core.i18n import _
from evalhub.core.items import Screen, ShownOutput
from evalhub.protocols.answers import (
    SCREEN_KEY,
    Answers,
    InvalidAnswer,
    InvalidValue,
    clean_mapping,
)
from evalhub.protocols.conditions import AskedQuestions
from evalhub.protocols.documents import document_keys
from evalhub.protocols.questions import PartQuestion, Question, Rank, YesNo
from evalhub.protocols.questions.base import Subject

WHOLE = "*"
"""Stands in `InvalidAnswer.errors` for a fault that belongs to no one question."""


def asked(
    questions: Sequence[Question], screen: Screen
) -> dict[str, tuple[ShownOutput, list[Question]]]:
    """The output that each key of the answers is about, and the questions that it must answer."""
    about: dict[str, list[Question]] = {"output": [], "screen": [], "document": []}
    for question in questions:
        about[question.about].append(question)
    plan = {output.key: (output, about["output"]) for output in screen.outputs}
    plan[SCREEN_KEY] = (screen.outputs[0], about["screen"])
    if about["document"]:
        plan |= dict.fromkeys(document_keys(screen), (screen.outputs[0], about["document"]))
    return plan


def clean_answers(questions: Sequence[Question], screen: Screen, answers: object) -> Answers:
    """An answer to a question that was not asked is dropped: it costs nobody their work."""
    plan = asked(questions, screen)
    try:
        entries = clean_mapping(answers, plan)
    except InvalidValue as error:
        raise InvalidAnswer({SCREEN_KEY: {WHOLE: str(error)}}) from None
    errors: dict[str, dict[str, str]] = defaultdict(dict)
    given: dict[str, Mapping[str, Any]] = {}
    for key, (_output, own) in plan.items():
        try:
            given[key] = clean_mapping(entries.get(key, {}), [question.name for question in own])
        except InvalidValue as error:
            errors[key][WHOLE] = str(error)
    cleaned: Answers = {key: {} for key in plan}
    asking = AskedQuestions(questions, screen, cleaned)
    for question in questions:
        for key in given:
            if not any(question is one for one in plan[key][1]):
                continue
            value = given[key].get(question.name)
            if isinstance(question, YesNo) and question.only_if in cleaned[key]:
                value = question.implied(value, cleaned[key][question.only_if])
            subject = Subject(screen, plan[key][0])
            try:
                if (value := _clean(question, value, subject, key, asking)) is not None:
                    cleaned[key][question.name] = value
            except InvalidValue as error:
                errors[key][question.name] = str(error)
    if errors:
        raise InvalidAnswer(dict(errors))
    _check_comparisons(questions, screen, cleaned)
    return {key: values for key, values in cleaned.items() if values}


def _clean(
    question: Question, value: object, subject: Subject, key: str, asking: AskedQuestions
) -> Any:
    """None where it was not asked, or was optional and passed over."""
    by_part = question if isinstance(question, PartQuestion) and question.each else None
    parts = by_part.parts(subject.screen, subject.output) if by_part else [""]
    wanted = [part for part in parts if asking.asks(question, key, part)]
    if not wanted:
        return None
    if value is None:
        if question.required:
            raise InvalidValue(_("This needs an answer."))
        return None
    if by_part:
        return by_part.clean_parts(value, subject, wanted) or None
    cleaned = question.clean(value, subject)
    return None if cleaned == {} else cleaned


def _check_comparisons(questions: Sequence[Question], screen: Screen, answers: Answers) -> None:
    faults = {}
    for question in questions:
        if not isinstance(question, Rank):
            continue
        ranks = [question.by_part(answers[one.key].get(question.name)) for one in screen.outputs]
        try:
            for part in {part for own in ranks for part in own}:
                if not all(part in own for own in ranks):
                    raise InvalidValue(_("Rank all of them, or none."))
                question.check_together([own[part] for own in ranks])
        except InvalidValue as error:
            faults[question.name] = str(error)
    if faults:
        raise InvalidAnswer({screen.outputs[0].key: faults})
