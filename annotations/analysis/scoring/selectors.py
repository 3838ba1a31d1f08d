"""Where each of a campaign's metrics stands."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from django.db.models import Count
from django.utils.translation import gettext as _

from annotations.analysis.judges.running import NO_ACCESS, judge_basis
from annotations.analysis.models import ScoreColumn
from annotations.analysis.score_store import metric_basis
from annotations.analysis.scoring.measuring import learns_from_ratings
from annotations.campaigns.models import Campaign
from evalhub.metrics.variants import shown_name
from evalhub.outbound.judge_settings import judge_entries

Kind = ScoreColumn.Kind


@dataclass(frozen=True)
class MetricStatus:
    name: str
    kind: str
    state: Literal["pending", "done", "failed"]
    column: ScoreColumn | None
    """Its scores, where they are of the current texts. A judge that stopped may have some."""
    messages: list[str]
    texts_left: int = 0

    @property
    def label(self) -> str:
        return shown_name(self.name) if self.kind == Kind.METRIC else self.name


def metric_statuses(campaign: Campaign) -> Iterator[MetricStatus]:
    """In the campaign file's order, then the judges, then uploads."""
    columns = {
        column.name: column for column in campaign.score_columns.defer("data").order_by("pk")
    }
    left = dict(campaign.pending_texts.values_list("metric").annotate(Count("pk")))
    for name in dict.fromkeys(campaign.spec.metrics):
        column = columns.pop(name, None)
        is_current = column and (
            column.basis == metric_basis(campaign) or learns_from_ratings(name)
        )
        status = _status(name, Kind.METRIC, column if is_current else None)
        yield replace(status, texts_left=left.get(name, 0))
    for entry in judge_entries(campaign.spec):
        column = columns.pop(entry.metric, None)
        stands = column and column.basis in (NO_ACCESS, judge_basis(campaign, entry))
        yield _status(entry.metric, Kind.JUDGE, column if stands else None)
    for column in columns.values():
        if column.kind == Kind.UPLOAD:
            status = _status(column.name, Kind.UPLOAD, column)
            if column.basis != campaign.texts_version:
                status.messages.append(
                    _("The outputs have changed since these scores came. Upload them again.")
                )
            yield status


def _status(name: str, kind: str, column: ScoreColumn | None) -> MetricStatus:
    if column is None:
        return MetricStatus(name, kind, "pending", None, [])
    messages = [*filter(None, [column.problem]), *column.warnings]
    return MetricStatus(name, kind, "failed" if column.problem else "done", column, messages)
