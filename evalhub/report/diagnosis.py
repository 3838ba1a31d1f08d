"""Where a ranking comes from: kinds of item, single outputs, single raters, length and order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.kinds import Kind
from evalhub.core.progress import Progress
from evalhub.report.observations import Observations, higher_merit_is_better, merit, once
from evalhub.report.pairs import pairs_within, screens
from evalhub.report.phrases import phrase
from evalhub.report.ranking import are_trials, plain_means, rank, raw_rises, system_rows
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.ranking import (
    DropOneRater,
    Loss,
    PlainMean,
    RaterChange,
    System,
    TagGroup,
    TagSplit,
)
from evalhub.stats.ranking import SIGNIFICANCE, Ranking

MOST_TAGS = 8
MOST_FITS = 20
MOST_TESTED_VALUES = 12
MOST_LISTED_VALUES = 40
LOSSES_SHOWN = 3
FEWEST_ITEMS_FOR_BIAS = 10
MOST_RATERS_ASKED_ALONE = 6


def by_tag(
    observations: Observations, criterion: Criterion, rows: pd.DataFrame, progress: Progress
) -> dict[str, TagSplit]:
    """For each tag, the ranking within each of its values. Many values get plain means only."""
    rows = rows[rows["kind"] == Kind.REAL]
    names = [*observations.design.tags, "document", "round"]
    tags = {name: _tag_values(rows[name]) for name in names if name in rows}
    numbers = {
        name: pd.to_numeric(values.astype("str"))
        for name, values in tags.items()
        if name != "document" and _has_many_numbers(values)
    }
    lengths = item_lengths(observations)
    if len(lengths) >= 3 * FEWEST_ITEMS_FOR_BIAS and "length" not in tags:
        numbers["length"] = rows["item"].map(lengths)
    tags |= {name: _thirds(values) for name, values in numbers.items()}
    usable = {name: values for name, values in tags.items() if _divides(values, rows)}
    fewest_first = sorted(usable, key=lambda name: (usable[name].nunique(), name))
    # WMT standardises over all of a rater's work, and an adaptive design tests only as a whole.
    fits_left = (
        MOST_FITS if observations.design.method == "default" and not observations.design.goal else 0
    )
    splits: dict[str, TagSplit] = {}
    for name in fewest_first[:MOST_TAGS]:
        progress(_("Ranking by tag"), len(splits) + 1, min(len(usable), MOST_TAGS))
        size = usable[name].nunique()
        tested = size <= min(fits_left, MOST_TESTED_VALUES)
        fits_left -= size * tested
        splits[name] = _within_values(observations, criterion, rows, usable[name], tested, progress)
        for group in splits[name]["groups"] if name in numbers else ():
            own = numbers[name][usable[name] == group["value"]]
            group["bounds"] = [own.min(), own.max()]
    if "document" in splits and are_trials(rows):
        splits["document"]["are_tasks"] = True
    return splits


def _tag_values(column: pd.Series) -> pd.Series:
    return column.astype("str").replace("", None).astype("category")


def _has_many_numbers(values: pd.Series) -> bool:
    numbers = pd.to_numeric(values.cat.categories, errors="coerce")
    return len(numbers) > MOST_TESTED_VALUES and bool(numbers.notna().all())


def _thirds(numbers: pd.Series) -> pd.Series:
    cuts = np.unique(numbers.quantile([1 / 3, 2 / 3], interpolation="lower").dropna())
    third = pd.Series(np.searchsorted(cuts, numbers), index=numbers.index).where(numbers.notna())
    ends = numbers.groupby(third).agg(["min", "max"])
    names = {
        key: f"{low:g}" if low == high else f"{low:g}–{high:g}"
        for key, low, high in ends.itertuples()
    }
    return third.map(names).astype(pd.CategoricalDtype(list(dict.fromkeys(names.values()))))


def item_lengths(observations: Observations) -> pd.Series:
    """Characters in the source, or else the mean length of the item's outputs."""
    if not _has_lengths(observations):
        return pd.Series(dtype=float)
    sources = observations.texts["source"].str.len()
    lengths = sources if sources.any() else _output_lengths(observations)
    return lengths[lengths > 0].groupby(level="item").mean().round()


def _has_lengths(observations: Observations) -> bool:
    return observations.has_texts or "length" in observations.study.outputs


def _output_lengths(observations: Observations) -> pd.Series:
    outputs = observations.study.outputs.drop_duplicates(["item", "system"]).set_index(
        ["item", "system"]
    )
    if "length" in outputs:
        return outputs["length"].astype(float)
    lengths = observations.texts["text"].str.len()
    return lengths[lengths > 0]


def _divides(values: pd.Series, rows: pd.DataFrame) -> bool:
    """Whether the values sort items into groups in which systems meet."""
    if not 1 < values.nunique() <= rows["item_code"].nunique() / 2:
        return False
    return bool((rows.groupby(values)["system_code"].nunique() > 1).any())


def _within_values(
    observations: Observations,
    criterion: Criterion,
    rows: pd.DataFrame,
    values: pd.Series,
    tested: bool,
    progress: Progress,
) -> TagSplit:
    sizes = values.value_counts(sort=False)
    listed = values.isin(sizes.nlargest(MOST_LISTED_VALUES).index)
    groups: list[TagGroup] = []
    systems: Sequence[System | PlainMean]
    for value, group in rows[listed].groupby(values[listed]):
        if tested:
            found = rank(group, criterion, observations.design, progress=progress)
            systems = system_rows(found, group)
        else:
            means = plain_means(group).sort_values(
                ascending=not raw_rises(criterion), kind="stable"
            )
            systems = [PlainMean(name=name, raw=raw) for name, raw in means.items()]
        groups.append({"value": value, "n_items": group["item_code"].nunique(), "systems": systems})
    return {"tested": tested, "n_values": len(sizes), "groups": groups}


def losses(observations: Observations, criterion: Criterion) -> list[Loss]:
    """For each system, the items on which it falls furthest behind the best rival."""
    scores = observations.output_scores(criterion)
    scores = scores.assign(merit=scores["score"] * (1 if higher_merit_is_better(criterion) else -1))
    best = scores.loc[
        scores.groupby("item")["merit"].idxmax(), ["item", "system", "score", "merit"]
    ]
    against = scores.merge(best, on="item", suffixes=("", "_best"))
    against["gap"] = (against["merit_best"] - against["merit"]).round(9)
    behind = against[against["gap"] > 0].sort_values(["gap", "n"], ascending=False, kind="stable")
    return [
        {
            "system": row.system,
            "item": row.item,
            "gap": row.gap,
            "score": row.score,
            "n": row.n,
            **observations.quote(row.item, row.system),
            "best": {
                "system": row.system_best,
                "score": row.score_best,
                "text": observations.quote(row.item, row.system_best)["text"],
            },
        }
        for row in behind.groupby("system").head(LOSSES_SHOWN).itertuples()
    ]


def drop_one_rater(ranking: Ranking, observations: Observations) -> DropOneRater:
    found = ranking.stability
    if found is None:
        return {
            "value": None,
            "reason": phrase(
                "Leaving out one rater needs the default method and at least three raters."
            ),
        }
    changes: list[RaterChange] = [
        {
            "rater": observations.rater_names[change.rater],
            "best": change.best,
            "clusters": change.clusters,
            "refitted": change.refitted,
        }
        for change in found.changes
    ]
    top = set(found.clusters[0])
    return {
        "value": not changes,
        "same_top_cluster": all(set(change.clusters[0]) == top for change in found.changes),
        "n": found.raters,
        "refitted": found.refitted,
        "changes": changes,
    }


def each_rater_agrees(
    observations: Observations, criterion: Criterion, systems: list[System]
) -> bool:
    """Whether, by a sign test of their own items, each rater puts the first system above all."""
    rows = observations.counted(criterion)
    raters = rows["rater_code"].nunique()
    if raters > MOST_RATERS_ASKED_ALONE:
        return False
    merits = merit(rows, criterion) * (1 if higher_merit_is_better(criterion) else -1)
    table = merits.groupby([rows["rater_code"], rows["item_code"], rows["system"]]).mean().unstack()
    first, *rivals = (system["name"] for system in systems)
    leads = table[rivals].rsub(table[first], axis=0).round(9)
    wins, losses = ((side * leads > 0).groupby(level=0).sum().to_numpy() for side in (1, -1))
    return bool((2 * special.bdtr(losses, wins + losses, 0.5) < SIGNIFICANCE).all())


def length_bias(observations: Observations, criterion: Criterion) -> Figure:
    """How often the longer of two outputs for one item is judged the better."""
    if not _has_lengths(observations) or (lengths := _output_lengths(observations)).empty:
        return {"value": None, "reason": phrase("Length bias needs the outputs or their lengths.")}
    scores = observations.output_scores(criterion).drop_duplicates(["item", "output"])
    scores = scores.join(lengths.rename("length"), on=["item", "system"]).dropna(subset="length")
    ranks = scores["score"].round(9) * (-1 if higher_merit_is_better(criterion) else 1)
    pairs = pairs_within(scores[["item", "length"]], scores["item"].to_numpy(), ranks, "length")
    too_few = phrase("Length bias needs more items whose outputs differ in length and in score.")
    return _share_won(pairs, pairs["first"] > pairs["second"], "item", too_few)


def position_bias(observations: Observations, criterion: Criterion) -> Figure:
    """How often, of two outputs on one screen, the one shown earlier is judged the better."""
    rows = once(observations.counted(criterion)).dropna(subset="position")
    if rows["position"].nunique() < 2 or not observations.design.options.get(
        "positions_shown", True
    ):
        return {
            "value": None,
            "reason": phrase("Position bias needs several outputs on a screen, in a known order."),
        }
    ranks = merit(rows, criterion) * (-1 if higher_merit_is_better(criterion) else 1)
    pairs = pairs_within(rows[["item_code", "position"]], screens(rows), ranks, "position")
    too_few = phrase("Position bias needs more screens with several outputs that are not tied.")
    return _share_won(pairs, pairs["first"] < pairs["second"], "item_code", too_few)


def _share_won(pairs: pd.DataFrame, first_has_trait: pd.Series, item: str, too_few: str) -> Figure:
    """The share of untied pairs won by the side with the trait, with items as clusters."""
    decided = pairs["outcome"] != 0.5
    won = ((pairs["outcome"] == 1) == first_has_trait)[decided]
    by_item = won.groupby(pairs.loc[decided, item]).agg(["sum", "size"])
    items = len(by_item)
    if items < FEWEST_ITEMS_FOR_BIAS:
        return {"value": None, "reason": too_few}
    share = won.mean()
    residuals = by_item["sum"] - share * by_item["size"]
    error = np.sqrt((residuals**2).sum() * items / (items - 1)) / len(won)
    # When one side always wins there is no spread to go by; the rule of three stands in.
    margin = special.stdtrit(items - 1, 0.975) * error or 3 / items
    return {
        "value": share,
        "low": max(0, share - margin),
        "high": min(1, share + margin),
        "n": len(won),
    }
