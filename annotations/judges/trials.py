"""Starting the trial of a changed judge, and taking the change up."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotations.analysis.judges.running import judge_of
from annotations.campaigns.models import Campaign
from annotations.collection.setup.update import change_settings
from annotations.jobs.models import Job
from annotations.jobs.registry import Queue, job
from annotations.jobs.services import enqueue, latest_job
from annotations.judges.examples import examples_from
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.metrics.scoring import digest
from evalhub.outbound.judge_settings import JudgeEntry, judge_entries


def entry_named(campaign: Campaign, metric: str) -> JudgeEntry:
    entries = {entry.metric: entry for entry in judge_entries(campaign.spec)}
    if metric not in entries:
        message = _("This campaign has no judge called %(name)s. It has: %(names)s.")
        raise InputError(message % {"name": metric, "names": ", ".join(entries) or _("none")})
    return entries[metric]


def start_trial(
    campaign: Campaign,
    user: User,
    judge: str,
    instructions: str | None = None,
    add_examples: Sequence[str] = (),
    drop_examples: Sequence[int] = (),
) -> Job:
    """Examples are added by the id of a person's task, and dropped by their place from 0."""
    entry = entry_named(campaign, judge)
    kept = [e for n, e in enumerate(entry.settings.get("examples", [])) if n not in drop_examples]
    added = examples_from(campaign, judge_of(campaign, entry), add_examples)
    changes = {
        "instructions": entry.settings.get("instructions", "")
        if instructions is None
        else instructions,
        "examples": kept + [example for example in added if example not in kept],
    }
    # It spends the key on other prompts, so it needs the right to make the change itself.
    change_settings(campaign, _as_settings(entry, changes), user, dry_run=True)
    arguments = {
        "campaign_id": campaign.pk,
        "judge": judge,
        "changes": changes,
        "basis": _basis(campaign, entry),
        "form": {
            "instructions": changes["instructions"],
            "add_examples": list(add_examples),
            "drop_examples": list(drop_examples),
        },
    }
    started = enqueue("judges.trial", arguments, key=f"trial:{campaign.pk}", owner=user)
    if started.arguments != arguments:
        raise InputError(_("Earlier work is still running. Try again when it has finished."))
    return started


def last_trial(campaign: Campaign) -> Job | None:
    """None once the judge that it started from has changed."""
    trial = latest_job(f"trial:{campaign.pk}")
    current = [(entry.metric, _basis(campaign, entry)) for entry in judge_entries(campaign.spec)]
    return (
        trial if trial and (trial.arguments["judge"], trial.arguments["basis"]) in current else None
    )


def adopt_trial(campaign: Campaign, user: User, trial_id: str) -> None:
    trial = last_trial(campaign)
    if not (trial and str(trial.pk) == trial_id and trial.state == Job.State.DONE):
        raise InputError(_("The judge or its trial has changed since. Look at it again."))
    change_settings(campaign, trial.result["settings"], user)


def _basis(campaign: Campaign, entry: JudgeEntry) -> str:
    return digest(judge_of(campaign, entry).settings.definition())


def _as_settings(entry: JudgeEntry, changes: dict[str, Any]) -> dict[str, Any]:
    return {f"{entry.key}.{name}": value or None for name, value in changes.items()}


@job("judges.trial", Queue.OUTBOUND)
def _trial(
    progress: Progress,
    campaign_id: int,
    judge: str,
    changes: dict[str, Any],
    basis: str,
    **_typed: Any,
) -> dict[str, Any]:
    # Imported here to keep pandas and scipy out of processes that only serve tasks.
    from annotations.judges.tuning import try_judge

    campaign = Campaign.objects.get(pk=campaign_id)
    entry = entry_named(campaign, judge)
    if _basis(campaign, entry) != basis:
        raise InputError(_("The judge or its trial has changed since. Look at it again."))
    return {
        "criteria": try_judge(campaign, entry, changes, progress),
        "settings": _as_settings(entry, changes),
    }
