"""Blocks as HTML with no script and no inline style."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any
from urllib.parse import urlencode

from evalhub.core.i18n import _, current_language
from evalhub.core.paths import STATIC
from evalhub.report.blocks import Block, IntervalChart, Link, Plot, Section
from evalhub.report.render.figures import inline_svg
from evalhub.report.render.points import linked_svg
from evalhub.report.render.tables import cell_of, figure_columns

SHADES = 4
FEWEST_CONTENTS, MOST_CONTENTS = 3, 16


@dataclass(frozen=True)
class Axis:
    """Round ticks that span a chart. Places are percentages, so the chart fits any width."""

    ticks: list[float]

    @classmethod
    def of(cls, chart: IntervalChart) -> "Axis":
        ends = [end for row in chart.rows for end in (row.low, row.value, row.high)]
        known = [end for end in ends if end is not None]
        low, high = min(known), max(known)
        if math.isclose(low, high, abs_tol=1e-9):
            low, high = low - 1, high + 1
        unit = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * size for size in (1, 2, 5, 10) if (high - low) / (unit * size) <= 5)
        return cls([step * k for k in range(math.floor(low / step), math.ceil(high / step) + 1)])

    def place(self, value: float) -> str:
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


@cache
def _templates() -> Any:
    # Slow to import, and a report in the terminal does without it.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "axis_of": Axis.of,
        "cell_of": cell_of,
        "figure_columns": figure_columns,
        "kind_of": lambda block: type(block).__name__,
        "shade_step": lambda shade: min(SHADES, round(abs(shade) * SHADES)),
    }
    return environment


def as_fragment(
    blocks: Sequence[Block], language: str, outputs_url: str = "", *, has_contents: bool = True
) -> str:
    """`language` is that of the outputs. Without `outputs_url`, nothing links out of the page."""
    serial = count(1)

    def address(link: Link | None, group: str) -> str:
        if not (link and outputs_url):
            return ""
        query = [("group", group), *link.query] if group else link.query
        return f"{outputs_url}{'&' if '?' in outputs_url else '?'}{urlencode(query)}"

    def svg(plot: Plot, group: str) -> str:
        prefix = f"plot{next(serial)}-"
        if plot.points and outputs_url:
            return linked_svg(plot, prefix, lambda link: address(link, group))
        return inline_svg(plot, prefix)

    contents = _contents(blocks) if has_contents else []
    listed = [one for section, inner in contents for one in (section, *inner)]
    anchors = {id(section): f"report-part-{n}" for n, section in enumerate(listed, 1)}
    opening = next((n for n, one in enumerate(blocks) if isinstance(one, Section)), len(blocks))
    template = _templates().get_template("fragment.html")
    return template.render(
        opening=blocks[:opening],
        rest=blocks[opening:],
        contents=contents,
        contents_title=_("In this report"),
        anchor_of=lambda section: anchors.get(id(section)),
        address=address,
        has_links=bool(outputs_url),
        svg=svg,
        serial=serial.__next__,
        language=language,
    )


def _contents(blocks: Sequence[Block]) -> list[tuple[Section, list[Section]]]:
    """The parts of a report and, while that keeps the list short, the open sections of each."""

    def sections(within: Sequence[Block]) -> list[Section]:
        return [one for one in within if isinstance(one, Section) and one.blocks]

    parts = [
        (part, [one for one in sections(part.blocks) if not (one.folded or part.folded)])
        for part in sections(blocks)
    ]
    if len(parts) < FEWEST_CONTENTS:
        return []
    if sum(1 + len(inner) for _part, inner in parts) > MOST_CONTENTS:
        return [(part, []) for part, _inner in parts]
    return parts


def as_page(title: str, fragment: str) -> str:
    sheets = [(STATIC / name).read_text(encoding="utf-8") for name in ("evalhub.css", "report.css")]
    template = _templates().get_template("page.html")
    return template.render(
        title=title, fragment=fragment, sheets=sheets, language=current_language()
    )
