"""How often the default ranking's intervals cover the truth, and how often it splits equals.

python -m benchmarks.calibration [--studies 1000] [PART ...]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu, ttest_rel

from benchmarks.simulated_scores import (
    BALANCED,
    DESIGNS,
    ODD_ANSWERS,
    World,
    simulate,
    true_difference,
)
from evalhub import stats

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
GAP = 5.0
Rates = dict[str, float]


def rank(rows: pd.DataFrame, **options: object) -> stats.Ranking:
    optional = {f"{name}s": rows.get(name) for name in ("output", "document", "round")}
    columns = (rows[name].to_numpy() for name in ("value", "system", "item", "rater"))
    return stats.rank_scores(*columns, **optional, **options)


def rates(trial: Callable[[np.random.Generator], Rates], studies: int, seed: int = 1) -> Rates:
    rng = np.random.default_rng(seed)
    return pd.DataFrame([trial(rng) for _study in range(studies)]).mean().to_dict()


def covers(ranking: stats.Ranking, truth: float) -> bool:
    """Whether the interval for system 0 minus system 1 holds the truth."""
    pair = next(pair for pair in ranking.comparisons if {pair.a, pair.b} == {0, 1})
    return pair.low <= (truth if pair.a == 0 else -truth) <= pair.high


def splits(ranking: stats.Ranking) -> bool:
    return any(pair.significant for pair in ranking.comparisons)


def item_means(rows: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """A row for each system and a column for each item; NaN where there is no judgment."""
    cells = rows["system"].to_numpy(), rows["item"].to_numpy()
    sums, counts = np.zeros((2, cells[0].max() + 1, cells[1].max() + 1))
    np.add.at(sums, cells, values)
    np.add.at(counts, cells, 1)
    return sums / np.where(counts, counts, np.nan)


def rank_sum_splits(rows: pd.DataFrame) -> Rates:
    """Uncorrected two-sided rank-sum tests of item means, on raw scores and on raters' z-scores."""
    values, raters = rows["value"].to_numpy(), np.unique(rows["rater"], return_inverse=True)[1]
    sizes = np.bincount(raters)
    centred = values - (np.bincount(raters, values) / sizes)[raters]
    sd = np.sqrt(np.bincount(raters, centred**2) / np.maximum(sizes - 1, 1))
    found = {}
    for name, scores in {"raw": values, "z": centred / np.where(sd, sd, np.nan)[raters]}.items():
        means = [row[np.isfinite(row)] for row in item_means(rows, scores)]
        tests = (mannwhitneyu(a, b) for a, b in combinations(means, 2))
        found[f"rank-sum on {name}"] = any(test.pvalue < 0.05 for test in tests)
    return found


def design_trial(world: World, rng: np.random.Generator) -> Rates:
    rows = simulate(world, GAP, rng)
    ranking, means = rank(rows), item_means(rows, rows["value"].to_numpy())
    covered = covers(ranking, true_difference(world, GAP))
    if world.cuts or world.scale_sd or world.shared_outputs:
        equal = simulate(world, 0, rng)
        split = splits(rank(equal))
    else:
        # Taking the gap away moves the interval by just that much, so it needs no second fit.
        equal = rows.assign(value=rows["value"] - GAP * (rows["system"] == 0))
        split = not covered
    return {
        "covers": covered,
        "splits": split,
        **rank_sum_splits(equal),
        "power": splits(ranking),
        "power of paired t": ttest_rel(means[0], means[1]).pvalue < 0.05,
    }


def six_systems_trial(rng: np.random.Generator) -> Rates:
    rows = simulate(replace(BALANCED, systems=6), 0, rng)
    return {"splits": splits(rank(rows)), **rank_sum_splits(rows)}


def follow_up_trial(judged_again: float, rng: np.random.Generator) -> Rates:
    """System 0 is new, and equal to system 1. A second crowd, 10 points harsher, judges it."""
    rows = simulate(replace(BALANCED, rounds=2), 0, rng)
    old, second = rows["system"] == 1, rows["round"] == 1
    rows["value"] -= 10 * second
    rows = rows[(old != second) | (old & (rows["item"] < judged_again * BALANCED.items))]
    return {
        "splits": splits(rank(rows)),
        "without rounds": splits(rank(rows.drop(columns="round"))),
    }


def real_scores(data: Path) -> pd.DataFrame:
    """The scores of the best system of WMT22 Ukrainian-English."""
    rows = pd.read_csv(data / "judgments" / "da_wmt22_uk-en" / "ratings.csv.gz")
    rows = rows[(rows["sys_id"] == "Lan-Bridge.0") & (rows["type"] == "SYSTEM")]
    return pd.DataFrame({"value": rows["score"], "item": rows["sid"], "rater": rows["WorkerId"]})


def real_trial(rows: pd.DataFrame, rng: np.random.Generator) -> Rates:
    """Call the scores of half the raters system 0, and the rest system 1."""
    codes, raters = pd.factorize(rows["rater"])
    rows = rows.assign(system=rng.permutation(len(raters))[codes] % 2)
    ranking = rank(rows)
    return {"covers": covers(ranking, 0), "splits": splits(ranking), **rank_sum_splits(rows)}


def pairs_trial(world: World, rng: np.random.Generator) -> Rates:
    """Each rater ranks an item's outputs, and gaps within a 10-point band are ties."""
    rows = simulate(world, 0, rng)
    tasks = rows["item"] * world.raters + rows["rater"]
    first, second, outcomes = stats.expand_rankings(tasks, -(rows["value"] // 10))
    system, item, rater = (rows[name].to_numpy() for name in ("system", "item", "rater"))
    pairs = system[first], system[second], outcomes
    ranking = stats.bradley_terry(*pairs, items=item[first], raters=rater[first])
    return {"covers": covers(ranking, 0), "splits": splits(ranking)}


def agreement_trial(items: int, knowing: float, rng: np.random.Generator) -> Rates:
    """Raters know a label or guess at the base rates, so every coefficient is `knowing` squared."""
    item, rater = np.nonzero(rng.random((items, 4)) < 0.75)
    truth, guesses = (rng.choice(3, n, p=[0.5, 0.3, 0.2]) for n in (items, len(item)))
    labels = np.where(rng.random(len(item)) < knowing, truth[item], guesses)
    estimates = {
        "nominal α": stats.krippendorff_alpha(item, labels),
        "ordinal α": stats.krippendorff_alpha(item, labels, "ordinal"),
        "interval α": stats.krippendorff_alpha(item, labels, "interval"),
        "Fleiss": stats.fleiss_kappa(item, labels),
        "Cohen": stats.cohen_kappa(item, rater, labels),
    }
    return {name: e.low <= knowing**2 <= e.high for name, e in estimates.items()}


def trials() -> dict[str, dict[str, Callable[[np.random.Generator], Rates]]]:
    return {
        "designs": {name: partial(design_trial, world) for name, world in DESIGNS.items()},
        "answers": {name: partial(design_trial, world) for name, world in ODD_ANSWERS.items()},
        "six": {"six equal systems": six_systems_trial},
        "real": {"WMT22 uk-en": partial(real_trial, real_scores(DATA))},
        "rounds": {"a fifth judged again": partial(follow_up_trial, 0.2)},
        "tastes": {
            f"{raters} raters, rater × system SD {sd}": partial(
                design_trial, replace(BALANCED, raters=raters, rater_system_sd=sd)
            )
            for raters, sd in ((12, 0), (3, 5), (12, 5))
        },
        "pairs": {
            f"{systems} systems, {raters} raters": partial(
                pairs_trial, replace(BALANCED, systems=systems, raters=raters)
            )
            for systems, raters in ((2, 12), (2, 3), (5, 12))
        },
        "agreement": {
            f"{items} items, true {knowing**2:.2f}": partial(agreement_trial, items, knowing)
            for items, knowing in ((30, 0.5), (30, 0.9), (200, 0.7))
        },
    }


def main() -> None:
    parts = trials()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--studies", type=int, default=1000)
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        for name, trial in parts[part].items():
            found = rates(trial, arguments.studies)
            figures = ", ".join(f"{what} {rate:.1%}" for what, rate in found.items())
            print(f"{part}: {name}: {figures}", flush=True)


if __name__ == "__main__":
    main()
