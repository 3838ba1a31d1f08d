"""MACE and Dawid-Skene beside crowd-kit on the RTE labels, at 100 iterations.

Install `crowd-kit` first, then run `OPENBLAS_NUM_THREADS=1 python -m benchmarks.rater_models`.
Times are CPU time from a data frame of labels to the answers, averaged over at least a second.
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from crowdkit.aggregation import MACE, DawidSkene

from benchmarks.calibration import DATA
from benchmarks.crowd_sets import read_crowd_set
from evalhub.stats import dawid_skene, mace

ITERATIONS = 100


def measure(fit: Callable[[], pd.Series], truth: pd.Series) -> tuple[float, float]:
    start, runs = time.process_time(), 0
    while (seconds := time.process_time() - start) < 1:
        answers, runs = fit(), runs + 1
    return seconds / runs, (answers.sort_index() == truth).mean()


def main() -> None:
    labels, truth = read_crowd_set(DATA / "judgments" / "crowd_rte")
    frame = pd.DataFrame(dict(zip(("task", "worker", "label"), labels, strict=True)))

    def ours(model: Callable) -> pd.Series:
        gold = model(*labels, iterations=ITERATIONS)
        return pd.Series(gold.values, gold.items)

    fits = {
        "Dawid-Skene": (
            lambda: ours(dawid_skene),
            # Without the tolerance crowd-kit stops early, and the iterations would not be equal.
            lambda: DawidSkene(n_iter=ITERATIONS, tol=-np.inf).fit_predict(frame),
        ),
        "MACE, ten starts": (
            lambda: ours(mace),
            lambda: MACE(n_iter=ITERATIONS).fit_predict(frame),
        ),
    }
    for name, both in fits.items():
        (our_time, our_accuracy), (their_time, their_accuracy) = (measure(f, truth) for f in both)
        print(
            f"{name}: ours {our_time * 1000:.1f} ms, accuracy {our_accuracy:.4f}; "
            f"crowd-kit {their_time * 1000:.0f} ms, accuracy {their_accuracy:.4f}; "
            f"{their_time / our_time:.0f} times as fast"
        )


if __name__ == "__main__":
    main()
