"""From the leaderboard to people's judgment."""

import re

import pytest
from django.test import Client

from annotations.analysis.reports import current_report
from annotations.campaigns.models import Campaign
from annotations.campaigns.services import set_state
from annotations.collection.setup.create import clone_campaign
from annotations.collection.setup.update import change_settings, match_file
from annotations.jobs.models import Job
from annotations.submissions.organising import set_withdrawn
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.report.model import Report
from evalhub.report.render.formats import render, render_text
from tests.submissions.task import ITEMS, lines, settle, write_task
from tests.support.campaigns import counted, raters
from tests.support.endpoint import completion, endpoint
from tests.support.needs import ROOT
from tests.support.servers import eventually

DATA = {"source": "source.txt", "reference": "reference.txt"}


def by_length(task):
    return {
        one["key"]: {"score": len(one["text"]) + len(task["source"])} for one in task["outputs"]
    }


def test_the_leaders_and_a_baseline_are_judged_and_the_final_table_has_both(organise):
    data = DATA | {"systems": {"base": "base.txt"}}
    task = organise({}, {"base.txt": ["lantern"] * ITEMS}, data=data, raters_per_item=0)
    task.all_submit()
    assert "Oak" in task.report()["answer"]
    assert "Close the" in task.post("submissions/people", 400)["detail"]
    task.post("submissions/close")
    task.post("submissions/people", top=2, raters_per_item=2, items=8)
    assert sorted(task.campaign.systems) == ["Fir", "Oak", "base"]
    for person in raters(task.campaign, 2):
        person.answer(by_length)
    assert len(counted(task.campaign)) == 2 * 8 * 3

    report = task.report()
    [foretold] = report["shared_task"]["foretold"]
    assert (foretold["pairs"], foretold["pairs_alike"]) == (3, 3)
    text = render_text(Report.from_dict(report))
    assert "ordered 3 of 3 pairs of systems as people did" in text
    assert "Rank by people" in str(render(Report.from_dict(report), "tex"))
    fir = task.teams["Fir"]
    assert fir.results()["people"] is None
    set_state(task.campaign, "closed")
    task.report()
    names = [one["name"] for one in fir.results()["people"]["systems"]]
    assert (names[0][0], names[1:]) == ("#", ["Fir", "base"])
    assert "Rank by people" in fir.get(fir.page).text

    task.post("submissions/people", raters_per_item=2, items=8)
    oak = task.campaign.shared_task.teams.get(name="Oak")
    for withdrawn, systems, judgments in ((True, 3, 32), (False, 4, 48)):
        set_withdrawn(oak, withdrawn, task.user)
        settle()
        assert (len(task.campaign.systems), len(counted(task.campaign))) == (systems, judgments)
        assert len(fir.results()["leaderboards"][0]["systems"]) == systems


@pytest.mark.parametrize("protocol", ["esa", "pairwise"])
def test_a_run_is_judged_in_its_document_and_sending_again_loses_nothing(organise, protocol):
    files = {"docs.txt": [f"d{n // 3}" for n in range(ITEMS)]}
    task = organise({}, files, data=DATA | {"documents": "docs.txt"}, protocol=protocol)
    task.all_submit()
    task.post("submissions/close")
    task.post("submissions/people", top=2)
    items = task.campaign.items.filter(withdrawn=False)
    first = set(items.values_list("pk", flat=True))
    item = items.get(key="2")
    around = item.outputs.first().context or item.context
    assert [turn["source"] for turn in around] == ["Source 1", "Source 3"]
    task.post("submissions/people")
    assert (set(items.values_list("pk", flat=True)), len(task.campaign.systems)) == (first, 3)


def test_runs_outlast_an_update_and_stand_on_no_copys_leaderboard(organise):
    sources = {"source.txt": [f"Source {n} has enough words" for n in range(ITEMS)]}
    task = organise({}, sources, protocol="shannon_game")
    task.all_submit()
    assert clone_campaign(task.campaign, task.user).shared_task.teams.count() == 3
    board = task.summary()["results"]["leaderboards"][0]
    assert [one["name"] for one in board["systems"]] == ["Oak", "Fir", "Elm"]
    task.post("submissions/close")
    task.post("submissions/people", items=4)
    (task.path.parent / "reference.txt").write_text("mended\n" * ITEMS)
    match_file(task.campaign, read_campaign_file(task.path), task.path.parent)
    copy = clone_campaign(task.campaign, task.user)
    assert sorted(copy.systems) == ["(no summary)", "Elm", "Fir", "Oak"]
    assert (copy.spec.submissions, copy.spec.human_items.n) == (None, 4)


def test_the_test_set_can_be_corrected_while_it_waits_for_runs(organise):
    task = organise()
    task.all_submit()
    folder, elm = task.path.parent, task.teams["Elm"]
    change_settings(task.campaign, {"raters_per_item": 2, "annotators": ["mei"]})
    (folder / "reference.txt").write_text("".join(f"{line}\n" for line in lines("Elm", 1)))
    source = folder / "source.txt"
    source.write_text(source.read_text().replace("Source 2\n", "Mended 2\n"))
    match_file(task.campaign, read_campaign_file(task.path), folder)
    settle()
    assert elm.get("/api/v1/team/inputs.txt").text == source.read_text()
    assert elm.runs()[0]["scores"] == {"chrf": 100}
    assert "The inputs have changed since this run" in elm.get(elm.page).text


def test_a_metric_that_fails_is_the_organisers_problem_and_no_other_takes_its_place(organise):
    task = organise(data={"source": "source.txt"}, metrics=["chrf", "distinct1"])
    task.all_submit()
    assert "chrf: It needs references" in task.summary()["problems"][0]
    elm = task.teams["Elm"]
    assert (elm.results()["leaderboards"], elm.runs()[0]["is_primary"]) == ([], True)


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ({"private": {"domain": "law"}}, "part of the test set empty"),
        ({"private": {"domain": "chat"}, "input_tags": ["domain"]}, "marks the private part"),
        ({"private": 50}, "Give a share"),
        ({"deadline": None}, "deadline"),
    ],
)
def test_wrong_rules_are_refused(organise, rules, told):
    with pytest.raises(InputError, match=told):
        organise(rules)


@pytest.mark.django_db(transaction=True)
def test_people_chat_with_a_teams_bot_at_an_allowed_host(organise, settings):
    task = organise(protocol="interactive_ssa", data={}, metrics=[])
    elm = task.teams["Elm"]
    key = f"Bearer {elm.get('/api/v1/team').json()['bot_key']}"

    def bot(received):
        return completion("Hi!") if received.headers["Authorization"] == key else (401, {})

    with endpoint(bot) as served:
        entry = {"url": f"{served.url}/v1", "model": "elm-1", "key_env": "EVALHUB_KEY_X"}
        settings.EVALHUB_ALLOWED_ENDPOINTS = []
        assert "may not call" in elm.post("/api/v1/team/bots", entry).json()["detail"]
        assert served.requests == []
        settings.EVALHUB_ALLOWED_ENDPOINTS = [served.host]
        assert "401" in task.teams["Fir"].post("/api/v1/team/bots", entry).json()["detail"]
        assert elm.post("/api/v1/team/bots", entry).status_code == 201
        task.post("submissions/close")
        task.post("submissions/people", raters_per_item=1)
        assert task.campaign.spec.bots == {
            "Elm": {"url": entry["url"], "model": "elm-1", "system": ""}
        }
        [person] = raters(task.campaign, 1)
        public_id = person.work()["task"]["id"]
        chat = f"/api/v1/work/{public_id}/chat"
        person.client.post(chat, {"text": "Hello", "turn": 0})
        eventually(lambda: Job.objects.filter(kind="collection.ask_bot", state="done").exists())
        assert person.client.get(chat).json()["turns"][1]["text"] == "Hi!"


def test_the_guides_task_is_created_and_has_a_report_before_any_run(db, evalhub, tmp_path):
    path = write_task(tmp_path)
    guide = (ROOT / "docs" / "shared-tasks.md").read_text(encoding="utf-8")
    path.write_text(re.search(r"```yaml\n(.*?)```", guide, re.S)[1])
    created = evalhub("create", path, "--json").json
    assert [team["name"] for team in created["teams"]] == ["Elm", "Fir", "Oak"]
    assert "News translation" in Client().get(created["teams"][0]["url"]).text
    campaign = Campaign.objects.get()
    assert "nothing to report" in current_report(campaign)["answer"]
