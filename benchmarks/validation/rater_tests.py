"""The published tests of raters."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.validation import Row, expected
from evalhub.stats.rater_tests import paired_control_test, rank_sum_control_test

POSITIVE_CRITERIA = ["interesting", "fun", "consistent", "fluent", "topic"]


def rows(data: Path) -> Iterator[Row]:
    folder = data / "judgments/da_wmt22_qc"
    pairs = pd.read_csv(folder / "control_pairs.csv.gz")
    official = pd.read_csv(folder / "official_trk_stats.tsv", sep="\t", header=None, index_col=0)
    tests = paired_control_test(pairs["WorkerId"], pairs["system_score"], pairs["bad_ref_score"])
    matched = sum(
        bool(np.isclose(test.p, float(official.loc[rater, 1]), rtol=1e-5, atol=0))
        for rater, test in tests.items()
    )
    wanted = expected(folder)["p_values_reproduced_to_1e_5_relative"]
    yield Row(folder.name, "official p-values matched, of 428", "WMT22", wanted, matched, digits=0)

    folder = data / "judgments/da_dialogue_run1"
    scores = pd.read_csv(folder / "ratings.csv").melt(["worker", "model"], POSITIVE_CRITERIA)
    tests = rank_sum_control_test(scores["worker"], scores["value"], scores["model"] == "qc")
    official = pd.read_csv(folder / "official_rater_verdicts.csv", index_col=0)["passed"]
    passed = sum(bool(test.significant) for test in tests.values())
    same = sum(test.significant == official[rater] for rater, test in tests.items())
    source, wanted = "Ji et al. 2022", expected(folder)
    yield Row(folder.name, "raters who pass", source, wanted["raters_passed"], passed, digits=0)
    yield Row(folder.name, "official verdicts matched", source, wanted["raters"], same, digits=0)
