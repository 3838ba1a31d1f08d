"""Adaptive campaigns: a job adds slots where the answer is open, and deletes open ones elsewhere.

Serving a task knows nothing of this. pandas and SciPy are imported only inside the job.
"""

import time
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.analysis.models import Steering
from annotations.analysis.reports import fingerprints, is_due
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import imported_campaigns
from annotations.campaigns.services import mark_changed, set_state
from annotations.collection.extensions import Extension
from annotations.collection.models import Pool
from annotations.collection.throttle import unthrottled
from annotations.database import writing
from annotations.jobs.models import Job
from annotations.jobs.registry import job, periodic
from annotations.jobs.services import enqueue, latest_job
from evalhub.core.progress import Progress, no_progress
from evalhub.formats.campaign_file import CampaignFile
from evalhub.protocols import Protocol
from evalhub.protocols.problems import SettingError

# Steering may take about this share of the worker's time.
SHARE_OF_TIME = 0.25
_AFTER_FAILURE = timedelta(minutes=1)
_REPORTED_SETTINGS = ("budget", "negligible", "informative_items", "control_variate")


class Adaptive(Extension):
    def check(self, spec: CampaignFile, protocol: Protocol) -> None:
        level = protocol.criteria()[0].level
        needing_a_goal = ("budget", "negligible", "close_when_settled", "informative_items")
        for name in needing_a_goal:
            if getattr(spec, name) and not spec.goal:
                message = _(
                    "This needs a goal: the best system, or the order of all. Choose one, or "
                    "leave this out."
                )
                raise SettingError(message, name)
        if (spec.goal or spec.control_variate) and level in ("nominal", "text"):
            message = _("Labels and texts rank no systems. Leave this out.")
            raise SettingError(message, "goal" if spec.goal else "control_variate")
        if level == "rank" and (spec.negligible or 0) >= 0.5:
            message = _("For comparisons this is a win rate above a half: 0.05 means 55%.")
            raise SettingError(message, "negligible")
        if spec.control_variate and ((level == "rank" and spec.goal) or spec.informative_items):
            message = _(
                "This needs a random sample of items and of pairs. Leave it out, or use neither "
                "comparisons with a goal nor the most informative items first."
            )
            raise SettingError(message, "control_variate")

    def applies(self, campaign: Campaign) -> bool:
        return bool(campaign.spec.goal)

    def more_work_may_come(self, campaign: Campaign) -> bool:
        state = Steering.objects.filter(campaign=campaign).only("end", "fingerprint").first()
        if state is None or state.end in ("", Steering.End.VERDICT):
            return not (state and state.end)
        # Answers that are under way, or not yet looked at, can still move slots to other systems.
        return (
            campaign.annotators.filter(lease_until__isnull=False).exists()
            or state.fingerprint != _fingerprints(campaign.pk)[campaign.pk]
        )

    def report_options(self, campaign: Campaign) -> dict[str, Any]:
        options = {name: getattr(campaign.spec, name) for name in _REPORTED_SETTINGS}
        steered = Steering.objects.filter(campaign=campaign).values("stopped_at", "unasked")
        return {name: value for name, value in (options | (steered.first() or {})).items() if value}


def _fingerprints(*campaign_ids: int) -> dict[int, str]:
    """Leases count too: they use up the supply before any answer arrives."""
    pools = Pool.objects.filter(campaign__in=campaign_ids).values_list("campaign", "open_slots")
    reported = fingerprints(*campaign_ids) if pools else {}
    return {pk: f"{reported[pk]} {open_slots}" for pk, open_slots in pools if pk in reported}


@periodic(every_seconds=0.5)
def request_steering() -> None:
    adaptive = list(imported_campaigns().filter(is_adaptive=True).values_list("pk", flat=True))
    if not adaptive:
        return
    states = Steering.objects.only("fingerprint", "seconds", "computed_at").in_bulk()
    for campaign_id, fingerprint in _fingerprints(*adaptive).items():
        if not is_due(states.get(campaign_id), fingerprint, SHARE_OF_TIME):
            continue
        key = f"steer:{campaign_id}"
        before = latest_job(key)
        failed = before and before.state == Job.State.FAILED and before.heard_at
        if not failed or timezone.now() - failed > _AFTER_FAILURE:
            # On a thread of the worker, so that nobody runs out of tasks behind a long job.
            enqueue("analysis.steer", {"campaign_id": campaign_id}, key=key, in_this_process=True)


@job("analysis.steer")
def steer_campaign(progress: Progress, campaign_id: int) -> None:
    if imported_campaigns().filter(pk=campaign_id).exists():
        steer(campaign_id, progress)


def steer(campaign_id: int, progress: Progress = no_progress) -> None:
    """Look at the judgments so far, and bring the open slots in line with what they say."""
    from annotations.analysis.studies import study_of
    from annotations.planning.supply import AdaptiveSupply
    from evalhub.report.planning.adaptive import next_step

    # Taken first: what arrives during the work leads to another look.
    fingerprint, started = _fingerprints(campaign_id)[campaign_id], time.thread_time()
    campaign = Campaign.objects.get(pk=campaign_id)
    if not campaign.spec.goal:
        return
    state = Steering.objects.filter(campaign=campaign).first() or Steering(campaign=campaign)
    reported, was_concluded = (state.stopped_at, state.unasked), state.concluded
    with unthrottled():
        study = study_of(campaign, progress)
    step = next_step(study)
    supply = AdaptiveSupply(campaign, study, state.unasked)
    state.end, state.serving = supply.renew(step)
    state.unasked = supply.unasked()
    state.concluded = step.verdict.is_final or bool(state.end and not supply.pending())
    state.verdict = asdict(step.verdict)
    if step.verdict.is_final:
        state.stopped_at = state.stopped_at or study.observations["time"].max()
    else:
        state.stopped_at = ""
    state.fingerprint, state.computed_at = fingerprint, timezone.now()
    state.seconds = time.thread_time() - started
    with writing():
        state.save()
        if reported != (state.stopped_at, state.unasked):
            mark_changed(campaign)
        campaign.refresh_from_db(fields=["state"])
        # Only once, so that a researcher can reopen it.
        closes = campaign.spec.close_when_settled and state.concluded and not was_concluded
        if closes and campaign.state in (Campaign.State.OPEN, Campaign.State.PAUSED):
            set_state(campaign, Campaign.State.CLOSING)
