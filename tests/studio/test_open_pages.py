"""Pages that are left open, and downloads, while judgments keep coming."""

import lxml.html
import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotations.analysis.reports import current_report
from annotations.campaigns.services import mark_changed
from annotations.collection.setup.update import change_settings
from tests.studio.test_results import counts
from tests.studio.world import run_jobs
from tests.support.campaigns import rater_for, raters
from tests.support.site import outputs, score

WAIT = {"timeout": 60_000}


def test_a_download_waits_for_what_had_come_and_not_for_a_crowd_at_work(world, owner):
    file, rater = f"/campaigns/{world.campaign.slug}/report.json", rater_for(world.annotator)
    rater.answer(score(20), most=1)
    waiting = owner.get(file).url
    assert owner.get(waiting).status_code == 202
    run_jobs()
    rater.answer(score(20), most=1)
    ready = owner.get(waiting)["Refresh"].removeprefix("0; url=")
    assert counts(owner.get(ready).json()) == 11
    assert owner.get(file).status_code == 302
    # Such as an exclusion: the address that was good a moment ago is no longer.
    mark_changed(world.campaign)
    assert owner.get(ready).status_code == 302


def test_the_table_of_several_language_pairs_waits_too(world, owner):
    rater_for(world.annotator).answer(score(20), most=1)
    waiting = owner.get("/series/all-pairs/?format=tex").url
    assert "Bringing the report up to date" in owner.get(waiting).text
    run_jobs()
    assert "tabular" in owner.get(owner.get(waiting)["Refresh"].removeprefix("0; url=")).text


def test_an_open_datasheet_learns_that_it_is_behind(world, owner):
    address = reverse("studio:datasheet", args=[world.campaign.slug])
    current_report(world.campaign)
    page = lxml.html.fromstring(owner.get(address).text)
    status = address + page.get_element_by_id("report-status").get("data-from")
    assert "is behind" not in owner.get(status).text
    rater_for(world.annotator).answer(score(20), most=1)
    assert "is behind" in owner.get(status).text
    assert owner.get(address, {"format": "md"}).url.endswith("&wait")
    run_jobs()
    current_report(world.campaign)
    assert "Show a newer one" in owner.get(status).text


@pytest.fixture
def opened(live_server, owner, new_page):
    def open_page(address):
        page = new_page()
        cookies = owner.cookies.values()
        page.context.add_cookies(
            [{"name": c.key, "value": c.value, "url": live_server.url} for c in cookies]
        )
        page.clock.install()
        page.goto(live_server.url + address)
        return page

    return open_page


@pytest.fixture(scope="module", autouse=True)
def queries_beside_playwright():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield


def test_open_tabs_follow_the_work_or_say_that_they_are_behind(live_server, launch, opened):
    texts = outputs("ABC", 8)
    campaign = launch(texts, references=texts["A"], raters_per_item=2)
    (rater,) = raters(campaign, 1)
    report, metrics = (
        opened(f"/campaigns/{campaign.slug}/{tab}/") for tab in ("report", "metrics")
    )

    def shows(page, text):
        page.clock.fast_forward(5000)
        expect(page.locator("main")).to_contain_text(text, **WAIT)

    shows(report, "No judgments yet")
    rater.answer(score(50), most=5)
    current_report(campaign)
    shows(report, "5 judgments")
    expect(report.locator("#report-status")).to_have_text("")
    rater.answer(lambda task: score(len(task["source"]) + ord(task["outputs"][0]["text"][0]))(task))
    shows(report, "This report is behind the latest judgments.")

    change_settings(campaign, {"metrics": ["chrf"]})
    current_report(campaign)
    shows(metrics, "Which metric should I use?")
    shows(report, "Show a newer one")
    raters(campaign, 1)[0].answer(score(50), most=1)
    shows(metrics, "This advice is behind")

    report.get_by_role("link", name="LaTeX table").click()
    shows(report, "Bringing the report up to date")
    with report.expect_download() as download:
        run_jobs()
    assert "tabular" in download.value.path().read_text()
