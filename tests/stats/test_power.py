import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.power import TTestPower

from evalhub.stats.power import StudySize, Variances, detectable_difference, power


@pytest.mark.parametrize("items", [10, 34, 200])
def test_without_tastes_it_is_the_power_of_a_paired_t_test(items):
    ours = power(1, Variances(output=1, rater_system=0, residual=1), StudySize(items, 6, 1))
    assert ours == pytest.approx(TTestPower().power(0.5, items, 0.05), abs=0.001)


@given(st.floats(0, 9), st.integers(10, 5000), st.integers(3, 99), st.integers(2, 12))
def test_the_detectable_difference_has_the_wanted_power(taste, items, raters, systems):
    variances, size = Variances(4, taste, 9), StudySize(items, raters, 3, systems)
    assert power(detectable_difference(variances, size, 0.8), variances, size) == pytest.approx(0.8)


def test_items_cannot_make_up_for_raters_or_documents():
    tastes, topics = Variances(1, 1, 1), Variances(1, 0, 1, document_system=1)
    assert (
        power(1, tastes, StudySize(100_000, 4, 1))
        < 0.3
        < 0.9
        < power(1, tastes, StudySize(200, 50, 1))
    )
    assert power(1, topics, StudySize(1000, 50, 1, items_per_document=200)) < 0.3
