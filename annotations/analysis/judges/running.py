"""Having the model judges answer a campaign's screens. Their answers never become judgments."""

import time
from collections.abc import Iterator

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.analysis.judges.asking import JudgeCaller, forget, obstacle
from annotations.analysis.judges.screens import Showing, showings_of, units_of, verdicts_of
from annotations.analysis.models import ScoreColumn
from annotations.analysis.score_store import SLICE_SECONDS, metric_basis, save_column
from annotations.campaigns.models import Campaign
from annotations.database import writing
from evalhub.core.progress import Progress
from evalhub.core.version import __version__
from evalhub.metrics.scoring import digest
from evalhub.outbound.judge import Judge
from evalhub.outbound.judge_settings import JudgeEntry, judge_entries

NO_ACCESS = "no access"
"""The basis of a judge that could not be called, so that it stays stale for whoever can."""
# Each slice first builds every prompt, which may take a fifth of its time.
_ASKING_FOR_EACH_SECOND_OF_BUILDING = 4


def judge_of(campaign: Campaign, entry: JudgeEntry) -> Judge:
    return Judge(entry.settings, campaign.protocol, campaign.spec.instructions or "", entry.key)


def judge_basis(campaign: Campaign, entry: JudgeEntry) -> str:
    # A pyramid's screens open only once people have written their content units.
    waiting = campaign.items.filter(units__locked=True).count()
    asked = [entry.settings, campaign.spec.instructions, campaign.protocol_settings, waiting]
    return digest([metric_basis(campaign), asked])


def is_barred(campaign: Campaign, entry: JudgeEntry) -> bool:
    return bool(obstacle(campaign, judge_of(campaign, entry)))


def stale_judges(campaign: Campaign) -> Iterator[JudgeEntry]:
    """A draft's are only counted. One that could not be called waits for a process with access."""
    for entry in judge_entries(campaign.spec):
        if campaign.state == Campaign.State.DRAFT:
            done: QuerySet = campaign.judge_runs.filter(metric=entry.metric)
        else:
            done = campaign.score_columns.filter(name=entry.metric)
        basis = done.values_list("basis", flat=True).first()
        waits = basis == NO_ACCESS and is_barred(campaign, entry)
        if basis != judge_basis(campaign, entry) and not waits:
            yield entry


def run_judge(campaign: Campaign, entry: JudgeEntry, progress: Progress) -> None:
    """Ask for one slice of time. The column is written once nothing more can be asked."""
    judge, basis, started = (
        judge_of(campaign, entry),
        judge_basis(campaign, entry),
        time.monotonic(),
    )
    showings = list(showings_of(judge, list(units_of(campaign).values_list("pk", flat=True))))
    asker = JudgeCaller(campaign, entry.metric, judge, showings)
    sizes = [one.prompt_bytes for one in asker.unasked()]
    with writing():
        counts = {"wanted": len(asker.wanted), "left": len(sizes)}
        asker.run.update(basis=basis, prompt_bytes=sum(sizes) // max(len(sizes), 1), **counts)
    if campaign.state == Campaign.State.DRAFT:
        return

    def count_down(stage: str, done: int, total: int) -> None:
        with writing():
            asker.run.update(left=total - done)
        progress(stage, done, total)

    if sizes and (problem := obstacle(campaign, judge)):
        asker.problem, basis = problem, NO_ACCESS
    else:
        seconds = _ASKING_FOR_EACH_SECOND_OF_BUILDING * (time.monotonic() - started)
        asker.ask(count_down, max(seconds, SLICE_SECONDS))
        count_down(entry.metric, len(asker.replies), len(asker.wanted))
    if asker.problem or not asker.unasked():
        save_column(_column(campaign, entry, asker, showings, basis))


def forget_unusable_replies(campaign: Campaign) -> None:
    for column in campaign.score_columns.filter(kind=ScoreColumn.Kind.JUDGE):
        forget(campaign, column.data.get("unusable", []))


def _column(
    campaign: Campaign, entry: JudgeEntry, asker: JudgeCaller, showings: list[Showing], basis: str
) -> ScoreColumn:
    judge, problem, kept = asker.judge, asker.problem, asker.run.get().kept
    verdicts = verdicts_of(campaign, judge, showings, asker.replies)
    if not showings and not problem:
        problem = _("It has no screen to answer yet. It is shown no images, audio or video.")
    left_out = {
        _("%(count)s of its replies held no valid answer, and are left out."): verdicts.invalid,
        _("The endpoint filtered or refused %(count)s prompts, which are skipped."): (
            verdicts.refused
        ),
    }
    temperature = None if judge.refuses_temperature else judge.settings.temperature
    unusable = verdicts.invalid | verdicts.refused
    signature = [
        f"judge:{kept}" if kept else "",
        f"model:{judge.settings.model}|temperature:{0 if temperature == 0 else temperature}",
        f"examples:{len(judge.settings.examples)}" if judge.settings.examples else "",
        f"orders:both|version:evalhub-{__version__}",
    ]
    return ScoreColumn(
        campaign=campaign,
        name=entry.metric,
        kind=ScoreColumn.Kind.JUDGE,
        basis=basis,
        signature="|".join(filter(None, signature)),
        problem=problem,
        warnings=[message % {"count": len(keys)} for message, keys in left_out.items() if keys],
        count=len({row["output"] for rows in verdicts.answers.values() for row in rows}),
        data={
            "answers": verdicts.answers,
            "reasons": verdicts.reasons,
            "unusable": sorted(key for one in unusable for key in asker.wanted[one].keys),
        },
    )
