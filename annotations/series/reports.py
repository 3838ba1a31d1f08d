from typing import Any

from annotations.analysis.reports import request_report, stored_report
from annotations.campaigns.models import Campaign


def series_reports(campaigns: list[Campaign]) -> tuple[dict[str, dict[str, Any]], bool]:
    """The latest report of each pair, and whether all are current. Stale ones are asked for."""
    reports, all_current = {}, True
    for campaign in campaigns:
        stored, is_current = stored_report(campaign)
        if stored:
            reports[campaign.settings["pair"] or campaign.slug] = stored.data
        if not is_current:
            request_report(campaign.pk)
            all_current = False
    return reports, all_current
