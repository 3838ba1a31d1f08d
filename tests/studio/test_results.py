"""Reports and exports, of campaigns and of uploaded judgments."""

import json

import pytest

from tests.studio.rules.core import RATINGS
from tests.studio.world import file, filled_in, run_jobs, with_token
from tests.support.campaigns import rater_for
from tests.support.site import score


def counts(report):
    return sum(system["n"] for system in report["criteria"]["score"]["systems"])


def test_a_stale_report_is_never_passed_off_as_current(world, owner):
    home, script = f"/campaigns/{world.campaign.slug}/", with_token(world.users["viewer"])
    assert "is behind" not in owner.get(home + "report/").text
    rater_for(world.annotator).answer(score(20), most=1)
    assert "is behind" in owner.get(home + "report/").text
    assert script.get(f"/api/v1{home}report").status_code == 202
    assert counts(script.get(f"/api/v1{home}report", {"stale": "true"}).json()) == 10
    run_jobs()
    assert counts(script.get(f"/api/v1{home}report").json()) == 11
    assert "11 judgments" in owner.get(home + "report/").text


def test_every_download_link_gives_its_file(world, owner):
    starts = {"html": b"<!DOCTYPE", "tex": b"%", "pdf": b"%PDF", "svg": b"<?xml", "json": b"{"}
    home = f"/campaigns/{world.campaign.slug}/"
    page = owner.get(home + "report/").text
    for format, start in starts.items():
        assert f'href="../report.{format}"' in page
        response = owner.get(f"{home}report.{format}")
        assert response.content.startswith(start)
        assert response["Content-Disposition"].endswith(f'-report.{format}"')


def analysed(browser, text, name="ratings.csv"):
    response = browser.post("/analyses/", {"judgments": file(name, text)})
    run_jobs()
    return response.url


def test_an_uploaded_file_gets_the_commands_report(owner, evalhub, tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ratings.csv").write_text(RATINGS)
    expected = evalhub("analyze", "ratings.csv", "--json").json
    url = analysed(owner, RATINGS)
    page = owner.get(url).text
    assert expected["answer"] in page
    assert str(settings.MEDIA_ROOT) not in page
    assert owner.get(url[:-1] + ".json").json() == expected
    assert len(owner.get(url[:-1] + ".jsonl").getvalue().splitlines()) == 12
    assert url in owner.get("/analyses/").text
    owner.post(url, {"delete": ""})
    assert owner.get(url).status_code == 404


def test_an_export_uploaded_again_gives_the_same_ranking(world, owner):
    home = f"/campaigns/{world.campaign.slug}/"
    url = analysed(owner, owner.get(home + "export").getvalue())
    original, again = (
        owner.get(path).json() for path in (home + "report.json", url[:-1] + ".json")
    )
    assert again["criteria"]["score"]["systems"] == original["criteria"]["score"]["systems"]


def test_unknown_columns_are_settled_on_the_page(owner):
    url = analysed(owner, RATINGS.replace("item,system,rater,value", "p,q,r,s"))
    page = owner.get(url)
    assert page.context["job"].state == "failed"
    chosen = {"column-item": "p", "column-system": "q", "column-rater": "r", "column-value": "s"}
    owner.post(url, filled_in(page, "method") | chosen)
    run_jobs()
    systems = owner.get(url[:-1] + ".json").json()["criteria"]["s"]["systems"]
    assert [(one["name"], one["raw"]) for one in systems] == [
        ("A", pytest.approx(3 + 2 / 3)),
        ("B", pytest.approx(1 + 2 / 3)),
    ]


def test_the_api_analyses_a_file_with_named_columns(world):
    script = with_token(world.users["outsider"])
    sent = {"files": file("r.csv", RATINGS.replace("value", "Note")), "columns": "value=Note"}
    started = script.post("/api/v1/analyses", sent | {"gold": "mean"})
    run_jobs()
    address = "/api/v1/analyses/" + script.get(started["Location"]).json()["result"]["analysis"]
    assert list(script.get(address).json()["criteria"]) == ["Note"]
    gold = script.get(address + "/gold", {"format": "jsonl"}).getvalue().splitlines()
    assert json.loads(gold[0])["value"] == pytest.approx(3)
