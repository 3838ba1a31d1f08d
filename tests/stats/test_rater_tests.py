import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.validation import rater_tests
from evalhub.stats.rater_tests import paired_control_test, rank_sum_control_test

SCORES = st.integers(0, 100)


def test_the_published_results_are_reproduced(data):
    rows = list(rater_tests.rows(data))
    assert [row.ours for row in rows] == [row.expected for row in rows] == [427, 173, 248]


@given(
    st.lists(st.tuples(SCORES, SCORES), min_size=2).filter(lambda p: len({a - b for a, b in p}) > 1)
)
def test_the_paired_test_equals_scipys(pairs):
    originals, degraded = zip(*pairs, strict=True)
    test = paired_control_test(["r"] * len(pairs), originals, degraded)["r"]
    assert test.p == pytest.approx(stats.ttest_rel(degraded, originals, alternative="less").pvalue)


def test_too_little_or_no_variation_gives_a_reason_in_place_of_p():
    raters = ["one", "flat", "flat", "steady", "steady"]
    tests = paired_control_test(raters, [80, 50, 50, 80, 70], [20, 50, 50, 60, 50])
    assert (tests["one"].significant, tests["flat"].p) == (None, None)
    assert "two pairs" in tests["one"].reason
    assert "same score" in tests["flat"].reason
    assert (tests["steady"].drop, tests["steady"].significant) == (20, True)


def test_the_rank_sum_test_needs_both_sorts_of_score():
    tests = rank_sum_control_test(["only bad", "no bad"], [10, 90], [True, False])
    assert list(tests) == ["only bad"]
    assert tests["only bad"].p is None
