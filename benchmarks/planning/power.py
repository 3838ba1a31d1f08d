"""The power that studies sized by `evalhub plan` really have, under the default ranking.

python -m benchmarks.planning.power [STUDIES] [SCENARIO...]
"""

import sys
from itertools import combinations

import numpy as np
from scipy import optimize, special

from evalhub import stats
from evalhub.planning.assumptions import defaults
from evalhub.planning.sizing import PlanRequest, plan
from evalhub.protocols import load_protocol

SCENARIOS = {
    "0-100": ("direct_assessment", PlanRequest(difference=7)),
    "0-100-one-rater-each": ("direct_assessment", PlanRequest(difference=7, raters_per_item=1)),
    "0-100-six-raters": ("direct_assessment", PlanRequest(difference=10, raters=6)),
    "0-100-four-systems": ("direct_assessment", PlanRequest(difference=10, systems=4)),
    "0-100-three-raters": ("direct_assessment", PlanRequest(difference=25, raters=3)),
    "0-100-two-raters": ("direct_assessment", PlanRequest(difference=5, raters=2)),
    "5-point": ("rating", PlanRequest(difference=0.4)),
    "pairwise": ("ranking", PlanRequest(difference=0.12)),
    "pairwise-two-raters": ("ranking", PlanRequest(difference=0.12, raters=2)),
    "ranking-of-three": ("ranking", PlanRequest(difference=0.15, systems=3)),
}


def planned(name):
    protocol, wishes = SCENARIOS[name]
    return plan(defaults(load_protocol(protocol), wishes.systems), wishes)


def _felt(found, rng, lead, output, taste, noise):
    """What simulated raters make of each output. System 0 leads the others, which are equal."""
    size, systems = found.size, found.wishes.systems
    items = np.repeat(np.arange(size.items), size.raters_per_item)
    order = np.argsort(rng.random((size.items, size.raters)), axis=1)
    raters = order[:, : size.raters_per_item].ravel()
    values = rng.normal(0, noise, (len(items), systems))
    values += rng.normal(0, output, (size.items, systems))[items]
    tastes = rng.normal(0, taste, (size.raters, systems))
    if found.scope == "these_raters":
        tastes -= tastes.mean(axis=0)  # The lead is then that of these raters.
    values += tastes[raters]
    values[:, 0] += lead
    return values, items, raters


def _scored(found, rng):
    spread, criterion = found.assumptions.variances, found.assumptions.criterion
    noise = spread.residual
    if criterion.level == "ordinal":
        noise -= 1 / 12  # Rounding adds this back.
    deviations = np.sqrt([spread.output, spread.rater_system, noise])
    values, items, raters = _felt(found, rng, found.difference, *deviations)
    for codes in (items, raters):
        values += rng.normal(0, deviations[2] / 2, (codes.max() + 1, 1))[codes]
    if criterion.level == "ordinal":
        values = np.clip(np.round(values + 3 - found.difference / 2), 1, 5)
    systems = np.indices(values.shape)[1].ravel()
    repeated = (np.repeat(codes, values.shape[1]) for codes in (items, raters))
    return stats.rank_scores(values.ravel(), systems, *repeated)


def _compared(found, rng):
    """Thurstone's model, with a tie when two outputs feel alike, as in a fifth of the pairs."""
    band = 0.25 * np.sqrt(2)

    def win_rate(lead):
        return special.ndtr((lead + np.array([-band, band])) / np.sqrt(2)).mean()

    lead = optimize.brentq(lambda lead: win_rate(lead) - 0.5 - found.difference, 0, 9)
    values, items, raters = _felt(found, rng, lead, *np.sqrt([0.37, 0.03, 0.6]))
    first, second = np.array(list(combinations(range(values.shape[1]), 2))).T
    gaps = values[:, first] - values[:, second]
    outcomes = (np.sign(gaps) * (np.abs(gaps) > band) + 1) / 2
    return stats.bradley_terry(
        np.tile(first, len(items)),
        np.tile(second, len(items)),
        outcomes.ravel(),
        items=np.repeat(items, len(first)),
        raters=np.repeat(raters, len(first)),
    )


def real_power(found, studies, seed=1):
    """The share of simulated studies in which system 0 is significantly better than system 1."""
    simulate = _compared if found.assumptions.criterion.level == "rank" else _scored
    rng = np.random.default_rng(seed)
    rankings = (simulate(found, rng) for _ in range(studies))
    pairs = (pair for r in rankings for pair in r.comparisons if (pair.a, pair.b) == (0, 1))
    tests = (pair.these_raters if found.scope == "these_raters" else pair for pair in pairs)
    return sum(test.significant for test in tests) / studies


def main():
    studies = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("| Scenario | Difference | Items | Raters | Power |\n|---|--:|--:|--:|--:|")
    for name in sys.argv[2:] or SCENARIOS:
        found = planned(name)
        sizes = f"{found.difference:g} | {found.size.items} | {found.size.raters}"
        print(f"| {name} | {sizes} | {real_power(found, studies):.1%} |", flush=True)


if __name__ == "__main__":
    main()
