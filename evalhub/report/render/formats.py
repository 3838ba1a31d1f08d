"""A report as a page, as text, as JSON, and as tables and figures for a paper."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.report.blocks import IntervalChart
from evalhub.report.layout import leaderboard
from evalhub.report.layout.combined import combined_tables
from evalhub.report.layout.methods import methods_paragraph
from evalhub.report.layout.page import page
from evalhub.report.layout.paper import paper_tables
from evalhub.report.layout.systems import ranking_chart
from evalhub.report.layout.words import label_of
from evalhub.report.render.bibliography import bibliography, protocol_entries
from evalhub.report.render.figures import has_fonts_for, ranking_figure
from evalhub.report.render.html import as_fragment, as_page
from evalhub.report.render.latex import as_latex
from evalhub.report.render.text import as_text
from evalhub.report.results import Results

MEDIA_TYPES = {
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "txt": "text/plain; charset=utf-8",
    "tex": "application/x-tex; charset=utf-8",
    "bib": "application/x-bibtex; charset=utf-8",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
}


def render_fragment(report: Results, outputs_url: str = "") -> str:
    """HTML for a page that has its own `h1` and links `report.css`."""
    return as_fragment(page(report), report.design.get("language", ""), outputs_url)


def render_text(report: Results, *, full: bool = False, with_warnings: bool = True) -> str:
    """Text for a terminal. `full` adds what the page folds away."""
    return as_text(page(report, with_warnings=with_warnings), full=full)


def combined_table(reports: Mapping[str, Results], format: str = "html") -> str:
    """One results table over several reports, as an `html` fragment, `txt` or `tex`."""
    tables = combined_tables(reports)
    if format == "tex":
        return as_latex(tables, [])
    return as_text(tables, full=True) if format == "txt" else as_fragment(tables, "")


def render(report: Results, format: str) -> bytes:
    """The content of a file in one of `MEDIA_TYPES`. `svg` and `pdf` are the ranking's chart."""
    match format:
        case "html":
            text = as_page(
                report.design["title"] or _("Evaluation report"), render_fragment(report)
            )
        case "json":
            text = json.dumps(report.to_dict(), ensure_ascii=False, indent=2) + "\n"
        case "txt":
            text = render_text(report, full=True)
        case "tex":
            text = _paper(report)
        case "bib":
            text = bibliography(report)
        case "svg" | "pdf":
            return _figure(report, format)
        case _:
            raise _unknown_format()
    return text.encode()


def format_of(path: str | PathLike[str]) -> str:
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in MEDIA_TYPES:
        raise _unknown_format(path)
    return format


def write_report(report: Results, path: str | PathLike[str]) -> None:
    """The file's suffix picks the format."""
    Path(path).write_bytes(render(report, format_of(path)))


def _unknown_format(path: str | PathLike[str] | None = None) -> InputError:
    suffixes = ", ".join(f".{format}" for format in MEDIA_TYPES)
    message = _("A report cannot be written in this format. Use one of: %(suffixes)s.")
    return InputError(message % {"suffixes": suffixes}, file=path)


def formats_for(report: Results) -> list[str]:
    """Those that `render` can write this report in."""
    charts = ranking_charts(report)
    possible = {"svg": charts, "pdf": charts and has_fonts_for(charts)}
    return [format for format in MEDIA_TYPES if possible.get(format, True)]


def _paper(report: Results) -> str:
    parts = report.groups or {"": report}
    methods = [
        f"{name}: {methods_paragraph(part)}" if name else methods_paragraph(part)
        for name, part in parts.items()
    ]
    keys = [key for part in parts.values() for key in protocol_entries(part.design["citation"])]
    cited = f"\\nocite{{{','.join(dict.fromkeys(keys))}}}\n" if keys else ""
    return f"{as_latex(paper_tables(report), methods)}{cited}% {report.signature}\n"


def ranking_charts(report: Results) -> list[tuple[str, IntervalChart]]:
    if not report.design.get("n") and (boards := report.sections.get("leaderboards")):
        return [(leaderboard.heading(board), leaderboard.chart(board)) for board in boards]
    return [
        (f"{group}: {label_of(result)}" if group else label_of(result), chart)
        for group, each in (report.groups or {"": report}).items()
        for result in each.criteria.values()
        if result["systems"] and (chart := ranking_chart(result)).rows
    ]


def _figure(report: Results, format: str) -> bytes:
    if not (charts := ranking_charts(report)):
        raise InputError(_("This report ranks no systems, so it has no figure. Use .html or .tex."))
    return ranking_figure(charts, format)
