"""Drafts from several devices, and the instructions that an answer was given under."""

import time

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotations.campaigns.services import mark_changed
from annotations.collection.annotators import expire_leases
from annotations.collection.models import Judgment, Task
from tests.support.campaigns import raters


def put(person, task, score, **extra):
    body = {"answers": {"a": {"score": score}}, **extra}
    return person.client.put(f"/api/v1/work/{task['id']}/draft", json=body).status_code


def test_the_newest_edit_wins_in_any_order_of_arrival(launch):
    (person,) = raters(launch(), 1)
    task, start = person.work()["task"], time.time() - 100

    @settings(max_examples=15, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(st.integers(0, 99), min_size=1, max_size=5))
    def holds(edits):
        Task.objects.update(draft=None, draft_edited_at=None)
        for count, second in enumerate(edits, 1):
            newest = max(edits[:count])
            expected = 204 if second == newest else 409
            assert put(person, task, second, edited_at=start + second) == expected
            assert person.work()["task"]["draft"] == {"a": {"score": newest}}

    holds()


def test_a_clock_that_runs_ahead_does_not_outrank_later_edits(launch):
    (person,) = raters(launch(), 1)
    task = person.work()["task"]
    assert put(person, task, 1, edited_at=time.time() + 3600) == put(person, task, 2) == 204
    state = person.client.get(f"/api/v1/work/{task['id']}/draft").json()
    assert (state["open"], state["draft"]) == (True, {"a": {"score": 2}})
    person.send(task, {"a": {"score": 3}})
    assert person.client.get(f"/api/v1/work/{task['id']}/draft").json()["open"] is False


def test_renewing_a_lease_leaves_the_draft_alone(launch):
    campaign = launch()
    (person,) = raters(campaign, 1)
    task = person.work()["task"]
    put(person, task, 40)
    before = person.work()
    campaign.annotators.update(lease_until=1)
    assert person.client.post(f"/api/v1/work/{task['id']}/renew").status_code == 204
    expire_leases()
    assert campaign.annotators.get().lease_until > time.time()
    assert person.work() == before


def test_an_answer_is_recorded_under_the_instructions_that_were_shown(launch):
    campaign = launch()
    (person,) = raters(campaign, 1)
    answers, first = {"a": {"score": 5}}, person.work()["task"]
    mark_changed(campaign, instructions_version=2)
    second = person.send(first, answers).json()["task"]
    third = person.send(second, answers).json()["task"]
    assert person.send(third, answers, instructions_version=3).status_code == 400
    person.send(third, answers, instructions_version=1)
    versions = Judgment.objects.order_by("pk").values_list("instructions_version", flat=True)
    assert list(versions) == [1, 2, 1]
    assert [task["instructions_version"] for task in (first, second)] == [1, 2]
