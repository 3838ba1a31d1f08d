"""A pilot's design must not change the noise that is planned for."""

import numpy as np
import pandas as pd
import pytest

from evalhub.formats.judgments import read_judgments
from evalhub.report.planning.pilot import assumptions_from

rng = np.random.default_rng


def variances(table):
    return assumptions_from(read_judgments(table)[""]).variances


def scores(*levels, names):
    """Outputs and single judgments each have a standard deviation of 1."""
    table = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    outputs = table.groupby([name for name in names if name != "rater"]).ngroup()
    quality = rng(1).normal(size=outputs.max() + 1)[outputs]
    return table.assign(score=quality + rng(2).normal(size=len(table)))


def test_a_pilot_whose_systems_share_no_items_keeps_the_variance_of_outputs():
    table = scores(range(150), ["A", "B"], ["x", "y", "z"], names=["item", "system", "rater"])
    found = variances(table.assign(item=table["item"].astype(str) + table["system"]))
    assert (found.output, found.residual) == pytest.approx((1, 1), rel=0.25)


def test_a_plan_counts_outputs_and_not_their_parts():
    names = ["item", "part", "system", "rater"]
    found = variances(scores(range(40), range(5), ["A", "B"], ["x", "y", "z"], names=names))
    assert (found.output, found.residual) == pytest.approx((0.2, 0.2), rel=0.35)
    assert found.document_system == 0


def test_comparisons_judged_once_keep_their_total_variance():
    table = pd.DataFrame({"model_a": "X", "model_b": "Y", "winner": ["model_a", "model_b"] * 100})
    found = variances(table)
    assert 2 * found.output + found.residual == pytest.approx(0.25, rel=0.02)
