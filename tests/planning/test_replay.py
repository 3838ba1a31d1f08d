from itertools import pairwise

import numpy as np
import pytest

from evalhub.planning import replay as replays
from evalhub.planning.allocation import Judgments, allocate
from evalhub.planning.pools import ScorePool
from evalhub.planning.replay import FullDataResult, budget_ratio, replay
from tests.report.studies import RANK, judgments


def pool(qualities, items=100):
    item, system = (codes.ravel() for codes in np.indices((items, len(qualities))))
    noise = np.random.default_rng(0).normal(0, 1, (items, len(qualities)))
    values = np.array(qualities)[system] + (noise - noise.mean(axis=0)).ravel()
    return ScorePool(Judgments(values, system, item, 0 * item, len(qualities)))


def test_accuracy_is_one_for_the_truth_and_zero_for_a_guess():
    best, ranking = (FullDataResult(pool([3, 2, 0]), goal) for goal in ("best", "ranking"))
    for truth in (best, ranking):
        assert truth.accuracy(np.array([9, 5, 1])) == 1
        assert truth.accuracy(np.zeros(3)) == pytest.approx(0)
    assert best.accuracy(np.array([5, 9, 1])) == pytest.approx(1 - 1 / (4 / 3), abs=0.01)
    assert ranking.accuracy(np.array([5, 9, 1])) == pytest.approx(1 - 1 / 3, abs=0.01)


def test_the_ratio_is_the_shift_between_two_curves():
    budgets = 2 ** np.arange(5, 10.25, 0.5)
    baseline = 1 - 10 / budgets
    assert budget_ratio(1 - 5 / budgets, baseline, budgets) == pytest.approx(0.5)
    assert budget_ratio(baseline - 0.5, baseline, budgets) == np.inf
    # A baseline that is perfect from the start leaves nothing to save.
    assert budget_ratio(np.ones(11), np.ones(11), budgets) == 1


def test_the_allocator_sees_what_it_asked_for_and_nothing_else(monkeypatch):
    looks = []

    def watched(paid, goal):
        looks.append((paid, allocate(paid, goal)))
        return looks[-1][1]

    monkeypatch.setattr(replays, "allocate", watched)
    replay(pool([0.3, 0.2, 0, -2]), "best", replays=1)
    assert len(looks[0][0].values) == 0
    for (before, asked), (after, _next) in pairwise(looks):
        known = len(before.values)
        assert np.array_equal(after.values[:known], before.values)
        assert set(after.systems[known:]) == set(asked.systems)
    assert 3 not in looks[-1][1].systems


def test_paying_for_the_whole_file_does_not_reveal_its_answer():
    found = replay(pool([0.02, 0]), "best", replays=40)
    assert found.budgets[-1] == 200
    assert found.accuracy["adaptive"][-1] < 0.6


def test_fewer_real_judgments_find_the_best_system(evalhub, data):
    file = data / "judgments/mqm_ted_ende/mqm_ted_ende.tsv.gz"
    flags = ("--goal", "best", "--without", "ref", "--replays", 40, "--json")
    found = evalhub("simulate", file, *flags).json
    assert (len(found["systems"]), found["judgments"]) == (13, 6877)
    assert found["low"] <= found["budget_ratio"] < 0.9


def test_comparisons_replay_and_plot(evalhub, tmp_path):
    file, plot = tmp_path / "ranks.csv", tmp_path / "curve.svg"
    judgments(RANK, gaps=(2, 0, -15, -20), items=40).to_csv(file, index=False)
    run = evalhub(
        "simulate", file, "--goal", "best", "--replays", 20, "--ingredients", "--out", plot
    )
    assert run.code == 0, run.err
    assert "budget_ratio is 0." in run.out
    assert "What each ingredient adds" in run.out
    assert "<svg" in plot.read_text()


@pytest.mark.parametrize(
    ("items", "flags", "message"),
    [
        (5, [], "30 judgments of each system"),
        (30, ["--without", "Z"], "no system Z"),
        (30, ["--without", "A", "--without", "B"], "at least two systems"),
        (30, ["--replays", "1"], "at least 10 replays"),
        (30, ["--out", "plot.gif"], ".svg"),
        (30, ["--group", "en-de"], "--group"),
    ],
)
def test_a_replay_that_cannot_run_says_why(evalhub, tmp_path, items, flags, message):
    judgments(items=items).to_csv(tmp_path / "scores.csv", index=False)
    run = evalhub("simulate", tmp_path / "scores.csv", "--goal", "best", *flags)
    assert run.code == 2
    assert message in run.err
