"""Participants in a browser, from a panel's link to its completion address.

Prolific's address is only read from the page, never opened.
"""

import httpx
import pytest

from tests.support.annotator import AnnotatorPage
from tests.support.endpoint import endpoint
from tests.support.site import outputs, score, write_campaign

COMPLETION = "https://app.prolific.com/submissions/complete?cc="
QUALITY = {
    "consent": "We store your scores and the time that you take.",
    "background": [
        {"name": "native", "prompt": "Is German your first language?", "options": ["Yes", "No"]}
    ],
    "qualification": [
        {"source": "Good morning", "output": "Guten Morgen", "answer": {"score": "70..100"}},
        {"source": "Good night", "output": "Kartoffel", "answer": {"score": "0..30"}},
    ],
}


def knowing(task):
    return score(10 if task["outputs"][0]["text"] == "Kartoffel" else 90)(task)


@pytest.fixture(scope="module")
def study(site, tmp_path_factory):
    file = write_campaign(
        tmp_path_factory.mktemp("study"),
        outputs("AB", 2),
        quality=QUALITY,
        panel={"provider": "prolific", "codes": {"completed": "DONE1", "screened_out": "OUT1"}},
        pay={"reward": 2, "per_task": 0.05},
    )
    return site.create(file, annotators=0)


@pytest.fixture(scope="module")
def sheet(site, study):
    (owner, *_others) = site.output("account", "--list").split()
    headers = {"Authorization": f"Bearer {site.output('account', owner, '--token', 'pay').strip()}"}
    address = f"{site.url}/api/v1/campaigns/{study['campaign']}/payments?panel_ids=true"

    def row_of(participant):
        rows = httpx.get(address, headers=headers, timeout=60).json()["sheet"]
        return next(row for row in rows if row["panel_id"] == participant)

    return row_of


def through_the_door(page, study, participant):
    person = AnnotatorPage(page)
    page.goto(f"{study['join_url']}?PROLIFIC_PID={participant}&STUDY_ID=s&SESSION_ID=x")
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="I agree to take part").click()
    page.get_by_label("Yes").check()
    page.get_by_role("button", name="Continue").click()
    return person.settle()


def test_a_participant_fails_then_passes_the_test_and_completes(new_page, study, sheet):
    page = new_page(width=390)
    person = through_the_door(page, study, "p-passes")
    person.work(score(90), most=1)
    person.answer(score(90)(person.task))
    assert "You answered 1 of 2 correctly." in person.settle().page.inner_text("body")
    page.keyboard.press("Enter")
    tasks = person.work(knowing)
    assert [task.get("practice") for task in tasks] == ["qualification"] * 2 + [None] * 4
    assert (person.state, page.inner_text("#code strong")) == ("done", "DONE1")
    assert page.get_attribute("a#exit", "href") == COMPLETION + "DONE1"
    row = sheet("p-passes")
    assert (row["status"], row["tasks"], row["total"]) == ("completed", 8, 2)
    assert row["background:native"] == "Yes"


def test_a_participant_who_is_screened_out_is_still_on_the_payment_sheet(new_page, study, sheet):
    page = new_page()
    person = through_the_door(page, study, "p-fails")
    assert len(person.work(score(50))) == 4
    assert person.state == "stopped"
    assert page.get_attribute("a#exit", "href") == COMPLETION + "OUT1"
    row = sheet("p-fails")
    assert (row["status"], row["tasks"], row["total"]) == ("screened_out", 4, 0.2)


def test_someone_finishes_early_and_lands_at_another_panel(new_page, site, tmp_path):
    with endpoint(lambda received: (200, b"Credited")) as panel:
        redirects = {"completed": panel.url + "/credit?who={id}"}
        settings = {"provider": "generic", "id_parameter": "id", "redirects": redirects}
        study = site.create(write_campaign(tmp_path, outputs(), panel=settings), annotators=0)
        page = new_page()
        person = AnnotatorPage(page)
        page.goto(study["join_url"] + "?id=s17")
        page.get_by_role("button", name="Start").click()
        person.work(score(50), most=1)
        page.click("a#leave")
        page.get_by_role("button", name="Finish now").click()
        page.click("a#exit")
        page.wait_for_url(f"{panel.url}/**")
    assert panel.requests[0].path == "/credit?who=s17"
