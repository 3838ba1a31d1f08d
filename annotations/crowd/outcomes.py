"""How someone's part in a study ended: recording what happened, and reading it back."""

from enum import StrEnum
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from annotations.campaigns.models import Campaign
from annotations.collection.annotators import stop
from annotations.collection.models import Annotator, Pool, Task
from annotations.crowd import ledger
from annotations.crowd.config import Outcome
from annotations.crowd.ledger import Fact, History
from annotations.database import writing
from evalhub.core.kinds import Kind

State = Campaign.State


class Status(StrEnum):
    UNFINISHED = "unfinished"
    COMPLETED = "completed"
    LEFT_EARLY = "left_early"
    NO_WORK = "no_work"
    SCREENED_OUT = "screened_out"
    FAILED_ATTENTION = "failed_attention"
    NO_CONSENT = "no_consent"


LABELS: dict[str, Any] = {
    Status.UNFINISHED: _("Not finished"),
    Status.COMPLETED: _("Completed"),
    Status.LEFT_EARLY: _("Finished early"),
    Status.NO_WORK: _("Found no work"),
    Status.SCREENED_OUT: _("Screened out"),
    Status.FAILED_ATTENTION: _("Missed attention checks"),
    Status.NO_CONSENT: _("Did not consent"),
    "partial": _("Partial work"),
}
"""Of each status, and of each outcome."""
_TURNED_AWAY = (Status.SCREENED_OUT, Status.FAILED_ATTENTION, Status.NO_CONSENT)
_OUTCOMES: dict[Status, Outcome] = {
    Status.NO_WORK: "no_work",
    Status.SCREENED_OUT: "screened_out",
    Status.FAILED_ATTENTION: "failed_attention",
    Status.NO_CONSENT: "no_consent",
}


def real_answers(annotator: Annotator | OuterRef) -> QuerySet[Task]:
    """But for a lone surplus one: its task had gone to someone else, so there was no work."""
    several = Q(annotator__real_tasks__gt=F("annotator__held") + F("annotator__skipped") + 1)
    answered = Task.objects.filter(annotator=annotator, state=Task.State.ANSWERED, kind=Kind.REAL)
    return answered.filter(Q(surplus=False) | several)


def status_of(annotator: Annotator, history: History, has_worked: bool) -> Status:
    """Whether they are excluded has no bearing on it."""
    if history.finished:
        # Release 0.1.0 promised the reward also to those who left early.
        return Status.LEFT_EARLY if annotator.stopped == Status.LEFT_EARLY else Status.COMPLETED
    if annotator.stopped in _TURNED_AWAY:
        return Status(annotator.stopped)
    can_work = annotator.held and not annotator.stopped and annotator.campaign.state != State.CLOSED
    if history.found_no_work_at and not has_worked and not can_work:
        return Status.NO_WORK
    return Status.LEFT_EARLY if annotator.stopped == Status.LEFT_EARLY else Status.UNFINISHED


def note_ending(annotator: Annotator, state: str) -> Outcome | None:
    """Record what someone without a task is being told. None if their part may yet go on."""
    history, has_worked = History.of(annotator), real_answers(annotator).exists()
    if fact := _new_fact(annotator, state, history, has_worked):
        with writing():
            history.entries.append(ledger.add(annotator, fact))
    if state == "done" and _all_is_done(annotator.campaign):
        _finish_those_who_waited(annotator.campaign)
    if history.finished:
        return "completed"
    outcome = _OUTCOMES.get(status_of(annotator, history, has_worked))
    return outcome or (None if state == "waiting" else "partial")


def _new_fact(annotator: Annotator, state: str, history: History, has_worked: bool) -> Fact | None:
    campaign = annotator.campaign
    if history.finished or annotator.stopped in _TURNED_AWAY:
        return None
    if has_worked and campaign.spec.max_tasks and annotator.done >= campaign.spec.max_tasks:
        return Fact.FINISHED
    if annotator.stopped or annotator.excluded:
        return None
    # Someone who had gone before the study closed did not run out of work.
    was_there = annotator.lease_until is not None or not (
        annotator.held or history.came_back_late_with(annotator.done)
    )
    ran_out = state == "done" or (campaign.state == State.CLOSED and was_there)
    waits = state == "waiting" and campaign.state == State.OPEN
    if not has_worked:
        return Fact.NO_WORK if (ran_out or waits) and not history.found_no_work_at else None
    if ran_out:
        return Fact.FINISHED
    return Fact.WAITED if waits and not history.waited_after(annotator.done) else None


def _all_is_done(campaign: Campaign) -> bool:
    return not (
        Pool.objects.filter(campaign=campaign, open_slots__gt=0).exists()
        or campaign.annotators.filter(lease_until__isnull=False).exists()
    )


def finish_waits_in_closed_campaigns() -> None:
    closed = Campaign.objects.filter(state=State.CLOSED, pk__in=_waiting().values("campaign"))
    for campaign in closed:
        _finish_those_who_waited(campaign)


def _finish_those_who_waited(campaign: Campaign) -> None:
    """Without a panel nobody needs a code, so nobody need come back to hear that it is over."""
    if campaign.spec.panel:
        return
    for annotator in _waiting().filter(campaign=campaign).distinct():
        with writing():
            ledger.add(annotator, Fact.FINISHED)


def _waiting() -> QuerySet[Annotator]:
    """Those who have worked, and whose last word from us was that they had to wait."""
    return Annotator.objects.filter(
        Exists(real_answers(OuterRef("pk"))),
        held=0,
        ledger__fact=Fact.WAITED,
        ledger__tasks=F("done"),
    ).exclude(ledger__fact=Fact.FINISHED)


def leaving_would_complete(annotator: Annotator) -> bool:
    """Someone who has done all that there is for them need not wait for more."""
    history = History.of(annotator)
    is_waiting = annotator.campaign.state == State.OPEN and not annotator.held
    return history.finished or (is_waiting and history.waited_after(annotator.done))


def leave(annotator: Annotator) -> None:
    """They chose to take no more tasks."""
    with writing():
        history, completes = History.of(annotator), leaving_would_complete(annotator)
        stop(annotator, Status.COMPLETED if completes else Status.LEFT_EARLY)
        is_paused = annotator.campaign.state == State.PAUSED
        if completes and not history.finished:
            ledger.add(annotator, Fact.FINISHED)
        elif is_paused and not (history.found_no_work_at or real_answers(annotator).exists()):
            ledger.add(annotator, Fact.NO_WORK)
