"""Stopping careless raters, at planned looks or after missed attention checks."""

from django.db.models import Count, Q

from annotations.analysis.reports import current_report
from annotations.campaigns.models import Campaign
from annotations.collection.annotators import exclude, stop
from annotations.collection.exclusion_reasons import MISSED_CHECKS, STOPPED_AT_INTERIM_CHECK
from annotations.collection.models import Annotator, Task
from annotations.collection.tasks import KINDS_WITH_FEEDBACK
from annotations.database import writing
from annotations.quality.config import quality_of
from annotations.quality.entry import results
from annotations.quality.models import Entry
from evalhub.core.progress import Progress, no_progress
from evalhub.planning.controls import planned_interim_checks

FAILED_ATTENTION = "failed_attention"


def stop_if_checks_missed(annotator: Annotator) -> None:
    most = quality_of(annotator.campaign).stop_after_missed_checks
    if not most:
        return
    missed = results(annotator.campaign, annotator.tasks.filter(kind="attention")).count(False)
    # Someone whom a researcher has reinstated is not excluded again by a rule.
    if missed >= most and not annotator.exclusions.exists():
        stop(annotator, FAILED_ATTENTION)
        exclude(annotator, MISSED_CHECKS % {"count": missed})


def due_for_interim_check(campaign: Campaign) -> list[Annotator]:
    raters = campaign.annotators.filter(exclusions=None, round="").select_related("entry")
    # `done` includes practice, so it can only say who is surely not due.
    maybe = [
        rater.pk for rater in raters if planned_interim_checks(rater.done) > _checks_made(rater)
    ]
    work = Q(tasks__state=Task.State.ANSWERED) & ~Q(tasks__kind__in=KINDS_WITH_FEEDBACK)
    counted = raters.filter(pk__in=maybe).annotate(work=Count("tasks", filter=work))
    return [rater for rater in counted if planned_interim_checks(rater.work) > _checks_made(rater)]


def _checks_made(annotator: Annotator) -> int:
    return annotator.entry.looks if hasattr(annotator, "entry") else 0


def run_interim_checks(campaign: Campaign, progress: Progress = no_progress) -> int:
    """Check each rater who is due, and return how many were stopped."""
    due = due_for_interim_check(campaign)
    # Cards need no metric, and a job must not wait for a model judge.
    report = current_report(campaign, progress, wait=False)
    cards = {rater["name"]: rater["card"] for rater in report["raters"]}
    stopped = 0
    for annotator in due:
        card = cards.get(annotator.name, {"tasks": 0, "enough_to_stop": False})
        looks = max(_checks_made(annotator) + 1, planned_interim_checks(card["tasks"]))
        with writing():
            if card["enough_to_stop"] and not annotator.exclusions.exists():
                exclude(annotator, STOPPED_AT_INTERIM_CHECK % card)
                stopped += 1
            Entry.objects.update_or_create(annotator=annotator, defaults={"looks": looks})
    return stopped
