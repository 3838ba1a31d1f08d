"""HUSE: how well typicality and a model's own probabilities tell its texts from people's."""

from typing import Any

import numpy as np
import pandas as pd

from evalhub.criteria import Criterion
from evalhub.i18n import _, gettext_noop
from evalhub.metrics.text import tokens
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
from evalhub.report.evidence import Evidence
from evalhub.report.model import Json
from evalhub.report.numbers import count, number
from evalhub.report.phrases import phrase, translated, undefined
from evalhub.report.scorers.scorer import Scorer, numbers_in

NEIGHBOURS = 16
HUMAN = "human"
_MOST_POINTS = 1000


def twice_the_error(features: np.ndarray, is_human: np.ndarray) -> float:
    """Of a leave-one-out vote among all texts as near as the 16th. An even vote says human."""
    spread = features.std(axis=0)
    scaled = features / np.where(spread > 0, spread, 1)
    wrong = 0
    for index, point in enumerate(scaled):
        distances = np.sqrt(((scaled - point) ** 2).sum(axis=1))
        distances[index] = np.inf
        near = distances <= np.partition(distances, NEIGHBOURS - 1)[NEIGHBOURS - 1]
        wrong += (is_human[near].mean() >= 0.5) != is_human[index]
    return 2 * wrong / len(scaled)


def _texts(evidence: Evidence, criterion: Criterion) -> pd.DataFrame:
    """Each judged text's mean rating, and its log-probability for each token where known."""
    outputs = evidence.study.outputs.reindex(
        columns=["item", "system", "text", "length", "logprob"]
    )
    counted = outputs["text"].map(lambda text: len(tokens(str(text))), na_action="ignore")
    outputs["length"] = pd.to_numeric(outputs["length"], errors="coerce").fillna(counted)
    outputs = numbers_in(outputs, "length", "logprob").drop_duplicates(["item", "system"])
    outputs["logprob"] /= outputs["length"].clip(lower=1)
    texts = evidence.output_scores(criterion).merge(outputs, "left", on=["item", "system"])
    return texts.assign(is_human=texts["system"].str.casefold() == HUMAN)


def _huse(evidence: Evidence, criterion: Criterion) -> Json:
    texts = _texts(evidence, criterion)
    if texts["system"].nunique() != 2 or texts["is_human"].nunique() != 2:
        return undefined(phrase("HUSE needs two systems: one model, and one named human."))
    if texts["is_human"].mean() != 0.5:
        # In a campaign under way, one of an item's two texts is judged before the other.
        texts = texts[texts.duplicated("item", keep=False)]
    if len(texts) <= 2 * NEIGHBOURS:
        return undefined(
            phrase(
                "HUSE needs as many judged human texts as model texts, and more than %(least)s"
                " of each.",
                least=NEIGHBOURS,
            )
        )
    is_human, ratings = texts["is_human"].to_numpy(), texts[["score"]].to_numpy(float)
    quality = twice_the_error(ratings, is_human)
    figures = {"huse": None, "huse_q": quality, "huse_d": None, "n": len(texts)}
    figures["ratings_per_text"] = texts["n"].mean()
    if unknown := int(texts["logprob"].isna().sum()):
        reason = phrase(
            "HUSE and HUSE-D need a `logprob` for every text, the human ones too, and %(count)s"
            " have none. Add that column, or the metric perplexity.",
            count=unknown,
        )
        return figures | {"reason": reason}
    huse = twice_the_error(texts[["score", "logprob"]].to_numpy(float), is_human)
    points = texts.head(_MOST_POINTS).groupby("is_human")[["logprob", "score"]]
    return figures | {
        "huse": huse,
        "huse_d": 1 + huse - quality,
        "points": {HUMAN if human else "model": own.to_numpy(float) for human, own in points},
    }


def _draw_texts(axes: Any, points: Json) -> None:
    styles = {HUMAN: (_("Human"), ACCENT, "o"), "model": (_("Model"), CONTRAST, "x")}
    for name, own in points.items():
        label, colour, marker = styles[name]
        axes.scatter(*zip(*own, strict=True), s=14, color=colour, marker=marker, label=label)
    axes.set(xlabel=_("Log-probability for each token"), ylabel=_("Mean typicality"))
    axes.legend(frameon=False)


def _draw_trade_off(axes: Any, figures: Json) -> None:
    quality, diversity = figures["huse_q"], figures["huse_d"]
    for level in (0, 0.25, 0.5, 0.75):
        axes.plot([level, 1], [1, level], color=GRID, linewidth=1)
        axes.annotate(f"HUSE {level:g}", (1.01, level), color=MUTED, fontsize=8)
    axes.scatter([1], [1], color=ACCENT, marker="o", label=_("Human"), zorder=3)
    axes.scatter([diversity], [quality], color=CONTRAST, marker="x", label=_("Model"), zorder=3)
    axes.set(xlim=(0, max(1.2, diversity + 0.05)), ylim=(0, max(1, quality) + 0.05))
    axes.set(xlabel=_("Diversity (HUSE-D)"), ylabel=_("Quality (HUSE-Q)"))
    axes.legend(frameon=False, loc="lower left")


def _blocks(result: Json) -> list[Block]:
    figures = result["figures"]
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


HUSE = Scorer(
    figures=_huse,
    blocks=_blocks,
    method=gettext_noop(
        "HUSE is twice the leave-one-out error of a 16-nearest-neighbour vote between human and"
        " model texts, on mean typicality and log-probability for each token."
    ),
)
