"""Long work rests while a crowd is at work on a small machine."""

import time
from itertools import count
from types import SimpleNamespace

import pytest
from django.db import connection, transaction

from annotations.analysis.exports import export_judgments
from annotations.analysis.studies import study_of
from annotations.collection import throttle
from annotations.planning.steering import steer
from evalhub.site import processors
from tests.support.campaigns import raters
from tests.support.site import outputs, score

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def rests(monkeypatch):
    """The seconds paused on two cores, by a clock on which every step takes a quarter of one."""
    rested = []
    clock = SimpleNamespace(time=time.time, sleep=rested.append)
    clock.thread_time, clock.monotonic = (count(0, 0.25).__next__ for _ in range(2))
    monkeypatch.setattr(throttle, "time", clock)
    monkeypatch.setattr(throttle, "connection", Connection())
    monkeypatch.setattr(throttle, "usable_cores", lambda: 2)
    return rested


class Connection:
    """Timed as SQLite's is, on either database."""

    vendor = "sqlite"
    in_atomic_block = property(lambda self: connection.in_atomic_block)


def arrive(campaign, people):
    for rater in raters(campaign, people):
        assert rater.work()["task"]


def test_imports_exports_and_reports_rest_for_a_crowd_and_give_the_same(launch, rests):
    campaign = launch(outputs(items=30))
    raters(campaign, 1)[0].answer(score(60), most=3)
    arrive(campaign, throttle.CROWD - 2)
    jobs = [
        lambda: launch(outputs()).items.count(),
        lambda: b"".join(export_judgments(campaign)),
        lambda: study_of(campaign).observations.to_csv(),
    ]
    undisturbed = [job() for job in jobs]
    assert rests == []

    arrive(campaign, 1)
    # An export reads and then writes; a report reads judgments and then outputs.
    for job, result, steps in zip(jobs, undisturbed, [1, 2, 2], strict=True):
        rests.clear()
        assert job() == result
        assert rests == [0.75] * steps


def test_an_adaptive_campaign_finds_its_next_tasks_without_a_rest(launch, rests):
    adaptive = launch(goal="best")
    arrive(launch(outputs(items=30)), throttle.CROWD)
    steer(adaptive.pk)
    assert adaptive.slots.exists()
    assert rests == []


def test_the_rests_shrink_with_more_cores_and_never_hold_a_transaction(launch, rests, monkeypatch):
    campaign = launch(outputs(items=30))
    arrive(campaign, throttle.CROWD)

    def rested(cores):
        monkeypatch.setattr(throttle, "usable_cores", lambda: cores)
        rests.clear()
        assert list(throttle.throttled("ab")) == ["a", "b"]
        return sum(rests)

    assert [rested(cores) for cores in (0.5, 1, 2, 3, 5, 16)] == [1.5, 1.5, 1.5, 0.5, 0, 0]
    with transaction.atomic():
        assert rested(2) == 0
    campaign.annotators.update(shown_at=time.time() - 61)
    assert rested(2) == 0


def test_time_spent_waiting_counts_as_a_pause(launch, rests):
    arrive(launch(outputs(items=30)), throttle.CROWD)
    for seconds_a_step, expected in [(0.75, [0.25]), (1, [])]:
        throttle.time.monotonic = count(0, seconds_a_step).__next__
        rests.clear()
        list(throttle.throttled("a"))
        assert rests == expected


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "150000 100000"}, 1.5),
        ({"cpu.max": "1600000 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
    ],
)
def test_only_a_containers_own_cores_count(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(processors, "CGROUP", tmp_path)
    monkeypatch.setattr(processors.os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert processors.usable_cores() == cores
