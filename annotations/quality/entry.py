"""The way to real tasks: consent, background questions, tutorial and qualification."""

from collections.abc import Mapping
from random import SystemRandom
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.collection.annotators import stop
from annotations.collection.models import Annotator, Judgment, Task
from annotations.collection.tasks import LoadedTask, PlannedTask
from annotations.database import writing
from annotations.quality.config import quality_of
from annotations.quality.examples import (
    Mark,
    in_words,
    is_right,
    item_key,
    markable_criteria,
    marked_spans,
    marks,
    planned,
)
from annotations.quality.known_spans import feedback_lines
from annotations.quality.models import Entry
from annotations.quality.pairs import pair_in_words, pair_questions
from evalhub.protocols import Protocol
from evalhub.protocols.wording import criterion_label

NO_CONSENT, SCREENED_OUT = "no_consent", "screened_out"
_rng = SystemRandom()


def entry_of(annotator: Annotator) -> Entry:
    return Entry.objects.filter(pk=annotator.pk).first() or Entry(annotator_id=annotator.pk)


def next_page(annotator: Annotator) -> str:
    """`consent` or `background` while this person has yet to answer it; else ""."""
    quality = quality_of(annotator.campaign)
    if not (quality.consent or quality.background):
        return ""
    entry = entry_of(annotator)
    if quality.consent and not entry.consented_at:
        return "consent"
    return "background" if quality.background and entry.background is None else ""


def record_consent(annotator: Annotator, agrees: bool) -> None:
    given = {"consented_at": timezone.now(), "consent": quality_of(annotator.campaign).consent}
    with writing():
        if not _is_still_asked(annotator, "consent"):
            return
        if agrees:
            Entry.objects.update_or_create(annotator=annotator, defaults=given)
        else:
            stop(annotator, NO_CONSENT)


def record_background(annotator: Annotator, answers: Mapping[str, str]) -> None:
    questions = quality_of(annotator.campaign).background
    with writing():
        if not _is_still_asked(annotator, "background"):
            return
        Entry.objects.update_or_create(annotator=annotator, defaults={"background": answers})
        if any(one.accept and answers.get(one.name) not in one.accept for one in questions):
            stop(annotator, SCREENED_OUT)


def _is_still_asked(annotator: Annotator, page: str) -> bool:
    """Locks their row, so that of a form sent twice at once only the first counts."""
    row = Annotator.objects.select_for_update(no_key=True).get(pk=annotator.pk)
    return not row.stopped and next_page(annotator) == page


def practice_tasks(annotator: Annotator) -> list[PlannedTask]:
    """The tutorial, or the next try at the test. After the last failed try, stops the person."""
    campaign, quality = annotator.campaign, quality_of(annotator.campaign)
    # Whoever is at work already is not sent back by a test that was added later.
    if annotator.real_tasks or not (quality.tutorial or quality.qualification):
        return []
    entry, kind = entry_of(annotator), ""
    if quality.tutorial and not entry.tutored:
        entry.tutored, kind = True, "tutorial"
    elif quality.qualification and entry.qualified is None:
        if entry.tries and _passes(campaign, *_score(annotator, entry)):
            entry.qualified = True
        elif entry.tries >= quality.tries:
            entry.qualified = False
            stop(annotator, SCREENED_OUT)
        else:
            entry.tries, entry.try_starts_at = entry.tries + 1, annotator.next_place
            kind = "qualification"
    entry.save()
    examples = quality.examples(kind) if kind else []
    if kind == "qualification":
        examples = _rng.sample(examples, len(examples))
    return [planned(example, kind, campaign.protocol, _rng) for example in examples]


def results(campaign: Campaign, tasks: QuerySet[Task]) -> list[bool]:
    """For each of these tasks that is answered: whether all its known answers were given."""
    judgments = Judgment.objects.filter(task__in=tasks).order_by("revision")
    rows = judgments.values_list("task", "task__control", "answers")
    latest: dict[int, Any] = {task: (control, answers) for task, control, answers in rows}
    return [
        is_right(control, answers, campaign.protocol, campaign.spec)
        for control, answers in latest.values()
    ]


def _score(annotator: Annotator, entry: Entry) -> tuple[int, int]:
    tasks = annotator.tasks.filter(kind="qualification", place__gte=entry.try_starts_at)
    marked = results(annotator.campaign, tasks)
    return sum(marked), len(marked)


def _passes(campaign: Campaign, right: int, asked: int) -> bool:
    # A pass mark of 0.67 means two of three.
    return right >= (quality_of(campaign).pass_mark - 0.005) * asked


def tutorial_feedback(
    annotator: Annotator, task: LoadedTask, answers: dict[str, Any]
) -> dict[str, Any]:
    campaign, control = annotator.campaign, task.control or {}
    criteria = markable_criteria(campaign.protocol)
    marked = list(marks(control, answers, campaign.protocol, campaign.spec))
    lines = []
    for key, question, known, given in marked_spans(control, answers, campaign.protocol):
        letter = f"{key.upper()}: " if len(task.screen.outputs) > 1 else ""
        lines += [letter + one for one in feedback_lines(known, given, question, task.screen, key)]
    pairs = _pair_feedback(marked, campaign.protocol)
    for mark in marked:
        criterion = criteria[mark.criterion]
        label = criterion_label(criterion)
        values = {
            "question": f"{label} ({mark.key.upper()})" if len(task.screen.outputs) > 1 else label,
            "given": in_words(mark.given, criterion),
            "expected": in_words(mark.expected, criterion),
        }
        if mark.criterion in pairs:
            values = {"question": label, **pairs[mark.criterion]}
        lines.append(_("%(question)s: you said %(given)s; we expected %(expected)s.") % values)
    lines += [
        example.explanation
        for example in quality_of(campaign).tutorial
        if example.explanation and item_key(example, "tutorial") == control["item"]
    ]
    correct = is_right(control, answers, campaign.protocol, campaign.spec)
    title = _("That is right.") if correct else _("Not quite.")
    return {"correct": correct, "title": title, "lines": list(dict.fromkeys(lines))}


def _pair_feedback(marked: list[Mark], protocol: Protocol) -> dict[str, dict[str, str]]:
    """What was given and expected for each choice between two outputs, as its buttons say it."""
    found = {}
    for name in pair_questions(protocol):
        own = [mark for mark in marked if mark.criterion == name]
        if expected := pair_in_words([mark.expected for mark in own]):
            given = pair_in_words([mark.given for mark in own])
            found[name] = {"given": f"“{given}”", "expected": f"“{expected}”"}
    return found


def qualification_feedback(annotator: Annotator) -> dict[str, Any] | None:
    """Only the total, and only at the end, so that a second try is still a test."""
    entry, quality = entry_of(annotator), quality_of(annotator.campaign)
    if annotator.tasks.filter(kind="qualification", state=Task.State.HELD).exists():
        return None
    right, asked = _score(annotator, entry)
    lines = [_("You answered %(right)s of %(asked)s correctly.") % {"right": right, "asked": asked}]
    if _passes(annotator.campaign, right, asked):
        return {"correct": True, "title": _("You passed the test."), "lines": lines}
    if entry.tries < quality.tries:
        lines.append(_("Please read the instructions again, and then have another try."))
    return {"correct": False, "title": _("You did not pass the test."), "lines": lines}
