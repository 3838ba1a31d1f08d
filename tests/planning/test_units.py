from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.planning.units import ScreenPlanner, seeded_number


def outputs(count):
    return {f"text {n}": [f"system {n}"] for n in range(count)}


@given(count=st.integers(2, 14), most=st.integers(1, 5))
def test_every_output_is_shown_on_full_screens(count, most):
    screens = ScreenPlanner(min(most, 2), most, seed=1).plan(outputs(count))
    assert {output for screen in screens for output in screen} == set(outputs(count))
    assert {len(set(screen)) for screen in screens} == {min(most, count)}


@pytest.mark.parametrize(("count", "most"), [(6, 5), (7, 5), (10, 5), (12, 4)])
def test_subsets_are_balanced_over_items(count, most):
    planner = ScreenPlanner(2, most, seed=1)
    screens = [screen for _ in range(120) for screen in planner.plan(outputs(count))]
    appearances = Counter(output for screen in screens for output in screen)
    meetings = Counter(pair for screen in screens for pair in combinations(sorted(screen), 2))
    assert max(appearances.values()) - min(appearances.values()) <= 1
    assert len(meetings) == count * (count - 1) // 2
    assert max(meetings.values()) <= 1.25 * min(meetings.values())


def test_a_new_system_adds_only_its_own_pairs():
    planner = ScreenPlanner(2, 2, seed=1)
    added = planner.plan(outputs(4), planner.plan(outputs(3)))
    assert added == [(f"text {n}", "text 3") for n in range(3)]


def test_one_distinct_output_cannot_be_compared():
    assert ScreenPlanner(2, 5, seed=1).plan({"same": ["A", "B"]}) == []


def test_the_serving_order_follows_the_seed():
    def order(seed):
        return sorted(range(50), key=lambda item: seeded_number(seed, str(item)))

    assert order(1) == order(1) != order(2) != list(range(50))
