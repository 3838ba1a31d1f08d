"""Scoring runs on the public part, and at the close the primary runs on the private part."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError
from django.utils.translation import gettext as _

from annotations.analysis.score_store import metric_basis, recall, remember
from annotations.analysis.scoring.measuring import CHUNK, learns_from_ratings
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import stored_records
from annotations.campaigns.services import mark_changed
from annotations.database import batches, writing
from annotations.submissions.config import rules_of
from annotations.submissions.inputs import private_keys, telling_tags
from annotations.submissions.models import Run, SharedTask, Standings
from annotations.submissions.selectors import primaries, runs_of
from evalhub.core.items import ItemRecord, OutputRecord
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.metrics import Metric, Scores, Segment, get_metric
from evalhub.metrics.inputs import guessed_language, segment_of
from evalhub.metrics.scoring import Scoring, digest

logger = logging.getLogger(__name__)


def metrics_of(campaign: Campaign) -> list[str]:
    """The first one ranks."""
    names = () if campaign.protocol.blank else dict.fromkeys(campaign.spec.metrics)
    return [name for name in names if not learns_from_ratings(name)]


def run_basis(campaign: Campaign) -> str:
    return digest([metric_basis(campaign), metrics_of(campaign), rules_of(campaign).private])


def _board_basis(task: SharedTask, runs: Iterable[Run]) -> str:
    return digest([run_basis(task.campaign), sorted(run.pk for run in runs), bool(task.closed_at)])


def are_current(task: SharedTask) -> bool:
    unscored = runs_of(task).exclude(basis=run_basis(task.campaign))
    basis = _board_basis(task, primaries(runs_of(task)).values())
    fresh = Standings.objects.filter(task=task, basis=basis)
    return fresh.exists() and not unscored.exists()


class Scorer:
    """It measures through the campaign's own store, so a run that becomes a system is not again."""

    def __init__(self, task: SharedTask, progress: Progress) -> None:
        self.task, self.campaign, self.progress = task, task.campaign, progress
        self.items = list(stored_records(self.campaign))
        private = rules_of(self.campaign).private if metrics_of(self.campaign) else 0
        self.private = private_keys(self.items, private, task.secret)
        self.public = [item for item in self.items if item.key not in self.private]
        self.problems: dict[str, None] = {}
        self.metrics = []
        # What fails without any run is the organisers' to mend, and no team's fault.
        for name in metrics_of(self.campaign):
            with self._noting_failure(name):
                blank = [segment_of(item, OutputRecord("", "")) for item in self.public]
                Scoring(metric := self._metric(name, blank), blank)
                metric.load()
                self.metrics.append(name)

    def bring_up_to_date(self) -> None:
        basis = run_basis(self.campaign)
        for run in runs_of(self.task).exclude(basis=basis):
            self._score_run(run, basis)
        self._rank()

    def _score_run(self, run: Run, basis: str) -> None:
        segments, scores = list(_segments(run, self.public)), {}
        for name in self.metrics:
            with self._noting_failure(f"{run.team.name}, {run.label}: {name}"):
                scores[name] = self._scores(name, segments)[1].systems.get(run.team.name)
        ranking = metrics_of(self.campaign)[:1]
        failed = any(name in self.metrics and scores.get(name) is None for name in ranking)
        with writing():
            Run.objects.filter(pk=run.pk).update(scores=scores, failed=failed, basis=basis)

    def _rank(self) -> None:
        # Imported here to keep pandas and scipy out of processes that only serve tasks.
        from evalhub.metrics.ranking import leaderboard

        task = self.task
        runs = list(primaries(runs_of(task)).values())
        basis = _board_basis(task, runs)
        part, items = "public" if self.private else "all", self.public
        if task.closed_at and self.private:
            part, items = "private", [item for item in self.items if item.key in self.private]
        segments = [
            *self._baselines(items),
            *(one for run in runs for one in _segments(run, items)),
        ]
        boards, withheld = [], telling_tags(self.items) - set(rules_of(self.campaign).input_tags)
        for name in self.metrics if segments else ():
            with self._noting_failure(name):
                metric, scores = self._scores(name, segments)
                board = leaderboard(metric, segments, scores)
                board["by_tag"] = [one for one in board["by_tag"] if one["tag"] not in withheld]
                boards.append(board)
                self.problems |= {f"{name}: {warning}": None for warning in scores.warnings}
        # Another metric must not take the place of the one that ranks.
        if boards and boards[0]["metric"] != metrics_of(self.campaign)[0]:
            boards = []
        with writing():
            Standings(
                task=task,
                basis=basis,
                part=part,
                is_final=bool(task.closed_at),
                boards=boards,
                problems=list(self.problems),
            ).save()
            mark_changed(self.campaign)

    def _baselines(self, items: Sequence[ItemRecord]) -> Iterator[Segment]:
        """The organisers' own systems."""
        others = set(self.task.teams.values_list("name", flat=True))
        others.update(name for one in self.campaign.protocol.questions for name in one.baselines())
        for item in items:
            for output in item.outputs:
                if output.system not in others:
                    yield segment_of(item, output)

    def _metric(self, name: str, segments: Sequence[Segment]) -> Metric:
        spec = self.campaign.spec
        language = spec.language or guessed_language(segments)
        return get_metric(name, language=language, pretokenized=spec.pretokenized)

    def _scores(self, name: str, segments: Sequence[Segment]) -> tuple[Metric, Scores]:
        scoring = Scoring(self._metric(name, segments), segments)
        known = recall(self.campaign, scoring.distinct)
        missing = [key for key in scoring.distinct if key not in known]
        for batch in batches(scoring.measure(missing), CHUNK):
            remember(self.campaign, dict(batch))
            known.update(batch)
            self.progress(name, len(known), len(scoring.distinct))
        return scoring.metric, scoring.scores(known)

    @contextmanager
    def _noting_failure(self, what: str) -> Iterator[None]:
        try:
            yield
        except (DatabaseError, InterfaceError):
            raise
        except InputError as error:
            self.problems[f"{what}: {error}"] = None
        except Exception:  # Other packages' metrics and models fail in their own ways.
            logger.exception("Scoring failed: %s", what)
            problem = _("It failed unexpectedly. The server's log has the details.")
            self.problems[f"{what}: {problem}"] = None


def _segments(run: Run, items: Sequence[ItemRecord]) -> Iterator[Segment]:
    """An item that came after the run counts as unanswered."""
    for item in items:
        yield segment_of(item, OutputRecord(run.team.name, run.outputs.get(item.key, "")))
