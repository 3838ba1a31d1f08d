"""What makes large studies quick must give what the plain way gives."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize

from evalhub.stats import covariance, large_core, pair_tests, reml, stability
from evalhub.stats.codes import cross, indicator
from evalhub.stats.covariance import Layout
from evalhub.stats.few_raters import rater_freedom
from evalhub.stats.ranking import Errors, clusters_of, same_clusters


def test_raters_left_out_together_change_what_each_changes_alone(monkeypatch):
    monkeypatch.setattr(stability, "_MOST_CELLS_AT_ONCE", 500)
    changed = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        size, raters, rises = rng.integers(2, 9), 40, bool(seed % 2)
        names, scores = np.arange(size).astype(object), rng.exponential(4, size).cumsum()
        variance = rng.uniform(0.2, 1.2, (size, size))
        reasons = {(0, 1): "never met"} if seed % 7 == 0 else {}
        errors = Errors(variance + variance.T, np.full((size, size), 3.0 + seed), reasons)
        rng.shuffle(scores)
        shifts = rng.normal(size=(raters, size)) * np.geomspace(3, 0.001, raters)[:, None]
        shares = np.minimum(np.abs(shifts) / 5, 0.9)
        usual, expected = clusters_of(names, scores, errors, rises), []
        for rater, (shift, share) in enumerate(zip(shifts, shares, strict=True)):
            left = replace(errors, variance=errors.variance / (1 - np.add.outer(share, share) / 2))
            without = clusters_of(names, scores + shift, left, rises)
            if not same_clusters(usual, without):
                expected.append((rater, without))
        absences = stability.Absences(names, scores, errors, shifts, shares, rises)
        assert list(absences.changes(np.arange(raters), usual)) == expected
        changed += len(expected)
    assert 200 < changed < 1200


@pytest.mark.parametrize(
    ("limits", "coarse", "is_sparse"),
    [
        ({"_MOST_MEETINGS": 0}, 3, False),
        ({"_MOST_MEETINGS": 2}, 23, True),
        ({"_MOST_MEETINGS": 2, "_MOST_SPARSE_WORK": 0}, 23, False),
        ({}, 83, False),
    ],
)
def test_a_large_core_is_solved_however_it_is_split(monkeypatch, limits, coarse, is_sparse):
    rng = np.random.default_rng(1)
    items, seats, systems = np.indices((120, 2, 3)).reshape(3, -1)
    raters = rng.integers(20, size=(120, 2))[items, seats]
    crossed = {"rater": raters, "rater_system": cross(raters, systems)}
    layout = Layout(indicator(systems), items, cross(items, systems), crossed)
    ratios = {"item": 0.7, "output": 0.3, "rater": 2.0, "rater_system": 0.1}
    exact = layout.covariance(ratios)
    monkeypatch.setattr(covariance, "LARGEST_INVERTED_CORE", 0)
    monkeypatch.setattr(covariance, "_probes", np.eye)
    for name, value in limits.items():
        monkeypatch.setattr(large_core, name, value)
    iterated, columns = layout.covariance(ratios), rng.normal(size=(len(items), 3))
    assert (len(layout.split.coarse), layout.split.is_sparse) == (coarse, is_sparse)
    assert iterated.project(columns) == pytest.approx(exact.project(columns), abs=1e-6)
    assert iterated.products(columns) == pytest.approx(exact.products(columns), abs=1e-4)
    assert iterated.traces() == pytest.approx(exact.traces(), rel=1e-5)


@pytest.mark.parametrize("taste", [1e-9, 0.4])
def test_a_sparse_core_gives_what_its_inverse_gives(monkeypatch, taste):
    rng = np.random.default_rng(1)
    items, seats, systems = np.indices((60, 2, 2)).reshape(3, -1)
    raters = cross(rng.integers(50, size=(60, 2))[items, seats])
    crossed = {"rater": raters, "rater_system": cross(raters, systems)}
    layout = Layout(indicator(systems), items, cross(items, systems), crossed)
    ratios = {"item": 0.7, "output": 0.3, "rater": 2.0, "rater_system": taste}
    inverted, columns = layout.covariance(ratios), rng.normal(size=(len(items), 3))
    monkeypatch.setattr(covariance, "_SMALLEST_SPARSE_CORE", 0)
    monkeypatch.setattr(large_core, "_MOST_SPARSE_WORK", np.inf)
    factorised = layout.covariance(ratios)
    assert type(factorised) is not type(inverted)
    assert factorised.project(columns) == pytest.approx(inverted.project(columns))
    assert factorised.traces() == pytest.approx(inverted.traces(), rel=1e-5)


def test_no_other_cut_of_the_top_leads_gives_a_larger_z():
    rng = np.random.default_rng(1)
    for shift in np.linspace(0, 3, 60):
        leads, least = rng.normal(shift, 1, 12) ** 3, rng.exponential(30)
        leads *= np.sign(leads.sum())
        cut = np.minimum(leads, np.append(leads, np.linspace(0, leads.max(), 4000))[:, None])
        tried = cut.sum(axis=1) / np.sqrt(np.maximum((cut**2).sum(axis=1), least))
        found = pair_tests._best_trimmed_z(leads, np.ones(12), least)
        assert found == pytest.approx(tried.max(), rel=3e-3)


def test_bounded_steps_are_those_of_scipy():
    rng = np.random.default_rng(1)
    for size in rng.integers(1, 10, 200):
        matrix = rng.normal(size=(size, size)) * rng.choice([1, 3e-4], (size, 1))
        target = matrix @ rng.normal(size=size)
        ours = reml._least_squares_from_zero(matrix, target)
        assert ours == pytest.approx(optimize.nnls(matrix, target)[0], rel=1e-6, abs=1e-6)


def test_like_votes_counted_once_weigh_as_they_do_apart():
    rng = np.random.default_rng(1)
    for shift in np.linspace(-1, 3, 30):
        kinds, groups = cross(rng.integers(12, size=90)), cross(rng.integers(150, size=90))
        gains = rng.normal(shift, 1, kinds.max() + 1) ** 3
        merged, apart = pair_tests._Groups(groups, kinds), np.bincount(groups, gains[kinds])
        sums = merged.sums(gains)
        assert len(sums) < len(apart)
        assert merged.squares(sums) == pytest.approx(apart @ apart)
        assert rater_freedom(sums**2, merged.times) == pytest.approx(rater_freedom(apart**2))
        assert pair_tests._best_trimmed_z(sums, merged.times, 20) == pytest.approx(
            pair_tests._best_trimmed_z(apart, np.ones(len(apart)), 20)
        )
