"""Reports and exports as responses, for pages and the API alike.

The analysis modules load pandas and scipy, so they are imported only when someone asks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.utils.translation import get_language, gettext_noop
from django.utils.translation import gettext as _

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import log
from annotations.collection.panel_ids import require_right_to_panel_ids
from annotations.studio.export_process import run_export
from evalhub.errors import InputError
from evalhub.formats.export import CONTENT_TYPES, SUFFIXES, TABLE_FORMATS

REPORT_FORMATS = ("json", "html", "tex", "bib", "svg", "pdf", "txt")
COMBINED_FORMATS = ("json", "tex", "txt")
EXPORTS = {
    "judgments": gettext_noop("Exported the judgments"),
    "gold": gettext_noop("Exported the gold"),
    "flags": gettext_noop("Exported the flags"),
    "judge": gettext_noop("Exported the model judge's answers"),
    "statements": gettext_noop("Exported the statements"),
    "preferences": gettext_noop("Exported the preferences"),
}
"""What can be exported, and the log's line for it."""


@dataclass(frozen=True)
class ShownReport:
    html: str
    formats: list[str]
    """Those that it can be downloaded in."""

    def __str__(self) -> SafeString:
        return mark_safe(self.html)


def report_html(data: dict[str, Any], version: str, outputs_url: str = "") -> ShownReport:
    """Plots take a while to draw, so each `version` of a report is drawn once a language."""
    from evalhub.report.model import Report
    from evalhub.report.render.formats import formats_for, render_fragment

    key = f"report:{version}:{get_language()}"
    if (shown := cache.get(key)) is None:
        report = Report.from_dict(data)
        shown = ShownReport(render_fragment(report, outputs_url), formats_for(report))
        cache.set(key, shown)
    return shown


def combined(reports: dict[str, dict[str, Any]], format: str) -> str:
    from evalhub.report.model import Report
    from evalhub.report.render.formats import combined_table

    return combined_table({name: Report.from_dict(data) for name, data in reports.items()}, format)


def combined_file(reports: dict[str, dict[str, Any]], format: str) -> HttpResponse:
    from evalhub.report.render.formats import MEDIA_TYPES

    name = attachment(f"results.{format}")
    return HttpResponse(combined(reports, format), MEDIA_TYPES[format], headers=name)


def report_file(data: dict[str, Any], name: str, format: str) -> HttpResponse:
    from evalhub.report.model import Report
    from evalhub.report.render.formats import MEDIA_TYPES, render

    content = render(Report.from_dict(data), format)
    return HttpResponse(content, MEDIA_TYPES[format], headers=attachment(f"{name}.{format}"))


def campaign_report(
    campaign: Campaign, user: User, data: dict[str, Any], format: str
) -> HttpResponse:
    response = report_file(data, file_name(campaign, "report"), format)
    log(campaign, user, gettext_noop("Downloaded the report"), format)
    return response


def export(
    campaign: Campaign,
    user: User,
    what: str,
    format: str,
    *,
    all: bool,
    panel_ids: bool,
    criterion: str = "",
) -> StreamingHttpResponse:
    from annotations.analysis.exports import export_judgments, export_table

    if panel_ids:
        require_right_to_panel_ids(campaign, user)
    if what == "judgments":
        write = partial(export_judgments, format=format, everything=all, panel_ids=panel_ids)
        detail = [format, *(name for name, on in (("all", all), ("panel_ids", panel_ids)) if on)]
    elif format in TABLE_FORMATS:
        write = partial(export_table, what=what, format=format, criterion=criterion)
        detail = [format]
    else:
        raise InputError(_("This is exported as CSV, JSON Lines or Parquet. Choose one of them."))
    response = table_file(run_export(write, campaign), file_name(campaign, what), format)
    log(campaign, user, EXPORTS[what], ", ".join(detail))
    return response


def table_file(chunks: Iterator[bytes], name: str, format: str) -> StreamingHttpResponse:
    # A refusal must come before the status line has been sent.
    first = next(chunks, b"")
    headers = attachment(f"{name}.{SUFFIXES[format].lstrip('.')}")
    return StreamingHttpResponse(chain([first], chunks), CONTENT_TYPES[format], headers=headers)


def file_name(campaign: Campaign, contents: str) -> str:
    """A slug keeps only Latin letters, so that of every Chinese title is `campaign`."""
    title = "" if campaign.title.isascii() else slugify(campaign.title, allow_unicode=True)[:60]
    return f"{title or campaign.slug}-{contents}"


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or ""}
