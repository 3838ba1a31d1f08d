"""Pages and downloads that rest on a report, while judgments keep coming."""

from collections.abc import Sequence

from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.analysis import reports
from annotations.campaigns.models import Campaign
from annotations.studio.views.base import CampaignPage, ResearcherPage


def report_status(page: CampaignPage) -> HttpResponse:
    """An open page asks whether the report `shown` is behind; the sweep decides when to compute."""
    shown = page.request.GET["shown"]
    stored, is_current = reports.report_status(page.campaign.pk)
    status = {
        "stale": not is_current,
        "shown": shown,
        "newer": stored and stored.computed_at.isoformat() != shown,
        "failure": not is_current and reports.report_failure(page.campaign.pk),
    }
    return render(page.request, "studio/report_status.html", status)


def wait_for_reports(
    page: ResearcherPage, campaigns: Sequence[Campaign], back: str
) -> HttpResponse | None:
    """What to show until the reports hold all that had come when a download was asked for.

    The address keeps how many answers there were, since a crowd at work is always one ahead.
    """
    query = page.request.GET.copy()
    is_waiting = query.pop("wait", None) is not None
    ids = [campaign.pk for campaign in campaigns]
    counts = query.get("answers", "").split("-")
    known = len(counts) == len(ids) and all(n.isdecimal() and len(n) < 20 for n in counts)
    asked = dict(zip(ids, map(int, counts), strict=True)) if known else reports.submit_counts(ids)
    behind = [pk for pk in ids if not reports.is_fresh(pk, asked[pk])]
    query["answers"] = "-".join(str(asked[pk]) for pk in ids)
    file = f"{page.request.path}?{query.urlencode()}"
    if not is_waiting:
        return redirect(f"{file}&wait") if behind else None
    page.template_name = "studio/download.html"
    jobs = [reports.request_report(pk) for pk in behind]
    response = page.show(job=jobs[0] if jobs else None, file=file, back=back)
    if behind:
        response.status_code = 202
    else:
        response["Refresh"] = f"0; url={file}"
    return response
