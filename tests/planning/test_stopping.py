from dataclasses import replace

import pytest

from benchmarks.planning.stopping import SCENARIOS, rates
from evalhub import stats
from evalhub.planning.stopping import decide, raters_heard
from tests.report.studies import judgments


def verdict(gaps, goal="best", items=60, negligible=None, rows=None, systems=None):
    rows = judgments(gaps=gaps, items=items) if rows is None else rows
    return decide(
        stats.rank_scores(rows["value"], rows["system"], rows["item"], rows["rater"]),
        goal,
        systems=systems or "ABCD"[: len(gaps)],
        raters=raters_heard(rows["rater"]),
        negligible=negligible,
    )


def test_the_best_can_be_settled_while_the_ranking_is_open():
    best, ranking = verdict((20, 0, 0)), verdict((20, 0, 0), "ranking")
    assert (best.state, best.leader, best.open_pairs) == ("settled", "A", ())
    assert (ranking.state, list(map(sorted, ranking.open_pairs))) == ("open", [["B", "C"]])


def test_too_close_takes_an_interval_within_the_negligible_difference():
    close = verdict((0, 0, -20), negligible=6)
    assert (close.state, list(map(sorted, close.close_pairs))) == ("too_close", [["A", "B"]])
    assert verdict((0, 0, -20), negligible=1).state == "open"


def test_no_verdict_rests_on_two_raters_or_leaves_a_system_unjudged():
    assert verdict((30, 0), rows=judgments(gaps=(30, 0), raters=2, each=2)).state == "too_early"
    assert verdict((30, 0), systems="ABC").state == "too_early"


def test_the_forecast_is_about_what_settles_it():
    def with_a_gap_of_two(items):
        rows = judgments(gaps=(0, 0), items=items, raters=items // 3, seed=4)
        rows["value"] += (rows["system"] == "A") * 2 - rows.groupby("system")["value"].transform(
            "mean"
        )
        return verdict((2, 0), rows=rows)

    items = 40 + with_a_gap_of_two(40).more_judgments / 6
    assert with_a_gap_of_two(round(items * 0.5)).state == "open"
    assert with_a_gap_of_two(round(items * 1.5)).state == "settled"


def test_raters_who_disagree_about_the_systems_call_for_more_raters():
    rows = judgments(gaps=(4, 0), items=120)
    rows["value"] += (rows["system"] == "A") * rows["rater"].map(
        {"r0": 9, "r1": -9, "r2": 8, "r3": -8}
    ).fillna(0)
    assert verdict((4, 0), rows=rows).needs_raters


@pytest.mark.parametrize("name", ["equal-2", "equal-pairwise"])
def test_equal_systems_seldom_get_a_winner_though_peeking_would_find_one(name):
    found = rates(replace(SCENARIOS[name], budget=200, qualities=(0, 0)), studies=60)
    assert found["declared"] <= 0.05 < found["peeking"]


def test_a_real_gap_is_found_the_right_way_round():
    found = rates(replace(SCENARIOS["small-gap"], qualities=(18, 0, 0)), studies=10)
    assert (found["declared"], found["wrong"]) == (1, 0)
