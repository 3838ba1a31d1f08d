"""The manual's Python, routes and first study say what the site does."""

import html
import json
import re
from functools import partial

import httpx
import pytest

from tests.studio.world import file, run_jobs
from tests.support.manual import blocks, page


@pytest.fixture
def site_in_this_process(db, client, monkeypatch):
    def respond(request):
        headers, path = dict(request.headers), request.url.raw_path.decode()
        kind = headers.get("content-type", "")
        response = client.generic(request.method, path, request.read(), kind, headers=headers)
        content = response.getvalue()
        run_jobs()
        return httpx.Response(response.status_code, headers=dict(response.headers), content=content)

    transport = httpx.MockTransport(respond)
    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=transport))
    return "http://testserver"


def test_the_python_guide_runs_a_study(site_in_this_process, evalhub, tmp_path, monkeypatch):
    rows = [f"{n},source {n},{name},{name.lower()} {n}\n" for name in "AB" for n in range(4)]
    (tmp_path / "outputs.csv").write_text("item,source,system,output\n" + "".join(rows))
    (tmp_path / "c.csv").write_text("item,output\n" + "".join(f"{n},c {n}\n" for n in range(4)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALHUB_URL", site_in_this_process)
    monkeypatch.setenv("EVALHUB_TOKEN", evalhub("account", "script", "--token").out.strip())
    create, fetch, judge = blocks("python", "python")
    names = {}
    exec(create + judge, names)
    for link in names["links"].values():
        token = link.strip("/").split("/")[-1]
        names["judge"](token, lambda text: {"a": 80, "b": 30}[text[0]] + int(text[-1]))
    exec(fetch, names)

    systems = names["report"]["criteria"]["score"]["systems"]
    assert [(one["name"], one["raw"]) for one in systems] == [("A", 81.5), ("B", 31.5)]
    assert len(names["gold"]) == 8
    assert vars(names["campaign"].progress()) == {"done": 16, "wanted": 24}


def test_every_route_in_the_api_pages_tables_exists(client):
    paths = json.loads(client.get("/api/schema/").content)["paths"]
    listed = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/(?!api)[^`]+)`", page("reference/api"))
    assert len(listed) > 80
    for method, path in listed:
        found = paths.get(f"/api/v1{path}") or paths[f"/api/v1/campaigns/{{slug}}{path}"]
        assert method.lower() in found, path


def test_every_label_in_the_first_study_is_on_a_page(world, owner):
    bold = re.findall(r"\*\*(.+?)\*\*", page("first-study"), re.DOTALL)
    labels = {" ".join(label.split()) for label in bold}
    assert len(labels) > 15
    campaign = f"/campaigns/{world.campaign.slug}/"
    setup = owner.post("/new/", {"outputs": file("a.txt", "One\n")}).url
    visited = ["/", "/new/", setup, campaign, f"{campaign}annotators/", f"{campaign}report/"]
    pages = "".join(owner.get(address).text for address in visited)
    pages += owner.post(campaign, {"state": "paused"}, follow=True).text
    texts = {" ".join(text.split()) for text in re.split("<[^>]*>", html.unescape(pages))}
    assert labels - texts == set()
