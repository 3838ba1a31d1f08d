"""Scoring a campaign's metrics.

`plan` finds the texts that no metric has measured yet, and deals them to lanes. Each lane is a job
that any worker may take. Once the lanes are empty, `plan` runs again and writes the columns.
"""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.utils.translation import gettext as _

from annotations.analysis.models import PendingText, ScoreColumn
from annotations.analysis.score_store import (
    SLICE_SECONDS,
    metric_basis,
    recall,
    remember,
    save_column,
)
from annotations.analysis.scoring.texts import Texts, segments_of
from annotations.campaigns.models import Campaign, Item
from annotations.database import batches, writing, writing_in_bulk
from evalhub.core.progress import Progress
from evalhub.errors import InputError
from evalhub.metrics import FittedMetric, get_metric
from evalhub.metrics.registry import metric_class
from evalhub.metrics.scoring import Scoring

logger = logging.getLogger(__name__)

LANES = 8
CHUNK = 100


def learns_from_ratings(name: str) -> bool:
    """Such a metric is fitted anew for each report, not in these jobs."""
    try:
        kind = metric_class(name)
    except InputError:
        # Its package has been removed, which `plan` records as the metric's failure.
        return False
    return issubclass(kind, FittedMetric) and kind.learns_from_ratings


def stale_metrics(campaign: Campaign) -> list[str]:
    current = campaign.score_columns.filter(basis=metric_basis(campaign))
    done = set(current.values_list("name", flat=True))
    names = dict.fromkeys(campaign.spec.metrics)
    return [name for name in names if name not in done and not learns_from_ratings(name)]


@contextmanager
def failing_alone(campaign: Campaign, name: str, *, refresh_report: bool = True) -> Iterator[None]:
    """Record a metric's failure as its column, so that the other metrics go on."""
    try:
        yield
    except (DatabaseError, InterfaceError):
        raise
    except Exception as error:  # Other packages' metrics and models fail in their own ways.
        problem = str(error)
        if not isinstance(error, InputError):
            logger.exception("The metric %s failed", name)
            problem = _("It failed unexpectedly. The server's log has the details.")
        column = ScoreColumn(
            campaign=campaign,
            name=name,
            kind=ScoreColumn.Kind.METRIC,
            basis=metric_basis(campaign),
            problem=problem,
        )
        with writing():
            campaign.pending_texts.filter(metric=name).delete()
            save_column(column, refresh_report=refresh_report)


def plan(campaign: Campaign, names: Sequence[str], progress: Progress) -> None:
    texts = Texts(campaign)
    for name in names:
        with failing_alone(campaign, name):
            if campaign.protocol.blank:
                raise InputError(_("Metrics score imported outputs, and this campaign has none."))
            scoring = Scoring(texts.metric(name), texts.segments)
            known = recall(campaign, scoring.distinct)
            missing = [key for key in scoring.distinct if key not in known]
            # A fitted metric would have to be fitted again in every lane.
            if len(missing) > CHUNK and not isinstance(scoring.metric, FittedMetric):
                _deal(texts, scoring, missing)
                continue
            for batch in batches(scoring.measure(missing), CHUNK):
                remember(campaign, dict(batch))
                known.update(batch)
                progress(name, len(known), len(scoring.distinct))
            save_column(column_of(texts, scoring, known))


def column_of(texts: Texts, scoring: Scoring, statistics: Mapping[str, Any]) -> ScoreColumn:
    # Imported here to keep pandas and scipy out of processes that only serve tasks.
    from evalhub.metrics.ranking import leaderboard

    scores, metric = scoring.scores(statistics), scoring.metric
    data: dict[str, Any] = {"scores": texts.by_output(scores.segments)}
    data["leaderboard"] = leaderboard(metric, texts.segments, scores)
    if metric.gives_logprob:
        data["statistics"] = texts.by_output([key and statistics[key] for key in scoring.keys])
    return ScoreColumn(
        campaign=texts.campaign,
        name=metric.name,
        kind=ScoreColumn.Kind.METRIC,
        basis=metric_basis(texts.campaign),
        higher_is_better=metric.higher_is_better,
        signature=scores.signature,
        warnings=scores.warnings,
        count=len(scores.segments) - scores.segments.count(None),
        systems={name: value for name, value in scores.systems.items() if value is not None},
        data=data,
    )


def _deal(texts: Texts, scoring: Scoring, missing: Sequence[str]) -> None:
    places = {key: place for place, key in enumerate(scoring.keys)}
    rows = (
        PendingText(
            campaign=texts.campaign,
            lane=number // CHUNK % LANES,
            metric=scoring.metric.name,
            language=texts.language,
            key=key,
            output_id=texts.ids[places[key]],
            system=texts.segments[places[key]].system,
        )
        for number, key in enumerate(missing)
    )
    for batch in batches(rows, 1000):
        with writing_in_bulk():
            PendingText.objects.bulk_create(batch)


def work_lane(campaign: Campaign, lane: int, progress: Progress) -> None:
    """Measure a lane's texts for one slice of time."""
    deadline = time.monotonic() + SLICE_SECONDS
    waiting = campaign.pending_texts.filter(lane=lane).order_by("pk")
    total, done = waiting.count(), 0
    while rows := list(waiting[:CHUNK]):
        name, same_metric = next(groupby(rows, lambda row: row.metric))
        with failing_alone(campaign, name):
            done += _measure(campaign, list(same_metric), deadline)
        progress(name, done, total)
        if time.monotonic() > deadline:
            return


def _measure(campaign: Campaign, rows: list[PendingText], deadline: float) -> int:
    """Measure rows of one metric until the deadline, and return how many are done with."""
    measured = {}
    if rows[0].metric in campaign.spec.metrics:
        ids = [row.output_id for row in rows]
        items = Item.objects.filter(outputs__in=ids).distinct().prefetch_related("outputs")
        current = {(id_, segment.system): segment for id_, segment in segments_of(items)}
        segments = [current[at] for row in rows if (at := (row.output_id, row.system)) in current]
        spec = campaign.spec
        metric = get_metric(
            rows[0].metric, language=rows[0].language, pretokenized=spec.pretokenized
        )
        # Keys are worked out anew, since a text may have changed while it waited.
        scoring = Scoring(metric, segments)
        known = recall(campaign, scoring.distinct)
        for key, value in scoring.measure([key for key in scoring.distinct if key not in known]):
            measured[key] = value
            if time.monotonic() > deadline:
                rows = [row for row in rows if row.key in measured]
                break
    remember(campaign, measured)
    with writing():
        PendingText.objects.filter(pk__in=[row.pk for row in rows]).delete()
    return len(rows)
