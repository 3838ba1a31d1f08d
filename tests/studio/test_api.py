"""The researcher's REST API, beyond the session that docs/python.md shows."""

import json

import pytest
from django.core.management import call_command
from django.test import Client

from annotations.accounts.services import first_owner
from annotations.campaigns.models import Campaign
from tests.studio.world import file, routes, run_jobs, with_token

CAMPAIGN = "name: news\nprotocol: direct_assessment\ndata: outputs.csv\n"
TABLE = "item,system,output\n1,A,one\n1,B,two\n"
AS_JSON = "application/json"


@pytest.fixture
def script(db):
    return with_token(first_owner())


def finished(script, started):
    assert started.status_code == 202, started.text
    run_jobs()
    return script.get(started["Location"]).json()


def create(script, campaign=CAMPAIGN, table=TABLE, **options):
    files = {"campaign": file("news.yaml", campaign), "files": file("outputs.csv", table)}
    return script.post("/api/v1/campaigns", files | options)


def test_a_dry_run_counts_and_stores_nothing(script):
    [size] = finished(script, create(script, dry_run="true"))["result"]["sizes"]
    assert (size["name"], size["tasks"], Campaign.objects.count()) == ("news", 6, 0)


def test_a_bad_campaign_file_is_refused_at_once_and_bad_data_fails_the_job(script):
    refused = create(script, CAMPAIGN + "raters_per_item: many\n")
    assert refused.status_code == 400
    assert (refused.json()["file"], refused.json()["line"]) == ("news.yaml", 4)
    job = finished(script, create(script, table=TABLE + "1,B,three\n"))
    assert job["state"] == "failed"
    assert job["error"].startswith("outputs.csv, line 4")
    assert Campaign.objects.count() == 0


def test_a_draft_is_previewed_opened_cloned_and_deleted(script):
    finished(script, create(script, draft="true"))
    news = "/api/v1/campaigns/news"
    assert script.get(news).json()["state"] == "draft"
    assert script.get(f"{news}/preview", {"screen": 2}).json()["outputs"][0]["text"] == "two"
    assert script.put(f"{news}/state", {"state": "open"}, AS_JSON).json()["state"] == "open"
    clone = finished(script, script.post(f"{news}/clones", {"name": "Next month"}, AS_JSON))
    assert script.delete(news).status_code == 204
    listed = script.get("/api/v1/campaigns").json()["results"]
    assert [one["slug"] for one in listed] == clone["result"]["campaigns"] == ["next-month"]


def test_changes_by_whole_file_by_items_and_by_withdrawal(script):
    def effect(body, *content_type):
        started = script.post("/api/v1/campaigns/news/changes", body, *content_type)
        return finished(script, started)["result"]["effect"]

    finished(script, create(script))
    whole = {
        "campaign": file("n.yaml", CAMPAIGN),
        "files": file("outputs.csv", TABLE + "1,C,six\n"),
    }
    assert effect(whole)["systems_added"] == ["C"]
    more = {
        "items": json.dumps({"table": "more.csv"}),
        "files": file("more.csv", TABLE.replace("1", "2")),
    }
    assert effect(more)["items_added"] == 1
    assert effect({"withdraw": ["A"], "dry_run": True}, AS_JSON)["screens_withdrawn"] == 2
    assert Campaign.objects.get().systems == ["A", "B", "C"]


def test_a_second_change_waits_its_turn_rather_than_getting_lost(script, launch):
    changes = f"/api/v1/campaigns/{launch().slug}/changes"
    answers = [script.post(changes, {"withdraw": [name]}, AS_JSON) for name in "AB"]
    assert [answer.status_code for answer in answers] == [202, 400]


def test_reuse_needs_membership_of_the_earlier_campaign(world):
    outsider = with_token(world.users["outsider"])
    job = finished(outsider, create(outsider, CAMPAIGN + f"reuse: {world.campaign.slug}\n"))
    assert (job["state"], Campaign.objects.count()) == ("failed", 1)


def test_columns_are_previewed_and_the_file_is_not_kept(script, settings):
    found = script.post(
        "/api/v1/columns", {"file": file("t.csv", "编号,系统,译文\n1,A,好\n")}
    ).json()
    assert (found["roles"]["system"], found["rows"]) == ("系统", [["1", "A", "好"]])
    assert not list(settings.MEDIA_ROOT.rglob("*.csv"))


@pytest.mark.parametrize(
    "body",
    [
        "[" * 100_000,
        '{"settings": []}',
        '{"settings": {"name": NaN}}',
        '{"withdraw": ["A"], "items": {"table": "t.csv"}}',
    ],
    ids=["deep", "list", "nan", "two changes"],
)
def test_a_malformed_change_is_refused_in_words(script, launch, body):
    answer = script.post(f"/api/v1/campaigns/{launch().slug}/changes", body, AS_JSON)
    assert answer.status_code == 400
    assert isinstance(answer.json()["detail"], str)


def test_a_cookie_needs_a_csrf_token_and_a_bearer_token_does_not(world):
    path, body = f"/api/v1/campaigns/{world.campaign.slug}/state", {"state": "paused"}
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(world.users["owner"])
    assert browser.put(path, body, AS_JSON).status_code == 403
    script = with_token(world.users["owner"])
    script.handler.enforce_csrf_checks = True
    assert script.put(path, body, AS_JSON).status_code == 200


def test_the_schema_is_valid_has_no_warnings_and_lists_every_route(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    paths = json.loads(client.get("/api/schema/").content)["paths"]
    described = [path for path in paths if not path.startswith("/api/v1/work")]
    named = [name for name in routes() if name.startswith(("api:", "submissions:own-"))]
    assert len(described) == len(named)


def test_an_unknown_address_gets_json_in_the_api_and_a_page_elsewhere(client):
    assert client.get("/api/v1/jobs/not-an-id").json() == {"detail": "There is no such page"}
    assert "<h1>There is no such page</h1>" in client.get("/nowhere/").text
