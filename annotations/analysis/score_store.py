"""What is kept of scoring: measurements by key, and finished columns."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.forms.models import model_to_dict

from annotations.analysis.models import Measured, ScoreColumn
from annotations.campaigns.models import Campaign
from annotations.campaigns.services import mark_changed
from annotations.database import batches, writing, writing_in_bulk
from evalhub.core.version import __version__
from evalhub.metrics.scoring import digest

SLICE_SECONDS = 5
"""A long task gives its worker back this often, so that reports and imports get their turn."""


def metric_basis(campaign: Campaign) -> str:
    spec = campaign.spec
    return digest([__version__, campaign.texts_version, spec.language, spec.pretokenized])


def recall(campaign: Campaign, keys: Iterable[str]) -> dict[str, Any]:
    known = Measured.objects.filter(campaign=campaign).values_list("key", "value")
    return {
        key: value[0] for batch in batches(keys, 900) for key, value in known.filter(key__in=batch)
    }


def remember(campaign: Campaign, values: Mapping[str, Any]) -> None:
    for batch in batches(values.items(), 1000):
        rows = [Measured(campaign=campaign, key=key, value=[value]) for key, value in batch]
        with writing_in_bulk():
            Measured.objects.bulk_create(rows, ignore_conflicts=True)


def save_column(column: ScoreColumn, *, refresh_report: bool = True) -> None:
    """Replace the column of that name. The report goes stale only if it differs."""
    with writing():
        # Locks the campaign's row, so that two writers cannot both find no column.
        Campaign.objects.filter(pk=column.campaign_id).select_for_update(no_key=True).first()
        old = column.campaign.score_columns.filter(name=column.name).first()
        column.pk = old.pk if old else None
        column.save()
        if refresh_report and (old is None or model_to_dict(old) != model_to_dict(column)):
            mark_changed(column.campaign)
