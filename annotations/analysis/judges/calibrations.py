"""Lending what people showed of a judge to later campaigns that have no people."""

from collections.abc import Mapping
from typing import Any

from annotations.analysis.judges.library import lenders, possible_borrowers
from annotations.analysis.judges.running import judge_of
from annotations.analysis.models import JudgeCalibration
from annotations.campaigns.models import Campaign
from annotations.campaigns.services import mark_changed
from annotations.database import writing
from evalhub.core.design import JUDGE
from evalhub.metrics.scoring import digest
from evalhub.outbound.judge_settings import judge_entries


def _task_of(campaign: Campaign) -> str:
    """A calibration holds for the same judges, asked the same about texts in the same languages."""
    spec, protocol = campaign.spec, campaign.protocol
    judges = [
        digest(judge_of(campaign, entry).settings.definition()) for entry in judge_entries(spec)
    ]
    wording = [protocol.instructions, [question.prompt for question in protocol.questions]]
    languages = [spec.source_language.lower(), spec.language.lower()]
    return digest([sorted(judges), protocol.meaning(), wording, languages])


def earlier_calibrations(campaign: Campaign) -> dict[str, dict[str, Any]]:
    """By criterion, that with the most systems; of equals, the newest.

    Only its day says where it is from: readers of this report may know nothing of that campaign.
    """
    earlier = [pk for pk in lenders(campaign) if pk < campaign.pk]
    lent, task = JudgeCalibration.objects.filter(campaign__in=earlier), _task_of(campaign)
    lent = lent.filter(campaign__simulated=campaign.simulated).order_by("pk")
    found = [
        (criterion, line | {"earlier_campaign": created.date().isoformat()})
        for created, lines in lent.values_list("campaign__created_at", "lines")
        for criterion, line in lines.get(task, {}).items()
    ]
    return dict(sorted(found, key=lambda entry: entry[1]["systems"]))


def keep_calibrations(campaign: Campaign, report: Mapping[str, Any]) -> None:
    """Reports that borrow from this one go stale if it has changed."""
    # A report without the judge, which is still at work, says nothing against the last one.
    if not any(m["name"] == JUDGE and m["is_model_judge"] for m in report.get("metrics", ())):
        return
    results, task = report["criteria"], _task_of(campaign)
    lines = {
        name: result["calibration"]
        for name, result in results.items()
        if result.get("calibration", {}).get("metric", "").partition(":")[0] == JUDGE
    }
    borrows = any("new_systems" in result for result in results.values())
    with writing():
        old = JudgeCalibration.objects.filter(campaign=campaign).first()
        before = old.lines if old else {}
        JudgeCalibration(campaign=campaign, lines=before | {task: lines}, borrows=borrows).save()
    if lines != before.get(task, {}):
        later = [pk for pk in possible_borrowers(campaign) if pk > campaign.pk]
        borrowers = JudgeCalibration.objects.filter(campaign__in=later, borrows=True)
        for borrower in Campaign.objects.filter(pk__in=borrowers.values("campaign")):
            with writing():
                mark_changed(borrower)
