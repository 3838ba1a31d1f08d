import json
from unittest import mock

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from evalhub import stats
from evalhub.errors import InputError

matrices = st.lists(
    st.lists(st.sampled_from([np.nan, 1, 2, 3, 7]), min_size=4, max_size=4), min_size=3, max_size=12
).map(np.array)


def columns(matrix):
    items, raters = np.nonzero(~np.isnan(matrix))
    return items, raters, matrix[items, raters]


def noisy_labels(items=40, raters=3, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(1, 5, (items, 1))
    return np.where(rng.random((items, raters)) < 0.6, truth, rng.integers(1, 5, (items, raters)))


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
@given(matrix=matrices)
def test_alpha_equals_the_krippendorff_package_on_incomplete_data(level, matrix):
    items, _raters, values = columns(matrix)
    ours = stats.krippendorff_alpha(items, values, level)
    assume(ours.value is not None)
    assert ours.value == pytest.approx(krippendorff.alpha(matrix.T, level_of_measurement=level))
    assert ours.low is None or ours.low <= ours.value <= ours.high <= 1
    with mock.patch("evalhub.stats.agreement._MOST_CELLS", 0):
        assert stats.krippendorff_alpha(items, values, level).value == pytest.approx(ours.value)


def test_alpha_on_rankme(data):
    folder = data / "judgments" / "rankme"
    rows = pd.read_csv(folder / "stp1_likert.csv")
    for name, expected in json.loads((folder / "expected.json").read_text())["results"].items():
        for level, alpha in expected["alpha"].items():
            outputs = rows["mr_id"].astype(str) + rows["team"]
            ours = stats.krippendorff_alpha(outputs, rows[name.split(":")[1]], level)
            assert ours.value == pytest.approx(alpha, abs=1e-6)


@pytest.mark.parametrize(
    "coefficient",
    [
        stats.fleiss_kappa,
        stats.krippendorff_alpha,
        lambda items, values: stats.krippendorff_alpha(items, values, "interval"),
    ],
)
def test_intervals_equal_a_jackknife_done_the_long_way(coefficient):
    items, _raters, values = (column[4:] for column in columns(noisy_labels(25)))
    whole = coefficient(items, values)
    each = [coefficient(items[items != i], values[items != i]).value for i in set(items)]
    margin = 2.068658 * np.sqrt(23 * np.var(each)) / (1 - whole.value**2)
    assert whole.n == 24
    assert whole.high == pytest.approx(np.tanh(np.arctanh(whole.value) + margin))


def test_fleiss_equals_statsmodels():
    matrix = noisy_labels()
    items, _raters, labels = columns(matrix)
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(matrix)[0])
    assert stats.fleiss_kappa(items, labels).value == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_cohen_equals_scikit_learn_for_each_pair_and_on_average(weights):
    matrix = noisy_labels()
    expected = [
        cohen_kappa_score(matrix[:, a], matrix[:, b], weights=weights)
        for a, b in [(0, 1), (0, 2), (1, 2)]
    ]
    pairs = stats.rater_pair_kappas(*columns(matrix), weights=weights)
    assert pairs["value"].tolist() == pytest.approx(expected)
    mean = stats.cohen_kappa(*columns(matrix), weights=weights)
    assert mean.value == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("weights", [None, "linear"])
def test_cohens_standard_error_equals_statsmodels(weights):
    matrix = noisy_labels(2000, raters=2)
    expected = inter_rater.cohens_kappa(pd.crosstab(*matrix.T).to_numpy(), wt=weights)
    ours = stats.cohen_kappa(*columns(matrix), weights=weights)
    pair = stats.rater_pair_kappas(*columns(matrix), weights=weights).iloc[0]
    assert ours.high - ours.low == pytest.approx(2 * 1.96 * expected.std_kappa, rel=0.005)
    assert (pair["low"], pair["high"]) == pytest.approx((ours.low, ours.high))


def test_correlations_equal_pandas():
    rng = np.random.default_rng(1)
    matrix = rng.normal(size=(30, 1)) + rng.normal(1e6, 1, (30, 4))
    matrix[rng.random(matrix.shape) < 0.25] = np.nan
    frame = pd.DataFrame(matrix)
    pairs = stats.rater_pair_correlations(*columns(matrix))
    assert pairs["value"].tolist() == pytest.approx(frame.corr().values[np.triu_indices(4, 1)])
    assert stats.rater_correlations(*columns(matrix)) == pytest.approx(
        {r: frame[r].corr(frame.drop(columns=r).mean(axis=1)) for r in frame}
    )


def test_within_raters_compares_each_rater_with_themselves():
    items, raters, labels = "11112222", "aabbaabb", "xxyyyyxx"
    assert stats.fleiss_kappa(items, labels, within_raters=raters).value == 1
    assert stats.krippendorff_alpha(items, labels, within_raters=raters).value == 1
    assert stats.fleiss_kappa(items, labels).value < 0


def test_perfect_agreement_on_few_items_is_not_certain():
    few, many = (
        stats.fleiss_kappa(*columns(np.tile([[1, 1], [2, 2]], (n, 1)))[::2]) for n in (3, 90)
    )
    assert few.value == many.value == many.high == 1
    assert few.low < 0.2 < 0.9 < many.low < 1


@pytest.mark.parametrize(
    ("items", "values", "reason"),
    [([], [], "two raters"), ([1, 2], [1, 2], "two raters"), ([1, 1, 2, 2], [3] * 4, "the same")],
)
def test_undefined_agreement_is_none_with_the_reason(items, values, reason):
    raters = [0, 1, 0, 1][: len(items)]
    for estimate in (
        stats.krippendorff_alpha(items, values, "interval"),
        stats.fleiss_kappa(items, values),
        stats.cohen_kappa(items, raters, values),
    ):
        assert estimate.value is None
        assert reason in estimate.reason
    assert stats.rater_pair_kappas(items, raters, values).empty
    assert stats.rater_pair_correlations(items, raters, values).empty
    assert not any(stats.rater_correlations(items, raters, values).values())


def test_the_most_disputed_item_comes_first():
    table = stats.disagreement(
        ["calm"] * 3 + ["split"] * 3 + ["lone"], [4, 4, 5, 1, 3, 5, 2], "interval"
    )
    assert table["item"].tolist() == ["split", "calm"]
    assert table["disagreement"][0] == 2


def test_bands():
    bands = [stats.agreement_band(value) for value in (-0.1, 0.2, 0.4, 0.41, 0.8, 0.81)]
    assert bands == ["slight", "fair", "fair", "moderate", "substantial", "almost perfect"]


@pytest.mark.parametrize(
    ("items", "values", "problem"),
    [
        ([1, 1], [1], "lengths are 2, 1"),
        ([1, None], [1, 2], "missing"),
        ([1, 1], [1, np.nan], "missing"),
        ([1, 1], ["good", "bad"], "needs numbers"),
    ],
)
def test_bad_columns_are_refused(items, values, problem):
    with pytest.raises(InputError, match=problem):
        stats.krippendorff_alpha(items, values, "interval")
