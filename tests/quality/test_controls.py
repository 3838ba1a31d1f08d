"""Controls in a running campaign, and what follows from them."""

from collections import Counter
from random import Random

import pytest

from annotations.accounts.services import first_owner
from annotations.analysis.observations import observation_rows
from annotations.analysis.reports import current_report
from annotations.analysis.studies import study_of
from annotations.collection.models import Task
from annotations.jobs.models import Job
from annotations.jobs.runner import run_job
from annotations.quality.jobs import request_interim_checks
from annotations.quality.verdicts import readmit
from evalhub.report.gold import gold_table
from tests.support.campaigns import counted, raters
from tests.support.site import score

ITEMS = 40
SYSTEMS = {name: [f"{name} {n} " + "word " * 8 + "end." for n in range(ITEMS)] for name in "AB"}
REFERENCES = [f"Ref {n} " + "donor " * 8 + "end." for n in range(ITEMS)]
CHECK = {"source": "Check", "output": "Choose 0 here.", "answer": {"score": 0}}


def attentive(rng):
    def answer(task):
        name, *words = task["outputs"][0]["text"].split()
        quality = {"A": 50, "B": 35, "Ref": 70}[name] + int(task["source"].split()[1])
        degraded = name != "Ref" and "donor" in words
        return {"a": {"score": min(100, max(0, round(rng.gauss(quality - 25 * degraded, 6))))}}

    return answer


def kinds_of(tasks):
    kinds = dict(Task.objects.values_list("public_id", "kind"))
    return [kinds[task["id"]] for task in tasks]


@pytest.fixture
def standard(launch):
    return lambda **more: launch(SYSTEMS, references=REFERENCES, controls="standard", **more)


def test_controls_look_like_real_tasks_and_stay_out_of_scores_and_gold(standard):
    known = {"source": "Known", "output": "Fine", "answer": {"score": "50..100"}}
    campaign = standard(raters_per_item=1, quality={"known_answers": [known]})
    (person,) = raters(campaign, 1)
    replies = [person.work()]
    while task := replies[-1]["task"]:
        is_real = kinds_of([task]) == ["real"]
        replies.append(person.send(task, score(60 if is_real else 0)(task)).json())
    tasks = [reply["task"] for reply in replies[:-1]]
    kinds = kinds_of(tasks)
    assert set(kinds) == {"real", "bad_reference", "repeat", "reference", "gold"}
    assert (kinds.count("real"), kinds.count("gold")) == (2 * ITEMS, 1)
    assert 0.15 < 1 - kinds.count("real") / len(kinds) <= 0.2

    def shape(reply):
        task = reply["task"]
        hidden = {
            "id": len(task["id"]),
            "source": "",
            "outputs": [{**task["outputs"][0], "text": ""}],
        }
        return repr([*reply, *reply["progress"], task | hidden])

    assert len(set(map(shape, replies[:-1]))) == 1
    assert [reply["progress"]["done"] for reply in replies] == list(range(len(replies)))
    systems = current_report(campaign)["criteria"]["score"]["systems"]
    assert [(system["raw"], system["n"]) for system in systems] == [(60, ITEMS)] * 2
    assert list(gold_table(study_of(campaign))["value"]) == pytest.approx([60] * 2 * ITEMS)


def test_each_control_follows_its_own_original_at_a_distance(standard):
    campaign = standard()
    raters(campaign, 1)[0].answer(score(50))
    rows = list(observation_rows(campaign))
    first = {row["output"]: (n, row) for n, row in enumerate(rows) if row["kind"] == "real"}
    controls = [(n, row) for n, row in enumerate(rows) if row["kind"] != "real"]
    assert len({row["output"] for _, row in controls}) == len(controls) > 10
    for place, row in controls:
        earlier, original = first[row["output"]]
        assert place - earlier >= 10
        assert (row["text"] == original["text"]) == (row["kind"] == "repeat")
        assert (row["text"] in REFERENCES) == (row["kind"] == "reference")


def test_the_cap_counts_controls(standard):
    kinds = kinds_of(raters(standard(max_tasks=50), 1)[0].answer(score(50)))
    assert len(kinds) == 50
    assert 40 <= kinds.count("real") < 48


def test_chinese_without_references_is_degraded_from_other_outputs(launch):
    texts = {name: [name + chr(0x4E00 + n) * 12 + "。" for n in range(30)] for name in "甲乙"}
    campaign = launch(texts, language="zh", controls="standard")
    raters(campaign, 1)[0].answer(score(50))
    rows = list(observation_rows(campaign))
    degraded = [row["text"] for row in rows if row["kind"] == "bad_reference"]
    assert len(degraded) >= 6
    assert all(len(text) == 14 and len(set(text)) == 4 for text in degraded)
    assert "reference" not in {row["kind"] for row in rows}


@pytest.mark.parametrize(
    ("settings", "answer", "kinds"),
    [
        ({"protocol": "classification", "labels": ["x", "y"]}, {"label": "x"}, {"repeat"}),
        ({"protocol": "post_edit"}, {"edit": "text"}, set()),
        ({"protocol": "ranking"}, {"rank": 1}, {"repeat", "bad_reference"}),
    ],
)
def test_only_controls_that_suit_the_questions_are_served(standard, settings, answer, kinds):
    (person,) = raters(standard(max_tasks=60, **settings), 1)
    tasks = person.answer(lambda task: {output["key"]: answer for output in task["outputs"]})
    served = set(kinds_of(tasks)) - {"real"}
    assert served <= kinds
    assert bool(served) == bool(kinds)


def test_missed_attention_checks_end_the_work_until_a_researcher_says_otherwise(launch):
    checks = [CHECK, CHECK | {"source": "Another"}]
    campaign = launch(SYSTEMS, quality={"attention_checks": checks, "stop_after_missed_checks": 2})
    careless, careful = raters(campaign, 2)
    careless.answer(score(70))
    assert "attention checks" in careless.work()["ending"]["message"]
    assert len(careful.answer(score(0))) == 2 * ITEMS + 2
    assert {row["rater"] for row in counted(campaign)} == {careful.annotator.name}
    careless.annotator.refresh_from_db()
    readmit(careless.annotator, first_owner())
    careless.answer(score(70))
    assert len(counted(campaign)) == 2 * 2 * ITEMS


def take_planned_looks():
    request_interim_checks()
    waiting = list(Job.objects.filter(kind="quality.looks", state="queued"))
    for job in waiting:
        run_job(job.pk)
    assert not Job.objects.filter(state="failed")
    return len(waiting)


def test_a_careless_rater_is_stopped_at_a_planned_look_and_replaced(standard):
    campaign = standard(quality={"stop_failing": True})
    careless, *careful = raters(campaign, 4)
    rng = Random(1)
    for person in careful[:2]:
        person.answer(attentive(rng))
    assert (take_planned_looks(), take_planned_looks()) == (1, 0)
    careless.answer(score(70), most=24)
    assert take_planned_looks() == 0
    careless.answer(score(70), most=51)
    assert take_planned_looks() == 1
    assert careless.work()["state"] == "stopped"
    assert "after 75 tasks" in careless.annotator.exclusions.get().reason

    careful[2].answer(attentive(rng))
    take_planned_looks()
    rows = counted(campaign)
    assert Counter(row["rater"] for row in rows) == {p.annotator.name: 2 * ITEMS for p in careful}
    verdicts = {rater["name"]: rater["passed"] for rater in current_report(campaign)["raters"]}
    assert [verdicts[person.annotator.name] for person in [careless, *careful]] == [
        False,
        *[True] * 3,
    ]
