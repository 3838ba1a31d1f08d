"""The rounds of a campaign's judgments, and comparing two of them."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from annotations.analysis.reports import fingerprints
from annotations.campaigns.models import Campaign
from annotations.campaigns.wordings import wordings_of
from annotations.collection.models import Judgment
from annotations.jobs.models import Job
from annotations.jobs.registry import job
from annotations.jobs.services import enqueue, latest_job
from evalhub.core.progress import Progress
from evalhub.protocols import Protocol

if TYPE_CHECKING:
    from evalhub.core.study import Study


@dataclass(frozen=True)
class Round:
    """A campaign's own judgments, those under one `version`, or those `reused` from another."""

    campaign_id: int
    version: int = 0
    reused: str = ""

    @property
    def key(self) -> str:
        return "-".join(map(str, filter(None, [self.campaign_id, self.version]))) + (
            self.reused and f":{self.reused}"
        )


@dataclass(frozen=True)
class NamedRound:
    round: Round
    title: str
    wording: Protocol | None
    """What its raters read, where that is one known text."""


def rounds_within(campaign: Campaign) -> Iterator[NamedRound]:
    """Oldest first."""
    reused = campaign.annotators.exclude(round="").values_list("round", flat=True)
    for slug in reused.order_by("round").distinct():
        yield NamedRound(
            Round(campaign.pk, reused=slug), _("Reused from %(name)s") % {"name": slug}, None
        )
    versions, wordings = _versions(campaign), wordings_of(campaign)
    for version in versions if len(versions) > 1 else ():
        title = _("Instructions, version %(number)s") % {"number": version}
        yield NamedRound(Round(campaign.pk, version), title, wordings.get(version))
    if versions:
        yield _whole(campaign, _("This campaign"))


def rounds_elsewhere(campaign: Campaign, others: Iterable[Campaign]) -> Iterator[NamedRound]:
    """The campaigns that share a question with it, such as its pilot."""
    criteria = campaign.protocol.criteria()
    for other in others:
        if any(a.is_comparable_with(b) for a in criteria for b in other.protocol.criteria()):
            yield _whole(other, f"{other.title} ({other.slug})")


def _versions(campaign: Campaign) -> list[int]:
    own = Judgment.objects.filter(task__annotator__campaign=campaign, task__annotator__round="")
    if campaign.instructions_version == 1:
        return [1] if own.exists() else []
    return sorted(own.values_list("instructions_version", flat=True).distinct())


def _whole(campaign: Campaign, title: str) -> NamedRound:
    wording: Protocol | None = campaign.protocol
    if campaign.instructions_version > 1:
        versions = _versions(campaign)
        wording = wordings_of(campaign).get(versions[0]) if len(versions) == 1 else None
    return NamedRound(Round(campaign.pk), title, wording)


def overlap(first: Round, second: Round) -> bool:
    """Whether the two hold some of the very same judgments."""
    if first.campaign_id != second.campaign_id:
        slugs = Campaign.objects.filter(pk__in=[first.campaign_id, second.campaign_id])
        return slugs.filter(slug__in=[first.reused, second.reused]).exists()
    if first.reused or second.reused:
        return first.reused == second.reused
    return first.version == second.version or not (first.version and second.version)


def request_comparison(before: Round, after: Round, *, again: bool = False) -> tuple[Job, bool]:
    """The job whose result is the comparison, and whether it is of the judgments as they are."""
    key = f"rounds:{before.key} {after.key}"
    marks = fingerprints(before.campaign_id, after.campaign_id)
    arguments = {
        "before": asdict(before),
        "after": asdict(after),
        "fingerprint": " ".join(marks[pk] for pk in sorted(marks)),
    }
    last = latest_job(key)
    if last is None or (again and last.finished):
        last = enqueue("analysis.rounds", arguments, key=key)
    return last, last.arguments == arguments


@job("analysis.rounds")
def compare(
    progress: Progress, before: dict[str, Any], after: dict[str, Any], fingerprint: str
) -> dict[str, Any]:
    # Imported here to keep pandas and scipy out of processes that only serve tasks.
    from annotations.analysis.studies import study_of
    from evalhub.report.rounds import compare_rounds

    rounds = Round(**before), Round(**after)
    campaigns = Campaign.objects.filter(pk__in=[one.campaign_id for one in rounds])
    studies = {one.pk: _by_person(study_of(one, progress), one) for one in campaigns}
    return dict(compare_rounds(*(_part(studies[one.campaign_id], one) for one in rounds)))


def _by_person(study: "Study", campaign: Campaign) -> "Study":
    """Across campaigns, a person is known by an invitation's name or a panel's id, not a number."""
    people = {}
    invited = set(campaign.annotators.filter(named=True).values_list("name", flat=True))
    for name, panel_id, reused in campaign.annotators.values_list("name", "external_id", "round"):
        own = name.removeprefix(f"{reused}/")
        people[name] = panel_id or (own if own in invited else f"{campaign.pk} {name}")
    rows = study.observations
    return replace(study, observations=rows.assign(rater=rows["rater"].map(people)))


def _part(study: "Study", wanted: Round) -> "Study":
    known = study.observations.reindex(columns=["round", "instructions"])
    is_in = known["round"].astype("str").fillna("") == wanted.reused
    if wanted.version:
        is_in &= known["instructions"] == wanted.version
    return replace(study, observations=study.observations[is_in])
