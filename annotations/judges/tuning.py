"""Trying other instructions or examples on items that had no part in choosing them."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from annotations.analysis.judges.asking import JudgeCaller
from annotations.analysis.judges.running import judge_of
from annotations.analysis.judges.screens import showings_of, units_of, verdicts_of
from annotations.analysis.studies import study_of
from annotations.campaigns.models import Campaign
from annotations.collection.models import Task
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.outbound.judge_settings import JudgeEntry
from evalhub.report.assisted.agreement import compare_judges, held_out_items
from evalhub.report.observations import Observations
from evalhub.report.schema.assisted import Trial

MOST_SCREENS = 300


def try_judge(
    campaign: Campaign, entry: JudgeEntry, changes: dict[str, Any], progress: Progress
) -> list[Trial]:
    """Only held-out screens that people judged are asked, and their replies are kept."""
    observations = Observations(study_of(campaign, progress))
    held_out = held_out_items(observations)
    judged = units_of(campaign).filter(tasks__state=Task.State.ANSWERED).distinct()
    units = [pk for pk, item in judged.values_list("pk", "item__key") if item in held_out]
    if not units:
        raise InputError(_("People have judged no held-out item yet. Try again once they have."))
    answers = []
    for own in (entry, replace(entry, settings=entry.settings | changes)):
        judge = judge_of(campaign, own)
        showings = list(showings_of(judge, units[:MOST_SCREENS]))
        asker = JudgeCaller(campaign, entry.metric, judge, showings)
        asker.ask(progress)
        if asker.problem:
            raise InputError(asker.problem)
        answers.append(verdicts_of(campaign, judge, showings, asker.replies).answers)
    trials = [
        compare_judges(observations, one, *(given.get(one.name, []) for given in answers))
        for one in observations.design.criteria
        if one.level != "text"
    ]
    if not any(trials):
        raise InputError(_("The judge gave no valid answers to compare. Change the instructions."))
    return list(filter(None, trials))
