"""How each question type shows one of its answers to a researcher.

A new type needs a function here only if a number or a label does not say enough.
"""

from dataclasses import replace
from functools import singledispatch

from evalhub.core.conversations import conversation_of
from evalhub.core.i18n import _
from evalhub.protocols.answers import Measurement
from evalhub.protocols.material import read_material
from evalhub.protocols.questions.base import PartQuestion, Question, Subject
from evalhub.protocols.questions.choices import Choice, Quiz, YesNo
from evalhub.protocols.questions.gaps import Gaps
from evalhub.protocols.questions.scales import Scale
from evalhub.protocols.questions.spans import Spans
from evalhub.protocols.questions.steps import FIRST_WRONG_STEP, WRONG_TOOL, WrongStep
from evalhub.protocols.shown import (
    ShownAnswer,
    error_label,
    mark_of,
    plain_answer,
    spans_in,
    yes_or_no,
)


@singledispatch
def show(question: Question, measured: Measurement, subject: Subject) -> ShownAnswer:
    """A rater's, the model judge's or the gold, which may lie between two points."""
    shown = plain_answer(measured)
    if isinstance(question, PartQuestion) and question.each == "turn" and measured.part:
        reply = question.parts(subject.screen).get(measured.part, "")
        # A conversation's replies are long, and stand above with their turns.
        turn = _("Turn {number}").format(number=measured.part)
        return replace(shown, about=turn if conversation_of(subject.output.material) else reply)
    return shown


_plain = show.dispatch(Question)


@show.register
def _scale(question: Scale, measured: Measurement, subject: Subject) -> ShownAnswer:
    labels = dict(enumerate(question.point_labels(), question.minimum))
    label = next((words for point, words in labels.items() if point == measured.value), "")
    return replace(_plain(question, measured, subject), hint=question.worded("labels", label))


@show.register
def _choice(question: Choice, measured: Measurement, subject: Subject) -> ShownAnswer:
    if question.multiple:
        text = _("Yes") if measured.value == "yes" else _("No")
    else:
        label = next((one.label for one in question.labels if one.value == measured.value), "")
        text = question.worded("labels", label) or str(measured.value)
    return replace(_plain(question, measured, subject), text=text)


@show.register
def _yes_no(question: YesNo, measured: Measurement, subject: Subject) -> ShownAnswer:
    shown = _plain(question, measured, subject)
    if measured.value not in (0, 1):
        return shown
    return replace(shown, text=question.worded("labels", question.labels[not measured.value]))


@show.register
def _quiz(question: Quiz, measured: Measurement, subject: Subject) -> ShownAnswer:
    asked = enumerate(read_material(subject.screen.material).questions, 1)
    about = next((one.question for number, one in asked if str(number) == measured.part), "")
    verdict = _("Right") if float(measured.value) >= 0.5 else _("Wrong")
    chosen = measured.extra.get("chosen")
    return ShownAnswer(f"{verdict} · {chosen}" if chosen else verdict, about)


@show.register
def _step(question: WrongStep, measured: Measurement, subject: Subject) -> ShownAnswer:
    if not (number := measured.extra.get(FIRST_WRONG_STEP)):
        return ShownAnswer(yes_or_no(float(measured.value)))
    step = _("Step {number}").format(number=str(number).removesuffix(".0"))
    return ShownAnswer(" · ".join(filter(None, [step, measured.extra.get(WRONG_TOOL)])))


@show.register
def _gaps(question: Gaps, measured: Measurement, subject: Subject) -> ShownAnswer:
    verdict = _("Right") if float(measured.value) >= 0.5 else _("Wrong")
    guess = measured.extra.get("chosen")
    word = question.words(subject.screen).get(measured.part, "")
    return ShownAnswer(f"{verdict} · {guess}" if guess else verdict, word)


@show.register
def _spans(question: Spans, measured: Measurement, subject: Subject) -> ShownAnswer:
    def in_words(severity: str, category: str) -> str:
        path = (question.worded("categories", name) for name in category.split("/") if name)
        return error_label(question.worded("severities", severity), " / ".join(path))

    marks = tuple(mark_of(span, in_words) for span in spans_in(measured.extra) or ())
    return replace(plain_answer(measured), marks=marks)
