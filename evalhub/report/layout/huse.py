"""HUSE as a table and two plots."""

from typing import Any, cast

from evalhub.core.i18n import _
from evalhub.report.blocks import (
    ACCENT,
    CONTRAST,
    GRID,
    MUTED,
    Block,
    Paragraph,
    Plot,
    Section,
    Table,
)
from evalhub.report.numbers import count, number
from evalhub.report.phrases import translated
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.protocols import Huse


def _draw_texts(axes: Any, points: dict[str, list[list[float]]]) -> None:
    styles = {"human": (_("Human"), ACCENT, "o"), "model": (_("Model"), CONTRAST, "x")}
    for name, own in points.items():
        label, colour, marker = styles[name]
        axes.scatter(*zip(*own, strict=True), s=14, color=colour, marker=marker, label=label)
    axes.set(xlabel=_("Log-probability for each token"), ylabel=_("Mean typicality"))
    axes.legend(frameon=False)


def _draw_trade_off(axes: Any, figures: Huse) -> None:
    quality, diversity = figures["huse_q"], figures["huse_d"] or 0
    for level in (0, 0.25, 0.5, 0.75):
        axes.plot([level, 1], [1, level], color=GRID, linewidth=1)
        axes.annotate(f"HUSE {level:g}", (1.01, level), color=MUTED, fontsize=8)
    axes.scatter([1], [1], color=ACCENT, marker="o", label=_("Human"), zorder=3)
    axes.scatter([diversity], [quality], color=CONTRAST, marker="x", label=_("Model"), zorder=3)
    axes.set(xlim=(0, max(1.2, diversity + 0.05)), ylim=(0, max(1, quality) + 0.05))
    axes.set(xlabel=_("Diversity (HUSE-D)"), ylabel=_("Quality (HUSE-Q)"))
    axes.legend(frameon=False, loc="lower left")


def huse_blocks(result: CriterionResult) -> list[Block]:
    figures = cast(Huse, result["figures"])
    blocks: list[Block] = []
    if "n" in figures:
        rows = [
            ["HUSE", number(figures["huse"])],
            [_("Quality (HUSE-Q)"), number(figures["huse_q"])],
            [_("Diversity (HUSE-D)"), number(figures["huse_d"])],
        ]
        caption = _("HUSE on %(texts)s texts, with %(ratings)s ratings each") % {
            "texts": count(figures["n"]),
            "ratings": number(figures["ratings_per_text"], 1),
        }
        note = _(
            "At 1 the model cannot be told from people; at 0 it always can. Chance can take a"
            " figure above 1. The method was designed for about 20 ratings of each text."
        )
        blocks.append(Table(caption, [_("Figure"), _("Value")], rows, note))
    if "reason" in figures:
        blocks.append(Paragraph(translated(figures["reason"]), "note"))
    else:
        blocks += [
            Plot(
                _("Typicality against log-probability, for human and model texts"),
                lambda axes: _draw_texts(axes, figures["points"]),
            ),
            Plot(_("Quality against diversity"), lambda axes: _draw_trade_off(axes, figures)),
        ]
    return [Section("HUSE", blocks)]
