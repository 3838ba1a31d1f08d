"""No reference, private score or rival's output reaches a team."""

import re

import pytest
from django.test import Client

from annotations.campaigns.selectors import stored_records
from annotations.campaigns.services import mark_changed, set_state
from annotations.collection.setup.update import change_settings
from annotations.submissions.inputs import private_keys
from annotations.submissions.urls import urlpatterns
from evalhub.core.items import ItemRecord
from evalhub.metrics import Segment, get_metric, score
from tests.submissions.task import ITEMS, lines, reference, settle


def all_that_it_can_read(task, name):
    team, code = task.teams[name], task.campaign.shared_task.code
    addresses = [
        team.page,
        f"/leaderboards/{code}/",
        "/api/v1/team",
        "/api/v1/team/results",
        *(f"{at}inputs.{kind}" for at in (team.page, "/api/v1/team/") for kind in ("txt", "jsonl")),
    ]
    readable = [one for one in urlpatterns if one.name not in ("own-runs", "own-bots")]
    responses = [team.get(address) for address in addresses]
    assert {one.resolver_match.url_name for one in responses} == {one.name for one in readable}
    responses += [team.send(["x"]), team.send("item,output,reference\n1,a,b\n", "a.csv")]
    return re.sub(r'value="\w{64}"', "", "".join(response.text for response in responses))


def chrf(texts, keys):
    rows = [Segment(texts[int(key) - 1], (reference(key),)) for key in keys]
    return score(get_metric("chrf"), rows).systems[""]


@pytest.mark.parametrize("mode", ["public", "anonymous", "hidden"])
def test_a_team_reads_only_what_its_leaderboard_allows(organise, mode):
    task = organise({"leaderboard": mode, "private": 0.25})
    task.all_submit()
    diagnosis = task.teams["Elm"].results()["diagnosis"]
    assert {one["field"] is None for one in diagnosis} == {mode == "hidden"}
    tokens = [team.page.split("/")[2] for name, team in task.teams.items() if name != "Elm"]
    for step in ("open", "submissions/close", "submissions/people"):
        if step != "open":
            task.post(step)
        text = all_that_it_can_read(task, "Elm")
        assert "Source 7" in text
        assert [
            one for one in ("secret", "lantern", "byFir", "byOak", *tokens) if one in text
        ] == []
        assert bool(re.search(r"\bOak\b", text)) == (mode == "public")
        rival = task.summary()["results"]["leaderboards"][0]["systems"][0]
        assert (rival["name"], str(rival["score"]) in text) == ("Oak", mode != "hidden")


def test_a_diagnosis_gives_no_answer_away(organise):
    tags = {
        "label": ["yes", "no"] * 12,
        "gist": [f"Part {n // 12}, {'as its reference has it ' * 3}" for n in range(ITEMS)],
        "size": ["few"] * 9 + ["many"] * 15,
    }
    data = {"source": "source.txt", "reference": "label", "tags": {name: name for name in tags}}
    task = organise({"private": 0}, tags, data=data, metrics=["accuracy"])
    task.teams["Elm"].send(["yes"] * ITEMS)
    settle()
    assert [one["value"] for one in task.teams["Elm"].results()["diagnosis"]] == ["many"]


def test_the_private_part_changes_nothing_that_a_team_sees_until_the_close(organise):
    task = organise()
    shared = task.campaign.shared_task
    private = private_keys(list(stored_records(task.campaign)), 0.5, shared.secret)
    public = {str(n) for n in range(1, ITEMS + 1)} - private
    assert len(private) == ITEMS / 2
    elm, first = task.teams["Elm"], lines("Elm", 1)
    second = [reference(n) if str(n) in private else text for n, text in enumerate(first, 1)]
    task.all_submit()
    before = elm.results()
    elm.send(second)
    settle()
    assert (elm.results(), before["part"]) == (before, "public")
    assert [run["scores"]["chrf"] for run in elm.runs()] == pytest.approx([chrf(first, public)] * 2)

    task.post("submissions/close")
    final = elm.results()
    leader = final["leaderboards"][0]["systems"][0]
    assert (final["part"], leader["name"], leader["score"]) == ("private", "Elm", 100)


def test_a_private_share_keeps_documents_whole_and_depends_on_the_secret():
    items = [ItemRecord(str(n), [], document=str(n // 3)) for n in range(60)]
    drawn = [private_keys(items, 0.3, secret) for secret in "ab"]
    assert drawn[0] != drawn[1]
    assert [(len(keys), len({int(key) // 3 for key in keys})) for keys in drawn] == [(18, 6)] * 2


def test_a_draft_gives_out_no_inputs_and_a_link_can_be_taken_back(organise):
    task = organise({"input_tags": "domain"})
    elm, fir, _oak = task.teams.values()
    assert '"tags": {"domain": "news"}' in elm.get("/api/v1/team/inputs.jsonl").text
    mark_changed(task.campaign, state="draft")
    assert elm.get("/api/v1/team/inputs.jsonl").status_code == 404
    assert elm.send(lines("Elm", 1)).status_code == 409
    set_state(task.campaign, "open")
    ids = [team["id"] for team in task.api.get(task.home + "teams").json()]
    for pk, change in zip(ids, ({"new_link": True}, {"withdrawn": True}), strict=False):
        task.api.patch(f"{task.home}teams/{pk}", change, content_type="application/json")
    for team in (elm, fir):
        assert (team.get(team.page).status_code, team.get("/api/v1/team").status_code) == (404, 401)
    address = task.summary()["leaderboard_link"]
    assert Client().get(address).status_code == 200
    change_settings(task.campaign, {"submissions.leaderboard": "hidden"})
    assert Client().get(address).status_code == 404
