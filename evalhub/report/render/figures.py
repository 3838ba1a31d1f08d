"""Figures, drawn by matplotlib: files for a paper, and plots inside the page."""

import io
import re
import string
import threading
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import Any
from xml.etree import ElementTree

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.report.blocks import ACCENT, CONTRAST, GRID, INK, MUTED, IntervalChart, Plot

_STYLE = {
    "font.size": 9,
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.prop_cycle": f"cycler(color={[ACCENT, CONTRAST, MUTED, INK]})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": GRID,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    # Publishers refuse Type 3 fonts, the default.
    "pdf.fonttype": 42,
    "svg.hashsalt": "evalhub",
}
COLUMN_INCHES = 3.03
"""One column of a two-column paper on A4, so that a chart is printed at its own size."""
_PAGE_INCHES = 8.5
_IN_PRINT = {"font.size": 8, "axes.titlesize": 8, "legend.fontsize": 7}
_LABEL_WIDTH, _LINE_WIDTH = 20, 44
_CONTROL = re.compile(r"[\x00-\x1f]")
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# matplotlib's settings are global, and the web server has threads.
_drawing = threading.Lock()


def _matplotlib(module: str) -> Any:
    """It takes longer to import than a small report to compute, and most reports draw nothing."""
    return import_module(f"matplotlib.{module}")


@contextmanager
def _styled(settings: dict[str, Any]) -> Iterator[None]:
    with _drawing, import_module("matplotlib").rc_context(_STYLE | settings):
        yield


@contextmanager
def _lettered(text: str, format: str, settings: dict[str, Any]) -> Iterator[None]:
    """With a font for all of `text`. Lacking one, an SVG leaves its letters to the viewer."""
    families, missing = _fonts_for(text)
    if missing and format != "svg":
        message = _(
            "No installed font has the characters %(characters)s. Install one, such as Noto Sans"
            " CJK, or take the chart as SVG."
        )
        raise InputError(message % {"characters": missing[:10]})
    if missing:
        families, settings = [*families, "sans-serif"], settings | {"svg.fonttype": "none"}
    with _styled(settings | {"font.family": families}), warnings.catch_warnings():
        if missing:
            warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _words_of(charts: Sequence[tuple[str, IntervalChart]]) -> str:
    return "".join(
        title + chart.axis + "".join(row.name for row in chart.rows) for title, chart in charts
    )


def has_fonts_for(charts: Sequence[tuple[str, IntervalChart]]) -> bool:
    return not _fonts_for(_words_of(charts))[1]


def ranking_figure(charts: Sequence[tuple[str, IntervalChart]], format: str) -> bytes:
    """One panel for each titled chart, as `svg` or `pdf`.

    Panels that would not fit below each other on a page stand in two columns, to span both.
    """
    heights = [0.1 + _row_inches(chart) * len(chart.rows) for _title, chart in charts]
    margin = 0.75 if len(charts) > 1 else 0.5
    across = 2 if len(charts) > 1 and sum(heights) + margin * len(charts) > _PAGE_INCHES else 1
    heights = [max(heights[start : start + across]) for start in range(0, len(charts), across)]
    with _lettered(_words_of(charts), format, _IN_PRINT):
        figure = _matplotlib("figure").Figure(
            figsize=(COLUMN_INCHES * across, sum(heights) + margin * len(heights))
        )
        grid = figure.add_gridspec(len(heights), across, height_ratios=heights)
        for place, (title, chart) in enumerate(charts):
            axes = figure.add_subplot(grid[place])
            _draw_intervals(axes, chart)
            if len(charts) > 1:
                axes.set_title(_wrapped(title, _axis_width(charts)), loc="left", fontweight="bold")
            axes.set_xlabel(_wrapped(chart.axis, _axis_width(charts)))
        return _saved(figure, format)


def _row_inches(chart: IntervalChart) -> float:
    lines = (_wrapped(row.name, _LABEL_WIDTH).count("\n") + 1 for row in chart.rows)
    return 0.05 + 0.13 * max(lines, default=1)


def _axis_width(charts: Sequence[tuple[str, IntervalChart]]) -> int:
    names = (_width(row.name) for _title, chart in charts for row in chart.rows)
    return _LINE_WIDTH - min(max(names, default=0), _LABEL_WIDTH)


def plot_file(plot: Plot, format: str) -> bytes:
    """One plot as `svg` or `pdf`. Its description must hold every script that it draws."""
    with _lettered(plot.description, format, _IN_PRINT):
        figure = _matplotlib("figure").Figure(figsize=(COLUMN_INCHES, 2.5))
        plot.draw(figure.subplots())
        return _saved(figure, format)


def _saved(figure: Any, format: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=format, metadata=_UNDATED[format])
    return file.getvalue()


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _wrapped(text: str, width: int) -> str:
    """Broken after a space, a slash or a hyphen, and between Chinese characters."""
    lines = [""]
    word = r"[（(]?[\u3400-\u9fff][）)]?|[^ /_\u3400-\u9fff-]{1,18}[ /_-]?|."
    for piece in re.findall(word, _CONTROL.sub(" ", text)):
        if lines[-1] and _width((lines[-1] + piece).rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def _draw_intervals(axes: Any, chart: IntervalChart) -> None:
    places = range(len(chart.rows))
    for place, row in enumerate(chart.rows):
        if row.low is not None and row.high is not None:
            axes.plot([row.low, row.high], [place, place], color=ACCENT, marker="|", linewidth=1.4)
    axes.plot([row.value for row in chart.rows], places, "o", color=ACCENT, markersize=4)
    for place, (above, below) in enumerate(pairwise(chart.rows)):
        if above.group != below.group:
            axes.axhline(place + 0.5, color=MUTED, linestyle="--", linewidth=0.7)
    axes.set_yticks(places, [_wrapped(row.name, _LABEL_WIDTH) for row in chart.rows])
    axes.set(ylim=(len(chart.rows) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=4)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _fonts_for(text: str) -> tuple[list[str], str]:
    """matplotlib's own font, then installed ones; and the characters that none has a glyph for."""
    missing = {ord(char) for char in text + string.digits if char.isprintable()}
    families: list[str] = []
    for fonts in _font_lists():
        for font in sorted(fonts, key=_preference):
            if not missing:
                return families, ""
            if font.style == "normal" and "Last Resort" not in font.name:
                covered = missing & _glyphs(font.fname)
                families += [font.name] if covered else []
                missing -= covered
    return families, "".join(map(chr, sorted(missing)))


def _font_lists() -> Iterator[list[Any]]:
    """matplotlib lists the machine's fonts once, and so misses one that is installed later."""
    manager = _matplotlib("font_manager").fontManager
    yield manager.ttflist
    known = {font.fname for font in manager.ttflist}
    for path in set(_matplotlib("font_manager").findSystemFonts()) - known:
        with suppress(OSError, RuntimeError):
            manager.addfont(path)
    yield [font for font in manager.ttflist if font.fname not in known]


def _preference(font: Any) -> tuple[Any, ...]:
    name = font.name
    return font.weight != 400, name != "DejaVu Sans", "Sans" not in name, " SC" not in name, name


@cache
def _glyphs(path: str) -> frozenset[int]:
    try:
        return frozenset(_matplotlib("font_manager").get_font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()


def inline_svg(plot: Plot, prefix: str) -> str:
    """The plot as markup that a strict content security policy allows. Ids start with `prefix`."""
    with _styled({"svg.fonttype": "none"}), warnings.catch_warnings():
        # The browser draws the text, in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _matplotlib("figure").Figure(figsize=(4.2, 3.2))
        plot.draw(figure.subplots())
        file = io.StringIO()
        figure.savefig(file, format="svg", transparent=True, metadata=_UNDATED["svg"])
    root = ElementTree.fromstring(_CONTROL.sub(" ", file.getvalue()))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = _presentation_attributes(element.attrib, prefix)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag not in ("style", "metadata")]
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": plot.description}
    return ElementTree.tostring(root, encoding="unicode")


def _presentation_attributes(given: dict[str, str], prefix: str) -> dict[str, str]:
    attributes = {name.rpartition("}")[2]: value for name, value in given.items()}
    attributes |= re.findall(r"([\w-]+): *([^;]+)", attributes.pop("style", ""))
    attributes.pop("font-family", None)
    if "id" in attributes:
        attributes["id"] = prefix + attributes["id"]
    for name in attributes.keys() & {"href", "clip-path"}:
        attributes[name] = attributes[name].replace("#", f"#{prefix}")
    return attributes
