import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate
from scipy import stats as scipy_stats

from evalhub import stats
from tests.report.studies import judgments


def ranking_of(rows):
    return stats.rank_scores(rows["value"], rows["system"], rows["item"], rows["rater"])


def test_p_is_the_inverse_of_the_likelihood_ratio_averaged_over_effects():
    normal = scipy_stats.norm.pdf
    mixed = integrate.quad(lambda effect: normal(3.5, effect, 1) * normal(effect, 0, 4), -40, 40)[0]
    assert stats.always_valid_p(3.5, 1, 1e9, 4) == pytest.approx(normal(3.5) / mixed, rel=1e-5)


@given(st.floats(0.01, 20), st.floats(1, 500), st.floats(0.1, 20), st.floats(0.001, 0.2))
def test_the_interval_ends_where_p_equals_alpha_and_is_wider_than_t(error, df, scale, alpha):
    margin = stats.always_valid_margin(error, df, scale, alpha)
    assert stats.always_valid_p(margin, error, df, scale) == pytest.approx(alpha, rel=1e-4)
    assert margin > scipy_stats.t.isf(alpha / 2, df) * error


def test_fifty_looks_keep_the_error_rate_that_they_ruin_for_a_t_test():
    draws, sizes = np.random.default_rng(1).normal(size=(2000, 1000)), np.arange(20, 1001, 20)
    t = np.array([np.abs(scipy_stats.ttest_1samp(draws[:, :n], 0, axis=1)[0]) for n in sizes]).T
    bounds = [stats.always_valid_margin(n**-0.5, n - 1, 0.5) * n**0.5 for n in sizes]
    assert 0.01 < (t > bounds).any(axis=1).mean() <= 0.05
    assert (t > scipy_stats.t.isf(0.025, sizes - 1)).any(axis=1).mean() > 0.28


def test_a_ranking_keeps_its_estimates_and_loses_its_borderline_differences():
    plain = ranking_of(judgments(gaps=(25, 4, 0), items=30))
    valid = stats.always_valid(plain, raters=8, bounds=(0, plain.systems[0].score + 1))
    assert plain.clusters == (("A",), ("B",), ("C",))
    assert valid.clusters == (("A",), ("B", "C"))
    assert [s.rank_range for s in valid.systems] == [(1, 1), (2, 3), (2, 3)]
    assert [s.score for s in valid.systems] == [s.score for s in plain.systems]
    assert valid.systems[0].high == plain.systems[0].score + 1
    assert all(v.low < p.low for v, p in zip(valid.systems, plain.systems, strict=True))


def test_an_earlier_look_counts_unless_the_systems_have_changed_places():
    clear, faint = ranking_of(judgments(gaps=(15, 0))), ranking_of(judgments(gaps=(2, 0)))
    assert not stats.always_valid(faint, 8).comparisons[0].significant
    kept = stats.always_valid(faint, 8, earlier=clear).comparisons[0]
    assert kept.significant
    assert 0 < kept.low <= kept.difference <= kept.high
    reversed_ = ranking_of(judgments(gaps=(0, 3)))
    assert not stats.always_valid(reversed_, 8, earlier=clear).comparisons[0].significant
