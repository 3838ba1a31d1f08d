"""docs/api.md and docs/first-study.md say what the site does."""

import csv
import html
import json
import re

from tests.support.needs import ROOT

API = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


def test_the_api_pages_code_runs_a_study(site, tmp_path, monkeypatch):
    for name in ("source", "a", "b", "c"):
        (tmp_path / f"{name}.txt").write_text("".join(f"{name} {n}\n" for n in range(4)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALHUB_URL", site.url)
    monkeypatch.setenv("EVALHUB_TOKEN", site.output("account", "script", "--token").strip())
    create, fetch, change, judge = re.findall(r"```python\n(.*?)```", API, re.DOTALL)
    names = {}
    exec(create + judge, names)
    for annotator in names["links"]["annotators"]:
        names["judge"](annotator["token"], lambda text: {"a": 80, "b": 30}[text[0]] + int(text[-1]))
    exec(fetch + change, names)

    systems = names["report"]["criteria"]["score"]["systems"]
    assert [(one["name"], one["raw"]) for one in systems] == [("A", 81.5), ("B", 31.5)]
    with (tmp_path / "gold.csv").open(encoding="utf-8-sig") as gold:
        assert len(list(csv.DictReader(gold))) == 8
    assert names["effect"]["tasks_added"] == 8
    progress = names["api"].get(f"/campaigns/{names['slug']}").json()["progress"]
    assert progress["systems"]["C"] == {"done": 0, "wanted": 8}


def test_every_route_in_the_api_pages_tables_exists(client):
    paths = json.loads(client.get("/api/schema/").content)["paths"]
    listed = re.findall(r"`(GET|POST|PUT|DELETE) (/(?!api)[^`]+)`", API)
    assert len(listed) > 30
    for method, path in listed:
        found = paths.get(f"/api/v1{path}") or paths[f"/api/v1/campaigns/{{slug}}{path}"]
        assert method.lower() in found, path


def test_every_label_in_the_first_study_is_on_a_page(world, owner):
    guide = (ROOT / "docs" / "first-study.md").read_text(encoding="utf-8")
    addresses = [address for name, address in world.addresses().items() if "studio:" in name]
    pages = "".join(owner.get(address).getvalue().decode(errors="replace") for address in addresses)
    pages += owner.post(f"/campaigns/{world.campaign.slug}/", {"state": "paused"}, follow=True).text
    pages = html.unescape(pages)
    labels = {" ".join(label.split()) for label in re.findall(r"\*\*(.+?)\*\*", guide, re.DOTALL)}
    assert len(labels) > 20
    assert [label for label in labels if f">{label}<" not in pages] == []
