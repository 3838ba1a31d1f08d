"""Figures, drawn by matplotlib: files for a paper, and plots inside the page."""

import io
import re
import string
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from evalhub.report.blocks import ACCENT, CONTRAST, GRID, INK, MUTED, IntervalChart, Plot

_STYLE = {
    "font.size": 9,
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.prop_cycle": cycler(color=[ACCENT, CONTRAST, MUTED, INK]),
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
_CONTROL = re.compile(r"[\x00-\x1f]")
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# matplotlib's settings are global, and the web server has threads.
_drawing = threading.Lock()


@contextmanager
def _styled(settings: dict[str, Any]) -> Iterator[None]:
    with _drawing, matplotlib.rc_context(_STYLE | settings):
        yield


def ranking_figure(charts: Sequence[tuple[str, IntervalChart]], format: str) -> bytes:
    """One panel for each titled chart, as `svg` or `pdf`."""
    words = [
        title + chart.axis + "".join(row.name for row in chart.rows) for title, chart in charts
    ]
    heights = [
        0.9 + 0.24 * sum(_label(row.name).count("\n") + 1 for row in chart.rows)
        for _title, chart in charts
    ]
    with _styled({"font.family": _fonts_for("".join(words))}):
        figure = Figure(figsize=(5.5, sum(heights)))
        panels = figure.subplots(len(charts), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (title, chart) in zip(panels, charts, strict=True):
            _draw_intervals(axes, chart)
            axes.set_title(title if len(charts) > 1 else "", loc="left", fontweight="bold")
        return _saved(figure, format)


def plot_file(plot: Plot, format: str) -> bytes:
    """One plot as `svg` or `pdf`. Its description must hold every script that it draws."""
    with _styled({"font.family": _fonts_for(plot.description)}):
        figure = Figure(figsize=(5.5, 3.6))
        plot.draw(figure.subplots())
        return _saved(figure, format)


def _saved(figure: Figure, format: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=format, metadata=_UNDATED[format])
    return file.getvalue()


def _label(name: str) -> str:
    return textwrap.fill(_CONTROL.sub(" ", name), 44)


def _draw_intervals(axes: Any, chart: IntervalChart) -> None:
    places = range(len(chart.rows))
    for place, row in enumerate(chart.rows):
        if row.low is not None and row.high is not None:
            axes.plot([row.low, row.high], [place, place], color=ACCENT, marker="|", linewidth=1.4)
    axes.plot([row.value for row in chart.rows], places, "o", color=ACCENT, markersize=5)
    for place, (above, below) in enumerate(pairwise(chart.rows)):
        if above.group != below.group:
            axes.axhline(place + 0.5, color=MUTED, linestyle="--", linewidth=0.7)
    axes.set_yticks(places, [_label(row.name) for row in chart.rows])
    axes.set(ylim=(len(chart.rows) - 0.4, -0.6), xlabel=chart.axis)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _fonts_for(text: str) -> list[str]:
    """matplotlib's own font, then installed ones until every character has a glyph."""
    regular = [
        f for f in font_manager.fontManager.ttflist if (f.style, f.weight) == ("normal", 400)
    ]
    regular.sort(
        key=lambda f: (f.name != "DejaVu Sans", "Sans" not in f.name, " SC" not in f.name, f.name)
    )
    missing = {ord(char) for char in text + string.digits if char.isprintable()}
    families = []
    for font in regular:
        covered = missing & font_manager.get_font(font.fname).get_charmap().keys()
        if covered and "Last Resort" not in font.name:
            families.append(font.name)
            missing -= covered
        if not missing:
            break
    return families


def inline_svg(plot: Plot, prefix: str) -> str:
    """The plot as markup that a strict content security policy allows. Ids start with `prefix`."""
    with _styled({"svg.fonttype": "none"}), warnings.catch_warnings():
        # The browser draws the text, in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(4.2, 3.2))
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
