import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel
from statsmodels.stats.multitest import multipletests

from benchmarks.calibration import rank
from benchmarks.simulated_scores import BALANCED, WORLDS, World, simulate
from benchmarks.validation import mixed_model
from evalhub import stats
from evalhub.stats import covariance


def study(world=BALANCED, gap=5, seed=0):
    return simulate(world, gap, np.random.default_rng(seed))


def table(*rows):
    return pd.DataFrame(rows, columns=["value", "system", "item", "rater"])


def test_the_fit_equals_statsmodels_on_incomplete_data():
    world = World(systems=3, items=14, raters=6, rater_system_sd=8, noise_sd=6)
    rows = study(world).sample(frac=0.85, random_state=0).assign(everyone=1)
    terms = {
        "item": "0 + C(item)",
        "output": "0 + C(output)",
        "rater": "0 + C(rater)",
        "rater_system": "0 + C(rater):C(system)",
    }
    model = smf.mixedlm("value ~ 0 + C(system)", rows, groups="everyone", vc_formula=terms)
    with warnings.catch_warnings(action="ignore"):
        theirs = model.fit(reml=True, method="powell")
    ours = rank(rows)
    expected = dict(zip(model.exog_vc.names, theirs.vcomp, strict=True), residual=theirs.scale)
    assert ours.variances == pytest.approx(expected, rel=0.005)
    assert {s.name: s.score for s in ours.systems} == pytest.approx(
        dict(enumerate(theirs.fe_params)), abs=0.005
    )


def test_the_fit_equals_lmertest():
    assert [row for row in mixed_model.rows(None) if not row.agrees] == []


def test_with_one_rater_it_is_the_paired_t_test():
    rows = study().groupby("output").first().assign(rater="me")
    expected = ttest_rel(*(side["value"].to_numpy() for _, side in rows.groupby("system")))
    ranking = rank(rows)
    (pair,) = ranking.comparisons
    assert (pair.p, pair.df) == pytest.approx((expected.pvalue, 59), rel=0.005)
    assert (pair.low, pair.high) == pytest.approx(expected.confidence_interval(), abs=0.005)
    assert "one rater" in ranking.warnings[0]


def test_the_solver_for_large_studies_agrees_with_the_exact_one(monkeypatch):
    world = replace(WORLDS["documents"], systems=4, items=300, raters=60, rater_system_sd=4)
    rows = study(world)
    exact = rank(rows)
    monkeypatch.setattr(covariance, "LARGEST_INVERTED_CORE", 0)
    probed = rank(rows)
    assert probed != exact
    for ours, theirs in zip(probed.comparisons, exact.comparisons, strict=True):
        assert ours.difference == pytest.approx(theirs.difference, abs=0.02)
        assert ours.standard_error == pytest.approx(theirs.standard_error, rel=0.03)
    renamed = rows.sample(frac=1, random_state=1).assign(rater=lambda rows: -rows["rater"])
    assert rank(renamed) == probed


@pytest.mark.parametrize("name", WORLDS)
def test_row_order_and_rater_names_change_nothing(name):
    rows = study(WORLDS[name])
    renamed = rows.sample(frac=1, random_state=1).assign(rater=lambda rows: -rows["rater"])
    assert rank(renamed) == rank(rows)


def test_clusters_ranks_and_direction():
    rows = study(World(systems=4), gap=30)
    rows.loc[rows["system"] == 3, "value"] -= 30
    ranking = rank(rows)
    assert [s.cluster for s in ranking.systems] == [1, 2, 2, 3]
    assert [s.rank_range for s in ranking.systems] == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert [pair.p_adjusted for pair in ranking.comparisons] == pytest.approx(
        multipletests([pair.p for pair in ranking.comparisons], method="holm")[1]
    )
    flipped = rank(rows, higher_is_better=False)
    assert [s.name for s in flipped.systems] == [s.name for s in reversed(ranking.systems)]
    assert flipped.comparisons[0].difference < 0


def test_a_shared_output_counts_as_a_tie_and_no_more():
    rows = study(replace(BALANCED, items=400, shared_outputs=0.7, rater_system_sd=0), gap=10)
    means = rows.pivot_table("value", "item", "system")
    expected = ttest_rel(means[0], means[1])
    (pair,) = rank(rows).comparisons
    assert pair.difference == pytest.approx((means[0] - means[1]).mean(), abs=0.02)
    assert pair.difference / pair.standard_error == pytest.approx(expected.statistic, rel=0.08)


def test_a_copy_of_a_system_ties_with_it_and_adds_no_certainty():
    rows = study()
    (alone,) = rank(rows).comparisons
    copied = rank(pd.concat([rows, rows[rows["system"] == 0].assign(system=2)]))
    pairs = {(pair.a, pair.b): pair for pair in copied.comparisons}
    assert pairs[0, 2].p == 1
    assert pairs[0, 1].standard_error == pytest.approx(alone.standard_error, rel=0.01)


def test_a_harsher_round_is_not_a_worse_system():
    rows = study(World(items=200, rater_sd=2), gap=0)
    rows = rows.assign(round=np.where((rows["system"] == 1) | (rows["item"] < 60), "new", "old"))
    new = rows["round"] == "new"
    rows = rows.assign(value=rows["value"] - 30 * new, rater=rows["rater"] + 100 * new)
    (pair,) = rank(rows).comparisons
    assert abs(pair.difference) < 4
    assert not pair.significant
    unlinked = rank(rows[(rows["system"] == 1) == new])
    assert unlinked.comparisons[0].p is None
    assert any("different rounds" in warning for warning in unlinked.warnings)


def test_systems_that_share_no_raters_get_a_warning_and_a_wide_interval():
    rows = study()
    apart = rank(rows[rows["rater"] % 2 == rows["system"]])
    assert "share no raters (" in apart.warnings[0]
    assert apart.comparisons[0].standard_error > 2 * rank(rows).comparisons[0].standard_error


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rows: rows.assign(value=3), "Every score is the same"),
        (lambda rows: rows.assign(rater=rows["system"]), "one rater of its own"),
        (lambda rows: rows.assign(document=rows["system"]), "one document of its own"),
        (lambda rows: rows[rows["item"] == 0], "at least two items"),
        (lambda rows: rows.groupby("system").head(1), "too few judgments"),
    ],
)
def test_a_design_that_supports_no_comparison_claims_nothing(change, reason):
    ranking = rank(change(study(gap=50)))
    (pair,) = ranking.comparisons
    assert (pair.p, pair.low, pair.significant) == (None, None, False)
    assert reason in pair.reason
    assert pair.reason in ranking.warnings
    assert len(ranking.clusters) == 1


def test_unanimous_answers_convince_only_when_there_are_enough():
    def unanimous(items):
        rows = [(value, value, item, "me") for value in (0, 1) for item in range(items)]
        return rank(table(*rows), bounds=(0, 1))

    assert not unanimous(2).comparisons[0].significant
    assert unanimous(20).comparisons[0].significant
    assert unanimous(20).systems[0].low < unanimous(20).systems[0].high == 1


def test_raters_who_differ_only_in_harshness_leave_the_items_degrees_of_freedom():
    (pair,) = rank(study(World(rater_system_sd=0, noise_sd=0))).comparisons
    assert pair.df == pytest.approx(59, abs=0.5)


def test_one_system_and_no_rows():
    rows = study()
    (only,) = rank(rows[rows["system"] == 0], stability=True).systems
    assert only.low < only.score < only.high
    assert rank(rows[:0]).systems == ()


@given(
    st.lists(
        st.tuples(*(st.integers(0, top) for top in (2, 2, 3, 2, 1, 1, 1))), min_size=1, max_size=25
    )
)
def test_any_small_study_gives_finite_figures_or_a_reason(rows):
    names = ["value", "system", "item", "rater", "output", "document", "round"]
    ranking = rank(pd.DataFrame(rows, columns=names), stability=True)
    for system in ranking.systems:
        assert np.isfinite(system.score)
        assert system.reason or system.low < system.score < system.high
    for pair in ranking.comparisons:
        assert pair.reason or 0 <= pair.p <= pair.p_adjusted <= 1


def test_stability_names_the_rater_whom_the_verdict_hangs_on():
    rows = study(World(raters=4, rater_system_sd=0), gap=12)
    rows.loc[(rows["rater"] == 2) & (rows["system"] == 0), "value"] -= 40
    ranking = rank(rows, stability=True)
    assert len(ranking.clusters) == 1
    assert ranking.stability.refitted == 4
    assert ranking.stability.changes == (stats.RaterChange(2, ((0,), (1,)), 0, True),)
    assert rank(study(gap=30), stability=True).stability.changes == ()


def test_without_refits_stability_finds_nearly_the_same_raters(monkeypatch):
    def changed(seed):
        rows = study(World(raters=15), gap=4.5, seed=seed)
        return {(seed, change.rater) for change in rank(rows, stability=True).stability.changes}

    exact = set().union(*map(changed, range(6)))
    monkeypatch.setattr("evalhub.stats.mixed._MOST_REFITS", 0)
    approximate = set().union(*map(changed, range(6)))
    assert len(exact & approximate) >= 0.6 * len(exact | approximate) > 0


def test_a_round_that_saw_only_a_systems_later_outputs_is_not_taken_for_harsh():
    rows = study(World(systems=2, items=30, raters=6), gap=0)
    is_late = (rows["system"] == rows["system"].max()) & (rows["item"] % 3 == 0)
    rows = rows.assign(value=rows["value"] - 60 * is_late, rater=rows["rater"] + 6 * is_late)
    columns = (rows[name] for name in ("value", "system", "item", "rater"))
    (pair,) = stats.rank_scores(*columns, rounds=is_late, cohorts=is_late).comparisons
    assert pair.difference == pytest.approx(np.ptp(rows.groupby("system")["value"].mean()), abs=2)
    assert pair.significant


def test_a_differences_interval_stays_within_the_scales_length():
    rows = study(World(items=20, raters=3), gap=0).query("rater < 2")
    rows["value"] += 30 * (rows["rater"] == rows["system"])
    (free,), (bounded,) = rank(rows).comparisons, rank(rows, bounds=(0, 100)).comparisons
    assert free.low < -100 < 100 < free.high
    assert (bounded.low, bounded.high, bounded.p) == (-100, 100, free.p)
