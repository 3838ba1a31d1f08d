"""How often careless raters fail, and honest ones: `python -m benchmarks.crowds ../shared/data`.

Simulated raters do 100 tasks each on WMT23's English-German outputs, with the standard controls.
An output's true quality is its chrF. Real raters come from WMT22's Ukrainian-English crowd.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.kinds import Kind
from evalhub.core.study import Design, Study, observation_frame
from evalhub.planning.controls import STANDARD_MIX, mix_controls, planned_interim_checks
from evalhub.report.observations import Observations
from evalhub.report.raters.verdicts import Verdict, judge_raters
from evalhub.stats import rank_scores

TASKS = 100
NOISE, DEGRADED_BY, REFERENCE_QUALITY = 10, 20, 85
BIAS = {"honest": 0, "harsh": -25, "lenient": 25}
CARELESS = ("clicker", "straight-liner")
CROWD = ("honest",) * 8 + ("harsh", "lenient") * 3 + CARELESS * 3
DESIGN = Design("direct_assessment", (Criterion("score", "interval", minimum=0, maximum=100),))


def true_quality(data: Path) -> pd.DataFrame:
    """A row for each item and a column for each system."""
    segments = pd.read_csv(data / "texts/wmt23-en-de/expected_segments.tsv", sep="\t")
    return segments.pivot(index="line", columns="system", values="chrf")


def simulated_work(quality: pd.DataFrame, rater: str, habit: str, rng: Random) -> list[dict]:
    """One rater's first 100 tasks on these items, in the order done."""
    outputs = list(quality.stack().items())
    rng.shuffle(outputs)
    waiting, favourite = iter(outputs), rng.randint(0, 100)
    bias = BIAS.get(habit, 0) + rng.gauss(0, 5)
    rows = []
    for place, step in enumerate(mix_controls(len(outputs), STANDARD_MIX, rng)[:TASKS]):
        (item, system), truth = next(waiting) if step.partner is None else outputs[step.partner]
        seen = {"bad_reference": truth - DEGRADED_BY, "reference": REFERENCE_QUALITY}
        value = {
            "clicker": rng.randint(0, 100),
            "straight-liner": favourite,
        }.get(habit, round(rng.gauss(seen.get(step.kind, truth) + bias, NOISE)))
        rows.append(
            {"item": item, "system": system, "rater": rater, "criterion": "score"}
            | {"value": min(100, max(0, value)), "kind": step.kind, "task": f"{rater}/{place}"}
            | {"place": place, "habit": habit}
        )
    return rows


def simulated_study(
    quality: pd.DataFrame, seed: int, crowd: tuple[str, ...] = CROWD, raters_per_item: int = 3
) -> pd.DataFrame:
    """Raters take whole items, 17 each, so that an item has `raters_per_item` of them."""
    rng = Random(seed)
    habits = rng.sample(crowd, len(crowd))
    items = rng.sample(list(quality.index), max(17, 17 * len(crowd) // raters_per_item))
    rows = []
    for number, habit in enumerate(habits):
        own = [items[(17 * number + offset) % len(items)] for offset in range(17)]
        rows += simulated_work(quality.loc[own], f"r{number}", habit, rng)
    return pd.DataFrame(rows)


def verdicts_of(rows: pd.DataFrame) -> dict[str, Verdict]:
    return judge_raters(Observations(Study(observation_frame(rows), DESIGN)))


def stopped_at(rows: pd.DataFrame) -> dict[str, int]:
    """After how many tasks automatic stopping ends each rater's work, if it does."""
    stops: dict[str, int] = {}
    for tasks in range(1, TASKS + 1):
        if planned_interim_checks(tasks) > planned_interim_checks(tasks - 1):
            done = rows[rows["place"] < rows["rater"].map(stops).fillna(tasks)]
            verdicts = verdicts_of(done.assign(excluded=done["rater"].isin(stops)))
            for rater, verdict in verdicts.items():
                if verdict.card["enough_to_stop"]:
                    stops.setdefault(rater, tasks)
    return stops


def system_order(rows: pd.DataFrame) -> list[str]:
    real = rows[rows["kind"] == Kind.REAL]
    ranking = rank_scores(real["value"], real["system"], real["item"], real["rater"])
    return [system.name for system in ranking.systems]


@dataclass
class Outcome:
    raters: pd.DataFrame
    """For each simulated rater: `habit`, `failed`, `stopped` (tasks done), `control_share`."""
    same_ranking: float
    """The share of studies whose ranking, without those who failed, is the honest raters' own."""
    same_ranking_unchecked: float


def simulate(data: Path, seeds: int, *, looks: bool = True, **design) -> Outcome:
    quality, raters, same = true_quality(data), [], Counter()
    for seed in range(seeds):
        rows = simulated_study(quality, seed, **design)
        failed = {rater for rater, verdict in verdicts_of(rows).items() if verdict.passed is False}
        each = rows.groupby("rater").agg(
            habit=("habit", "first"),
            control_share=("kind", lambda kind: (kind != Kind.REAL).mean()),
        )
        stops = stopped_at(rows) if looks else {}
        raters.append(each.assign(failed=each.index.isin(failed), stopped=each.index.map(stops)))
        honest = system_order(rows[~rows["habit"].isin(CARELESS)])
        same["checked"] += system_order(rows[~rows["rater"].isin(failed)]) == honest
        same["unchecked"] += system_order(rows) == honest
    return Outcome(pd.concat(raters), same["checked"] / seeds, same["unchecked"] / seeds)


def real_crowd(data: Path, seed: int | None = None) -> pd.DataFrame:
    """Each WMT22 rater's first 100 judgments, or with a seed a random 100."""
    rows = pd.read_csv(data / "judgments/da_wmt22_uk-en/ratings.csv.gz")
    if seed is not None:
        rows = rows.sample(frac=1, random_state=seed)
    rows = rows.groupby("WorkerId").head(TASKS)
    kinds = {
        "SYSTEM": Kind.REAL,
        "REPEAT": Kind.REPEAT,
        "BAD_REF": Kind.BAD_REFERENCE,
        "REF": Kind.REFERENCE,
    }
    return pd.DataFrame(
        {"item": rows["sid"], "system": rows["sys_id"], "rater": rows["WorkerId"]}
        | {"criterion": "score", "value": rows["score"], "kind": rows["type"].map(kinds)}
        | {"task": rows.index, "place": rows.groupby("WorkerId").cumcount()}
    )


def _print_simulation(title: str, outcome: Outcome) -> None:
    raters = outcome.raters.assign(stopped=lambda rows: rows["stopped"].astype(float))
    print(f"\n{title}")
    for habit, own in raters.groupby("habit"):
        stopped = own["stopped"].notna()
        print(
            f"  {habit:15} n {len(own):5}  failed {own['failed'].mean():6.1%}  stopped early "
            f"{stopped.mean():6.1%}  either {(own['failed'] | stopped).mean():6.1%}"
            + (f"  median stop at {own['stopped'].median():.0f}" if stopped.any() else "")
        )
    shares = raters["control_share"]
    print(f"  controls: mean {shares.mean():.1%} of a rater's tasks, at most {shares.max():.1%}")
    print(
        f"  ranking equals the honest raters': {outcome.same_ranking:.1%} of studies "
        f"({outcome.same_ranking_unchecked:.1%} with nobody excluded)"
    )


def _print_real(title: str, rows: pd.DataFrame) -> None:
    verdicts = verdicts_of(rows)
    passed = Counter(verdict.passed for verdict in verdicts.values())
    tests = [verdict.card["control_test"].get("significant") for verdict in verdicts.values()]
    stops = stopped_at(rows)
    either = set(stops) | {rater for rater, verdict in verdicts.items() if verdict.passed is False}
    print(
        f"  {title}: {len(verdicts)} raters, passed {passed[True]}, open {passed[None]}, failed "
        f"{passed[False]} ({passed[False] / len(verdicts):.1%}), stopped {len(stops)}, either "
        f"{len(either)}; the t-test alone fails {1 - np.mean([bool(test) for test in tests]):.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=200)
    arguments = parser.parse_args()
    data, seeds = arguments.data, arguments.seeds
    print("WMT22 uk-en, 100 judgments a rater")
    _print_real("the first", real_crowd(data))
    _print_real("at random", real_crowd(data, seed=1))
    _print_simulation("20 raters, 6 careless, 3 to an item", simulate(data, seeds))
    _print_simulation("The same, 1 to an item", simulate(data, seeds, raters_per_item=1))
    few = ("honest", "harsh", "clicker")
    _print_simulation("3 raters, 1 careless, 3 to an item", simulate(data, seeds, crowd=few))


if __name__ == "__main__":
    main()
