import numpy as np
import pytest

from evalhub import stats

ITEMS, JUDGED = 600, 50


def fitted(rng, signal, favour=0.0):
    """Two systems, 5 apart. The metric sees `signal` of each output's quality."""
    quality = rng.normal(0, 10, (ITEMS, 2)) + rng.normal(0, 5, (ITEMS, 1))
    metric = signal * quality + rng.normal(0, 4, quality.shape) + [0, favour]
    items, systems = np.indices(quality.shape)
    raters = items[:JUDGED] % 7
    values = quality[:JUDGED] + [5, 0] + rng.normal(0, 4, (JUDGED, 2)) + 3 * raters
    columns = [column.ravel() for column in (systems[:JUDGED], items[:JUDGED], raters)]
    variate = stats.control_variate(
        values.ravel(),
        *columns,
        metric[:JUDGED].ravel(),
        all_systems=systems.ravel(),
        all_items=items.ravel(),
        all_metric=metric.ravel(),
    )
    return variate, values, columns


def differences(signal, favour):
    rng, found = np.random.default_rng(1), []
    for _ in range(300):
        variate, values, _columns = fitted(rng, signal, favour)
        adjusted = variate.residuals.reshape(-1, 2).mean(axis=0) + variate.means
        found.append([-np.diff(adjusted)[0], -np.diff(values.mean(axis=0))[0]])
    return np.array(found).T


@pytest.mark.parametrize(("signal", "most_variance"), [(1, 0.45), (0, 1.08)])
def test_a_metric_that_favours_one_system_biases_nothing(signal, most_variance):
    adjusted, plain = differences(signal, favour=50)
    assert abs(adjusted.mean() - 5) < 3 * adjusted.std() / np.sqrt(len(adjusted))
    assert adjusted.var() < most_variance * plain.var()


def test_the_stated_error_is_the_real_one():
    rng, errors = np.random.default_rng(2), []
    for _ in range(12):
        variate, _values, columns = fitted(rng, signal=1)
        ranking = variate.restore(stats.rank_scores(variate.residuals, *columns))
        errors.append(ranking.comparisons[0].standard_error)
    assert np.median(errors) == pytest.approx(differences(1, 0)[0].std(), rel=0.2)


def test_with_every_output_judged_it_claims_no_gain():
    rng = np.random.default_rng(3)
    items, systems = (codes.ravel() for codes in np.indices((200, 2)))
    metric = rng.normal(0, 10, 400)
    values, raters = metric + rng.normal(0, 3, 400), np.zeros(400)
    variate = stats.control_variate(
        values,
        systems,
        items,
        raters,
        metric,
        all_systems=systems,
        all_items=items,
        all_metric=metric,
    )
    plain = stats.rank_scores(values, systems, items, raters).comparisons[0]
    narrowed = variate.restore(stats.rank_scores(variate.residuals, systems, items, raters))
    assert narrowed.comparisons[0].difference == pytest.approx(plain.difference)
    assert narrowed.comparisons[0].standard_error == pytest.approx(plain.standard_error, rel=0.08)


def test_a_metric_that_never_varies_within_a_system_is_left_out():
    systems, items = np.arange(200) % 2, np.arange(200) // 2
    values, metric = np.random.default_rng(0).normal(size=200), 0.1 + 0.3 * systems
    variate = stats.control_variate(
        values,
        systems,
        items,
        items % 5,
        metric,
        all_systems=systems,
        all_items=items,
        all_metric=metric,
    )
    assert variate.slope == 0
