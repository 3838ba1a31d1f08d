"""How often a comparison of rounds finds a change in agreement, where there is none and where
there is one.

    python -m benchmarks.rounds ../shared/data

The raters of a public study are split at random into two "rounds", so no verdict is due. Simulated
raters, each with a precision and a harshness of their own, then get less noisy in the second round.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, Study, observation_frame
from evalhub.report.rounds import compare_rounds
from evalhub.report.schema.rounds import Range

Rounds = tuple[pd.DataFrame, pd.DataFrame]
SCORE, LABEL = Criterion("answer", "interval"), Criterion("answer", "nominal")


def split(rows: pd.DataFrame, size: int, rng: np.random.Generator) -> Rounds:
    raters = rng.permutation(rows["rater"].unique())
    return rows[rows["rater"].isin(raters[:size])], rows[rows["rater"].isin(raters[size:][:size])]


def simulated(size: int, noise_after: float, rng: np.random.Generator, items: int = 100) -> Rounds:
    truth = rng.normal(size=items)

    def one(name: str, noise: float) -> pd.DataFrame:
        spread, harshness = rng.lognormal(0, 0.3, (size, 1)), rng.normal(0, 0.3, (size, 1))
        values = truth + noise * (harshness + spread * rng.normal(size=(size, items)))
        rater, item = np.indices(values.shape).reshape(2, -1)
        raters = [f"{name} {number}" for number in rater]
        return pd.DataFrame({"item": item, "rater": raters, "value": values.ravel()})

    return one("before", 1), one("after", noise_after)


def changes(rounds: Rounds, criterion: Criterion) -> tuple[Range, Range | None]:
    """Of agreement, and of the mean answer."""
    frames = (
        rows.astype({"item": str, "rater": str}).assign(criterion="answer") for rows in rounds
    )
    studies = (Study(observation_frame(rows), Design("", (criterion,))) for rows in frames)
    (found,) = compare_rounds(*studies)["criteria"]
    return (found["shared_agreement"] or found["agreement"])["difference"], found["shift"]


def is_clear(change: Range | None) -> bool:
    low, high = (change["low"], change["high"]) if change else (None, None)
    return low is not None and high is not None and (low > 0 or high < 0)


def cases(data: Path, runs: int) -> Iterator[tuple[str, Criterion, list[Rounds]]]:
    rng = np.random.default_rng(1)
    birds = pd.read_csv(data / "judgments/crowd_bluebirds/answer.csv", dtype=str)
    birds.columns = pd.Index(["item", "rater", "value"])
    for size in (3, 10):
        yield (
            f"Bluebirds, {size} raters each",
            LABEL,
            [split(birds, size, rng) for _ in range(runs)],
        )
    for noise, change in ((1, "no change"), (0.5, "noise halved")):
        for size in (3, 8):
            rounds = [simulated(size, noise, rng) for _ in range(runs)]
            yield f"Simulated, {change}, {size} raters each", SCORE, rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=40)
    arguments = parser.parse_args()
    print("| Rounds | Agreement rose or fell | The mean changed |\n|---|--:|--:|")
    for title, criterion, runs in cases(arguments.data, arguments.runs):
        found = np.mean([[*map(is_clear, changes(one, criterion))] for one in runs], axis=0)
        print(f"| {title} | {found[0]:.0%} | {f'{found[1]:.0%}' if criterion is SCORE else ''} |")


if __name__ == "__main__":
    main()
