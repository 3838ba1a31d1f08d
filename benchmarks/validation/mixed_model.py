"""The mixed model beside R's lmerTest 3.2.1 (lme4 2.0.6), on a small simulated study.

The expected figures come from this fit of `simulated_scores.csv`:

    lmer(value ~ factor(system) + (1|item) + (1|item:system) + (1|rater) + (1|rater:system)
         + (1|document) + (1|document:system))
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.calibration import rank
from benchmarks.validation import Row


def rows(data: Path) -> Iterator[Row]:
    ranking = rank(pd.read_csv(Path(__file__).with_name("simulated_scores.csv")))
    pair = next(pair for pair in ranking.comparisons if (pair.a, pair.b) == (0, 2))
    figures = [
        ("difference", 5.36213, pair.difference, 0.001),
        ("standard error", 6.58251, pair.standard_error, 0.001),
        # lmerTest takes the variances' own errors from the observed information; we, the average.
        ("degrees of freedom", 17.260, pair.df, 0.5),
        ("p", 0.42640, pair.p, 0.001),
        ("rater × system variance", 50.722, ranking.variances["rater_system"], 0.01),
        ("document × system variance", 45.986, ranking.variances["document_system"], 0.01),
    ]
    for name, expected, ours, tolerance in figures:
        yield Row(
            "simulated scores", f"mixed model: {name}", "lmerTest", expected, ours, 3, tolerance
        )
