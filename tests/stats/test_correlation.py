from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from evalhub.stats.alternative_annotator import alternative_annotator_test
from evalhub.stats.correlation import correlate, williams_test
from evalhub.stats.metric_accuracy import (
    ItemPairs,
    human_ceiling,
    pairwise_accuracy,
    soft_pairwise_accuracy,
)

SCIPY = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


@pytest.fixture
def tied():
    rng = np.random.default_rng(1)
    human = rng.integers(4, size=150).astype(float)
    return (human + rng.normal(size=150)).round(1), human, rng.integers(40, size=150)


@pytest.mark.parametrize("name", SCIPY)
def test_coefficients_equal_scipy_pooled_and_within_items(tied, name):
    metric, human, items = tied
    found = correlate(metric, human, name, items)
    assert found.low < found.value == pytest.approx(SCIPY[name](metric, human)[0])
    groups = [(metric[items == item], human[items == item]) for item in set(items)]
    each = [SCIPY[name](x, y)[0] for x, y in groups if np.ptp(x) and np.ptp(y)]
    within, count = ItemPairs(*tied).correlation(name)
    assert (within.value, count) == (pytest.approx(np.mean(each)), len(each))


def test_without_clusters_the_interval_is_fishers(tied):
    found = correlate(*tied[:2])
    assert (found.low, found.high) == pytest.approx(stats.pearsonr(*tied[:2]).confidence_interval())
    assert correlate([1, 2], [1, 2]).value is None
    assert correlate([1, 1, 1], [1, 2, 3]).value is None


def test_intervals_hold_when_outputs_share_an_item():
    rng, items = np.random.default_rng(2), np.repeat(np.arange(30), 6)
    covered = []
    for _ in range(200):
        x, y = rng.normal(size=(2, 30))[:, items] + 0.5 * rng.normal(size=(2, 180))
        both = correlate(x, y, "pearson", items), correlate(x, y)
        covered.append([one.low < 0 < one.high for one in both])
    clustered, naive = np.mean(covered, axis=0)
    assert naive < 0.8 < 0.91 < clustered


def test_williams_is_undefined_without_a_contrast():
    assert williams_test(0.5, 0.5, 1.0, 50) is None
    assert williams_test(0.6, 0.5, 0.3, 3) is None
    assert williams_test(0.5, 0.5, 0.3, 50) == 0.5


def test_tie_calibration_equals_a_search_of_every_threshold(tied):
    metric, human, items = tied
    groups = [list(combinations(np.flatnonzero(items == item), 2)) for item in set(items)]

    def accuracy(epsilon):
        def right(a, b):
            gap = round(metric[a] - metric[b], 6)
            return np.sign(gap) * (abs(gap) > epsilon) == np.sign(human[a] - human[b])

        return np.mean([np.mean([right(*pair) for pair in pairs]) for pairs in groups if pairs])

    found, epsilon, _ties = ItemPairs(*tied).tie_calibrated_accuracy()
    assert found == pytest.approx(max(accuracy(step / 10) for step in range(30)))
    assert found == pytest.approx(accuracy(epsilon))


def test_soft_accuracy_follows_exact_permutation_tests():
    metric, human = np.random.default_rng(3).normal(size=(2, 10, 3))

    def p(side, a, b):
        return stats.permutation_test(
            [side[:, a] - side[:, b]], np.mean, permutation_type="samples", alternative="greater"
        ).pvalue

    gaps = [abs(p(metric, *pair) - p(human, *pair)) for pair in combinations(range(3), 2)]
    assert soft_pairwise_accuracy(metric, human) == pytest.approx(1 - np.mean(gaps), abs=0.03)
    assert pairwise_accuracy(np.array([1, 3, 2]), np.array([1, 2, 3])) == pytest.approx(2 / 3)


def test_the_gap_that_people_notice_and_the_ceiling_match_the_simulation():
    rng = np.random.default_rng(4)
    truth = rng.normal(size=20_000)
    ratings = truth[:, None] + rng.normal(size=(20_000, 2))
    items = np.arange(20_000) // 4
    gap = ItemPairs(truth, ratings.mean(axis=1), items).gap_noticed(0.8)
    assert gap == pytest.approx(stats.norm.ppf(0.8), abs=0.1)
    assert ItemPairs(rng.normal(size=20_000), truth, items).gap_noticed(0.8) is None
    ceiling = human_ceiling(np.repeat(np.arange(20_000), 2), ratings.ravel())
    assert (ceiling.split_half, ceiling.reachable) == pytest.approx((0.5, (2 / 3) ** 0.5), abs=0.02)


@pytest.mark.parametrize("nominal", [False, True])
def test_the_alternative_annotator_test_follows_its_definition(nominal):
    rng = np.random.default_rng(5)
    truth = rng.integers(5, size=200)
    human = np.clip(truth[:, None] + rng.integers(-1, 2, size=(200, 4)), 0, 4).astype(float)
    layout = np.repeat(np.arange(200), 4), np.tile(np.arange(4), 200), human.ravel()
    good, bad = (
        alternative_annotator_test(*layout, np.repeat(model, 4), nominal=nominal)
        for model in (truth, rng.integers(5, size=200))
    )
    assert (good.passed, bad.passed) == (True, False)

    def closeness(answers):
        gaps = answers[:, None] - human[:, 1:]
        return (gaps == 0).mean(axis=1) if nominal else -np.sqrt((gaps**2).mean(axis=1))

    model, rater = closeness(truth), closeness(human[:, 0])
    lead = (rater >= model).astype(int) - (model >= rater)
    assert good.raters[0].model_wins == np.mean(model >= rater)
    assert good.raters[0].p == pytest.approx(
        stats.ttest_1samp(lead, 0.1, alternative="less").pvalue
    )
    few = [column[:40] for column in layout]
    assert alternative_annotator_test(*few, few[2], nominal=nominal) is None
