import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from evalhub import stats
from evalhub.errors import InputError


def comparisons(n=600, seed=0):
    rng = np.random.default_rng(seed)
    first = rng.integers(3, size=n)
    second = (first + rng.integers(1, 3, size=n)) % 3
    outcome = 1.0 * (rng.logistic(size=n) < 0.8 * (first - second))
    columns = {"item": rng.integers(100, size=n), "rater": rng.integers(8, size=n)}
    return pd.DataFrame({"first": first, "second": second, "outcome": outcome} | columns)


def rank(rows, **options):
    pairs = rows["first"], rows["second"], rows["outcome"]
    return stats.bradley_terry(*pairs, items=rows["item"], raters=rows["rater"], **options)


def test_rankings_expand_to_every_pair_of_a_task():
    first, second, outcomes = stats.expand_rankings("xyxxyz", [2, 1, 1, 2, 3, 1])
    assert sorted(zip(first, second, outcomes, strict=True)) == [
        (0, 2, 0),
        (0, 3, 0.5),
        (1, 4, 1),
        (2, 3, 1),
    ]


def test_head_to_head_counts_both_orders():
    pairs = "ABBAC", "BAABA", [1, 0, 1, 0.5, 0.5]
    assert stats.head_to_head(*pairs) == [
        stats.HeadToHead("A", "B", 2, 1, 1),
        stats.HeadToHead("A", "C", 0, 1, 0),
    ]
    assert stats.expected_wins(*pairs) == pytest.approx({"A": 2 / 3, "B": 1 / 3, "C": None})


def test_bradley_terry_equals_logistic_regression_on_independent_comparisons():
    rows = comparisons()
    design = (np.eye(3)[rows["first"]] - np.eye(3)[rows["second"]])[:, 1:]
    theirs = sm.Logit(rows["outcome"].to_numpy(), design).fit(disp=False)
    ours = stats.bradley_terry(rows["first"], rows["second"], rows["outcome"]).comparisons
    against_first = sorted((pair for pair in ours if pair.b == 0), key=lambda pair: pair.a)
    assert [pair.difference for pair in against_first] == pytest.approx(theirs.params)
    assert [pair.standard_error for pair in against_first] == pytest.approx(theirs.bse, rel=0.03)


@pytest.mark.parametrize("copied", ["item", "rater"])
def test_copies_of_the_same_opinions_add_no_certainty(copied):
    rows = comparisons().assign(**{copied: np.arange(600)})
    other = "rater" if copied == "item" else "item"
    rows = rows.assign(**{other: np.arange(600)})
    copies = pd.concat([rows.assign(**{other: rows[other] + 600 * k}) for k in range(4)])
    once, repeated = (rank(each).comparisons[0].standard_error for each in (rows, copies))
    assert repeated == pytest.approx(once, rel=0.05)


def test_order_and_rater_names_change_nothing():
    rows = comparisons()
    renamed = rows.sample(frac=1, random_state=0).assign(rater=lambda rows: -rows["rater"])
    for ours, theirs in zip(rank(rows).comparisons, rank(renamed).comparisons, strict=True):
        assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), rel=1e-9)
    skills = [
        stats.trueskill(each["first"], each["second"], each["outcome"], runs=20, max_matches=100)
        for each in (rows, renamed)
    ]
    assert skills[0] == skills[1]


def test_a_clean_sweep_stays_finite_and_convinces_only_when_long():
    short, long = (stats.bradley_terry("A" * n, "B" * n, [1] * n) for n in (3, 30))
    assert "won or lost every" in short.warnings[0]
    assert (short.clusters, long.clusters) == ((("A", "B"),), (("A",), ("B",)))


def test_systems_that_never_met_are_not_compared():
    ranking = stats.bradley_terry("AC" * 40, "BD" * 40, [1] * 70 + [0] * 10)
    untested = {pair.a + pair.b for pair in ranking.comparisons if pair.p is None}
    assert untested == {"AC", "AD", "CB", "BD"}
    assert len(ranking.clusters) == 1


def test_stability_names_the_rater_who_blocks_the_verdict():
    rows = comparisons(1500).query("first + second == 2")
    rows = rows.assign(rater=rows["rater"] % 4)
    rows.loc[rows["rater"] == 1, "outcome"] = 1.0 * (rows["first"] == 0)
    (change,) = rank(rows, stability=True).stability.changes
    assert (change.rater, change.clusters) == (1, ((2,), (0,)))


@given(st.lists(st.tuples(*(st.integers(0, top) for top in (3, 3, 2, 3, 2))), max_size=20))
def test_any_small_study_gives_finite_figures_or_a_reason(rows):
    rows = pd.DataFrame(rows, columns=["first", "second", "outcome", "item", "rater"])
    rows["outcome"] /= 2
    pairs = rows["first"], rows["second"], rows["outcome"]
    for ranking in (rank(rows, stability=True), stats.trueskill(*pairs, runs=10)):
        for system in ranking.systems:
            assert np.isfinite(system.score)
            assert system.reason or system.low <= system.high
        for pair in ranking.comparisons:
            assert pair.reason or 0 <= pair.p <= pair.p_adjusted <= 1
    for within in (True, False):
        kappa = stats.ranking_kappa(rows["item"], rows["rater"], *pairs, within=within)
        assert kappa.reason or kappa.low <= kappa.value <= kappa.high


def test_against_one_baseline_the_raters_of_other_systems_leave_a_p_value_alone():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"first": 0, "second": np.repeat(range(1, 7), 60), "item": range(360)})
    rows["rater"] = rows["second"] * 3 + rng.integers(3, size=360)
    rows["outcome"] = 1.0 * (rng.random(360) < 0.35 + 0.25 * (rows["rater"] % 3))
    together = {frozenset([pair.a, pair.b]): pair.p for pair in rank(rows).comparisons}
    for system, own in rows.groupby("second"):
        assert together[frozenset([0, system])] == pytest.approx(rank(own).comparisons[0].p, 1e-4)


def test_a_long_ladder_on_which_each_system_always_beats_the_next_is_ranked():
    upper = np.repeat(range(24), 30)
    ranking = stats.bradley_terry(upper, upper + 1, np.ones(len(upper)))
    assert [system.name for system in ranking.systems] == list(range(25))
    assert all(pair.p < 0.001 for pair in ranking.comparisons if pair.b == pair.a + 1)


def test_the_ends_of_a_very_long_ladder_are_fitted_and_tested(monkeypatch):
    monkeypatch.setattr("evalhub.stats.strengths._MOST_SCORE_TESTS", 3)
    upper = np.repeat(range(130), 60)
    ranking = stats.bradley_terry(upper, upper + 1, np.ones(len(upper)))
    # With the added tie, each rung is 60.5 to 0.5.
    assert -np.diff([system.score for system in ranking.systems]) == pytest.approx(np.log(121))
    assert all(pair.p < 0.01 for pair in ranking.comparisons)


@pytest.mark.parametrize("votes", [(500, 4), (1000, 10), (2000, 20), (3000, 30)])
def test_two_systems_that_never_lost_to_the_baseline_are_level_with_a_finite_interval(votes):
    systems, found = np.repeat(["A", "B"], votes), []
    for outcome in (1, 0):
        ranking = stats.bradley_terry(systems, ["base"] * sum(votes), [outcome] * sum(votes))
        [pair] = (one for one in ranking.comparisons if "base" not in (one.a, one.b))
        assert pair.p > 0.3
        assert -20 < pair.low < 0 < pair.high < 20
        found.append((pair.p, pair.low, pair.high))
    assert found[0] == pytest.approx(found[1])


def test_other_outcomes_are_refused():
    with pytest.raises(InputError, match="An outcome must be"):
        stats.bradley_terry("A", "B", [-1])
