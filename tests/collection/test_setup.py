"""Creating, cloning, updating and reusing campaigns."""

import json
from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.accounts.services import first_owner
from annotations.analysis.observations import observation_rows
from annotations.analysis.reports import current_report
from annotations.campaigns.models import Campaign, Item
from annotations.campaigns.selectors import stored_records
from annotations.collection.models import Judgment, Slot
from annotations.collection.setup.additions import with_items, with_systems
from annotations.collection.setup.create import clone_campaign, size_of
from annotations.collection.setup.records import FileRecords, without_systems
from annotations.collection.setup.update import change_settings, match_file
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import read_campaign_file
from tests.support.campaigns import counted, raters
from tests.support.site import outputs, score


@pytest.fixture
def update(launch):
    def to_match(campaign, systems=None, dry_run=False, **settings):
        path = launch.file(systems, name=campaign.title, **settings)
        return match_file(campaign, read_campaign_file(path), path.parent, dry_run=dry_run)

    return to_match


def texts(tasks):
    return sorted(output["text"] for task in tasks for output in task["outputs"])


def by_position(task):
    return {output["key"]: {"rank": n + 1} for n, output in enumerate(task["outputs"])}


def test_files_of_unequal_length_are_refused_and_leave_nothing(launch):
    with pytest.raises(InputError, match=r"(?s)(400.*399|399.*400)"):
        launch({"A": ["a"] * 400, "B": ["b"] * 399})
    assert not Campaign.objects.exists()
    assert not Item.objects.exists()


def test_beside_annotators_sqlite_imports_the_same_in_shorter_steps(launch):
    def imported():
        with CaptureQueriesContext(connection) as queries:
            campaign = launch(outputs(items=19))
        steps = sum(query["sql"].startswith("INSERT INTO campaigns_item") for query in queries)
        return campaign, steps

    alone, steps_alone = imported()
    raters(alone, 1)[0].work()
    beside, steps_beside = imported()
    beside.pool.refresh_from_db()

    assert (steps_alone, steps_beside) == (1, 2 if connection.vendor == "sqlite" else 1)
    assert list(stored_records(beside)) == list(stored_records(alone))
    assert Slot.objects.filter(campaign=beside).count() == beside.pool.open_slots == 19 * 2 * 3


def test_a_failure_late_in_the_file_leaves_nothing(launch, tmp_path):
    rows = [{"item": n, "system": "A", "output": "x", "goal": "Book a table"} for n in range(400)]
    del rows[-1]["goal"]
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    protocol = "{name: own, needs: [goal], questions: [{name: good, type: yes_no, prompt: Good}]}"
    (tmp_path / "c.yaml").write_text(f"name: late\nprotocol: {protocol}\ndata: data.jsonl")
    with pytest.raises(InputError, match="Item 399"):
        launch(tmp_path / "c.yaml")
    assert not Campaign.objects.exists()
    assert not Item.objects.exists()


def test_names_give_distinct_slugs(launch):
    slugs = [launch(name=name).slug for name in ("News EN-DE", "News EN-DE", "新闻")]
    assert slugs == ["news-en-de", "news-en-de-2", "campaign"]


def test_a_dry_run_counts_tasks_and_stores_nothing(launch):
    path = launch.file({"A": ["same", "a"], "B": ["same", "b"]}, raters_per_item=4)
    size = size_of(read_campaign_file(path)[0], path.parent)
    assert (size.items, size.outputs, size.tasks) == (2, 3, 12)
    assert size.hours > 0
    assert not Campaign.objects.exists()


def test_a_clone_has_the_texts_and_none_of_the_work(launch):
    original = launch(tags={"domain": "wxyz"}, references=list("1234"))
    raters(original, 1)[0].answer(score(1))
    clone = clone_campaign(original, first_owner())
    assert list(stored_records(clone)) == list(stored_records(original))
    assert (clone.state, counted(clone), clone.slots.count()) == ("draft", [], 24)


def test_the_same_file_changes_nothing(launch, update):
    assert update(launch()).lines() == ["Nothing changes."]


def test_replacing_a_text_reopens_only_its_slots_and_can_be_undone(launch, update):
    campaign = launch(raters_per_item=1)
    (person,) = raters(campaign, 1)
    person.answer(score(10))
    mended = outputs()
    mended["B"][0] = "B mended"
    preview = update(campaign, mended, raters_per_item=1, dry_run=True)
    assert person.work()["state"] == "done"
    assert update(campaign, mended, raters_per_item=1) == preview
    assert (preview.outputs_replaced, preview.judgments_excluded, preview.tasks_added) == (1, 1, 1)
    assert texts(person.answer(score(90))) == ["B mended"]
    assert [row["text"] for row in observation_rows(campaign) if row["excluded"]] == ["B says 1"]
    raw = {
        one["name"]: one["raw"] for one in current_report(campaign)["criteria"]["score"]["systems"]
    }
    assert raw == {"A": 10, "B": 30}
    update(campaign, outputs(), raters_per_item=1)
    assert person.work()["state"] == "done"
    assert [row["value"] for row in counted(campaign)] == [10] * 8


def test_a_shared_text_keeps_counting_for_the_system_that_still_has_it(launch, update):
    campaign = launch({"A": ["same"], "B": ["same"]})
    raters(campaign, 1)[0].answer(score(10))
    update(campaign, {"A": ["same"], "B": ["new"]})
    marks = {row["system"]: row["excluded"] for row in observation_rows(campaign)}
    assert marks == {"A": False, "B": True}


def test_a_withdrawn_task_leaves_the_queue_but_its_answer_is_kept(launch, update):
    campaign = launch(outputs("AB", 1))
    (person,) = raters(campaign, 1)
    task = person.work()["task"]
    update(campaign, {"C": ["new"]})
    assert texts([person.send(task, {"a": {"score": 5}}).json()["task"]]) == ["new"]
    assert (Judgment.objects.count(), counted(campaign)) == (1, [])


def test_another_source_replaces_the_item_but_an_unseen_reference_does_not(launch, update):
    campaign = launch(references=list("abcd"))
    sources = ["Other", "Source 2", "Source 3", "Source 4"]
    effect = update(campaign, source=sources, references=list("wxyz"))
    assert (effect.items_replaced, effect.screens_added, effect.screens_withdrawn) == (1, 2, 2)
    assert sorted(record.references[0] for record in stored_records(campaign)) == list("wxyz")


def test_the_number_of_raters_goes_up_and_down(launch, update):
    campaign = launch(raters_per_item=1)
    first, second = raters(campaign, 2)
    first.answer(score(1))
    assert update(campaign, raters_per_item=2).tasks_added == 8
    second.answer(score(2))
    update(campaign, raters_per_item=1)
    assert [row["value"] for row in counted(campaign)] == [1] * 8
    update(campaign, raters_per_item=2)
    assert len(counted(campaign)) == 16


def test_items_and_systems_are_added_to_what_is_stored(launch):
    campaign = launch(outputs("AB", 2), raters_per_item=1)
    (person,) = raters(campaign, 1)
    person.answer(score(1))
    for systems, source, adding in [
        (outputs("C", 2), None, with_systems),
        ({key: ["more"] for key in "ABC"}, ["New"], with_items),
    ]:
        path = launch.file(systems, source=source)
        files = FileRecords(read_campaign_file(path)[0], path.parent)
        change_settings(campaign, {}, records=adding(campaign, files))
    assert texts(person.answer(score(1))) == ["C says 1", "C says 2", "more"]
    assert {row["item"] for row in counted(campaign) if row["text"] == "more"} == {"3"}
    assert campaign.systems == ["A", "B", "C"]


def test_rankings_survive_the_withdrawal_of_one_system(launch):
    campaign = launch(outputs("ABC"), protocol="ranking", raters_per_item=2)
    first, second = raters(campaign, 2)
    first.answer(by_position)
    assert change_settings(campaign, {}, records=without_systems(campaign, ["C"])).tasks_added == 0
    assert {text[0] for text in texts(second.answer(by_position))} == {"A", "B"}
    assert Counter(row["system"] for row in counted(campaign)) == {"A": 8, "B": 8}
    assert len(counted(launch(outputs("AB"), protocol="ranking", reuse=campaign.slug))) == 8


def test_another_scale_is_refused_with_the_advice_to_clone(launch, update):
    with pytest.raises(InputError, match="Clone"):
        update(launch(protocol="rating"), protocol="rating", points=7)


def test_the_report_warns_when_instructions_changed_midway(launch, update):
    campaign = launch(instructions="Be strict.")
    (person,) = raters(campaign, 1)
    person.answer(score(1), most=2)
    update(campaign, instructions="Be kind.")
    assert "instructions changed" not in str(current_report(campaign)["warnings"])
    person.answer(score(2))
    assert "instructions changed" in str(current_report(campaign)["warnings"])


def test_reuse_asks_only_for_the_new_system_and_a_share_of_the_old(launch, update):
    earlier = launch(outputs("AB", 40), raters_per_item=2)
    for person in raters(earlier, 2):
        person.answer(score(70))
    before = list(observation_rows(earlier))
    campaign = launch(outputs("ABC", 40), raters_per_item=2, reuse=earlier.slug)
    assert Slot.objects.filter(campaign=campaign, task=None).count() == (40 + 2 * 10) * 2
    for person in raters(campaign, 2):
        person.answer(score(60))
    rounds = Counter((row["system"], row.get("round")) for row in counted(campaign))
    assert rounds == {
        **{(system, earlier.slug): 80 for system in "AB"},
        ("A", None): 20,
        ("B", None): 20,
        ("C", None): 80,
    }
    assert list(observation_rows(earlier)) == before
    for systems in ("C", "ABC"):
        update(campaign, outputs(systems, 40), raters_per_item=2, reuse=earlier.slug)
    assert len(counted(campaign)) == rounds.total()
    assert "160 judgments of 80 screens" in campaign.warnings[-1]


def test_reuse_needs_the_same_questions(launch):
    earlier = launch(protocol="rating")
    with pytest.raises(InputError, match="other questions"):
        launch(reuse=earlier.slug)
    assert Campaign.objects.count() == 1


@pytest.mark.parametrize("wrong", [{"systems": outputs("AB", 1)}, {"source": list("wxyz")}])
def test_putting_the_right_file_back_restores_an_items_judgments(launch, update, wrong):
    campaign = launch(raters_per_item=1)
    (person,) = raters(campaign, 1)
    person.answer(score(10))
    update(campaign, raters_per_item=1, **wrong)
    assert len(counted(campaign)) < 8
    update(campaign, raters_per_item=1)
    assert (len(counted(campaign)), person.work()["state"]) == (8, "done")


def test_replaced_texts_leave_the_queue_with_their_controls(launch, update):
    settings = {
        "controls": "standard",
        "references": [f"a reference {n}" for n in range(99)],
    }
    campaign = launch(outputs("AB", 99), **settings)
    (person,) = raters(campaign, 1)
    person.answer(score(1), most=20)
    update(campaign, outputs("CD", 99), **settings)
    assert person.work()["task"]["outputs"][0]["text"][0] not in "AB"
    annotator = campaign.annotators.get()
    assert annotator.real_tasks == annotator.tasks.filter(kind="real").count()


def test_tasks_that_fewer_raters_make_needless_leave_the_queue(launch, update):
    campaign = launch(raters_per_item=2)
    first, second = raters(campaign, 2)
    first.answer(score(1))
    on_screen = second.work()["task"]
    update(campaign, raters_per_item=1)
    assert second.send(on_screen, {"a": {"score": 2}}).json()["state"] == "done"
    assert (Judgment.objects.count(), len(counted(campaign))) == (9, 8)
