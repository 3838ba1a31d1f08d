"""A campaign's raters with the verdicts of its latest report."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from annotations.analysis.reports import request_report, stored_report
from annotations.campaigns.models import Campaign
from annotations.collection.annotators import exclude, reinstate, restart
from annotations.collection.exclusion_reasons import FAILED_CHECKS
from annotations.collection.models import Annotator
from annotations.database import writing
from annotations.jobs.models import Job
from annotations.quality.stopping import FAILED_ATTENTION
from evalhub.report.schema.raters import Card, Rater


@dataclass(frozen=True)
class RaterQuality:
    annotator: Annotator
    figures: Rater | None
    """Their entry in the report's `raters`; None until that has one."""

    @property
    def passed(self) -> bool | None:
        return self.figures["passed"] if self.figures else None

    @property
    def card(self) -> Card | None:
        return self.figures.get("card") if self.figures else None

    @property
    def fails_but_counts(self) -> bool:
        return self.passed is False and not self.annotator.excluded


def rater_qualities(campaign: Campaign) -> tuple[list[RaterQuality], Job | None]:
    """Everyone who has answered, the most doubtful first; and the job, if one is catching up."""
    # Imported here to keep numpy out of processes that only serve tasks.
    from evalhub.report.model import Report

    stored, is_current = stored_report(campaign)
    raters = Report.from_dict(stored.data).raters if stored else []
    figures = {rater["name"]: rater for rater in raters}
    found = [
        RaterQuality(annotator, figures.get(annotator.name))
        for annotator in campaign.annotators.filter(done__gt=0).order_by("name")
    ]
    found.sort(key=lambda one: (one.passed is not False, one.card["log10_odds"] if one.card else 0))
    return found, None if is_current or not found else request_report(campaign.pk)


def exclude_failing(campaign: Campaign, annotator_ids: list[int], user: User) -> int:
    """Exclude those of these raters who fail, and return their number."""
    failing = [one.annotator for one in rater_qualities(campaign)[0] if one.fails_but_counts]
    chosen = [annotator for annotator in failing if annotator.pk in annotator_ids]
    for annotator in chosen:
        exclude(annotator, FAILED_CHECKS, user)
    return len(chosen)


def readmit(annotator: Annotator, user: User) -> None:
    """Undo an exclusion, and the stop that came with it if a rule made it."""
    with writing():
        reinstate(annotator, user)
        if annotator.stopped == FAILED_ATTENTION:
            restart(annotator)
