"""Small seeded runs of `benchmarks.calibration`. The limits allow for their simulation error."""

from dataclasses import replace
from functools import partial

import pytest

from benchmarks import calibration
from benchmarks.calibration import GAP, covers, rank, rates
from benchmarks.simulated_scores import BALANCED, WORLDS, simulate, true_difference


@pytest.mark.parametrize("name", WORLDS)
def test_intervals_are_as_wide_as_the_errors(name):
    world = WORLDS[name]
    truth = true_difference(world, GAP)

    def trial(rng):
        ranking = rank(simulate(world, GAP, rng))
        (pair,) = ranking.comparisons
        error = pair.difference * (1 if pair.a == 0 else -1) - truth
        return {"covers": covers(ranking, truth), "t squared": (error / pair.standard_error) ** 2}

    found = rates(trial, 50)
    assert found["covers"] >= 0.86
    assert 0.5 < found["t squared"] < 1.7


def test_it_keeps_the_power_of_a_paired_t_test():
    found = rates(partial(calibration.design_trial, replace(BALANCED, rater_system_sd=0)), 50)
    assert found["power"] >= found["power of paired t"] - 0.1 > 0.4


def test_six_equal_systems_are_seldom_split():
    assert rates(calibration.six_systems_trial, 30)["splits"] <= 0.14


def test_real_scores_split_by_rater_fool_the_rank_sum_test_only(data):
    found = rates(partial(calibration.real_trial, calibration.real_scores(data)), 30)
    assert found["splits"] <= 0.14
    assert found["rank-sum on raw"] > 0.5


def test_a_harsher_second_crowd_is_not_read_as_a_worse_system():
    found = rates(partial(calibration.follow_up_trial, 0.2), 50)
    assert found["splits"] <= 0.12
    assert found["splits"] < found["without rounds"]


def test_bradley_terry_allows_for_raters_tastes():
    world = replace(BALANCED, rater_system_sd=8)
    assert 0.88 <= rates(partial(calibration.pairs_trial, world), 80)["covers"] < 1


def test_agreement_intervals_cover_the_truth():
    found = rates(partial(calibration.agreement_trial, 60, 0.7), 80)
    assert all(0.88 <= rate < 1 for rate in found.values()), found
