"""Imported text stays text everywhere, and the pages ask nothing of other hosts."""

import csv
import json

from playwright.sync_api import expect

from tests.support.annotator import AnnotatorPage
from tests.support.site import score, write_campaign

MARKUP = '<img src="missing" class="planted"><script>document.title = "planted"</script>'
FORMULA = "=SUM(1,2)"
LATEX = r"\input{x} 100% & more_"


def test_markup_formulas_and_latex_stay_text(site, new_page, tmp_path):
    names = [FORMULA, LATEX, MARKUP]
    systems = {name: [f"{name} {line}" for line in range(3)] for name in names}
    file = write_campaign(
        tmp_path, systems, [MARKUP] * 3, name=MARKUP, annotators=[FORMULA, MARKUP]
    )
    made = site.create(file, annotators=0)
    slug, page, requested = made["campaign"], new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    annotator = AnnotatorPage(page, made["annotators"][0]["url"])
    expect(page.locator("#task")).to_contain_text(MARKUP)
    expect(page.locator(".planted")).to_have_count(0)
    annotator.answer({"a": {"score": 5}})
    assert all(url.startswith(site.url) for url in requested)
    for number, one in enumerate(made["annotators"]):
        site.rater(one).answer(
            lambda task, n=number: score(n + len(task["outputs"][0]["text"]))(task)
        )

    for name in ("report.html", "report.tex"):
        site.output("report", slug, "--out", tmp_path / name)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("body")).to_contain_text(MARKUP)
    expect(page.locator(".planted")).to_have_count(0)
    assert r"\input{x}" not in (tmp_path / "report.tex").read_text()

    site.output("export", slug, "--out", tmp_path / "export.csv")
    with (tmp_path / "export.csv").open(encoding="utf-8-sig") as export:
        assert not [cell for row in csv.reader(export) for cell in row if cell.startswith("=")]
    read_back = json.loads(site.output("analyze", tmp_path / "export.csv", "--json"))
    assert (
        read_back["criteria"]["score"]["systems"]
        == site.report(slug)["criteria"]["score"]["systems"]
    )
    assert {rater["name"] for rater in read_back["raters"]} == {FORMULA, MARKUP}
