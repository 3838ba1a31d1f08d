"""Checking a submit against the questions on its screen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from evalhub.i18n import _
from evalhub.items import Screen
from evalhub.protocols.answers import (
    SCREEN_KEY,
    Answers,
    InvalidAnswer,
    InvalidValue,
    clean_mapping,
)
from evalhub.protocols.questions import Question, Rank, YesNo
from evalhub.protocols.questions.base import Subject

WHOLE = "*"
"""Stands in `InvalidAnswer.errors` for a fault that belongs to no one question."""


def asked(
    questions: Sequence[Question], screen: Screen
) -> dict[str, tuple[Subject, list[Question]]]:
    """What each key of the answers is about, and the questions that it must answer."""
    of_outputs = [question for question in questions if question.about == "output"]
    of_screen = [question for question in questions if question.about == "screen"]
    plan = {output.key: (Subject(screen, output), of_outputs) for output in screen.outputs}
    plan[SCREEN_KEY] = (Subject(screen, screen.outputs[0]), of_screen)
    return plan


def clean_answers(questions: Sequence[Question], screen: Screen, answers: object) -> Answers:
    plan = asked(questions, screen)
    try:
        given = clean_mapping(answers, plan)
    except InvalidValue as error:
        raise InvalidAnswer({SCREEN_KEY: {WHOLE: str(error)}}) from None
    errors: dict[str, dict[str, str]] = defaultdict(dict)
    cleaned: Answers = {}
    for key, (subject, own) in plan.items():
        values, faults = _clean_entry(own, subject, given.get(key, {}))
        if values:
            cleaned[key] = values
        if faults:
            errors[key] = faults
    for question in [] if errors else questions:
        if isinstance(question, Rank):
            try:
                question.check_together([cleaned[o.key][question.name] for o in screen.outputs])
            except InvalidValue as error:
                errors[screen.outputs[0].key][question.name] = str(error)
    if errors:
        raise InvalidAnswer(dict(errors))
    return cleaned


def _clean_entry(
    questions: Sequence[Question], subject: Subject, entry: object
) -> tuple[dict[str, Any], dict[str, str]]:
    try:
        given: Mapping[str, Any] = clean_mapping(entry, [question.name for question in questions])
    except InvalidValue as error:
        return {}, {WHOLE: str(error)}
    values: dict[str, Any] = {}
    faults = {}
    for question in questions:
        value = given.get(question.name)
        if isinstance(question, YesNo) and question.only_if in values:
            value = question.implied(value, values[question.only_if])
        try:
            if value is not None:
                values[question.name] = question.clean(value, subject)
            elif question.required:
                raise InvalidValue(_("This needs an answer."))
        except InvalidValue as error:
            faults[question.name] = str(error)
    return values, faults
