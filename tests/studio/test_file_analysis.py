"""Old spreadsheets, analysed by someone who has only the page."""

import json

import lxml.html
import pytest
from playwright.sync_api import expect

from tests.report.test_assisted import scored
from tests.studio.world import file, filled_in, run_jobs, with_token
from tests.support.needs import ROOT

CASES = ROOT / "tests/formats/cases"


def table(header, systems=("A", "B")):
    rows = (
        f"{item};{system};{4 - 2 * place},5;{4 - 2 * place + item % 2};{3 - place + item % 3}"
        for item in range(1, 7)
        for place, system in enumerate(systems)
    )
    return "\n".join(["Simulated ratings;;;;", header, *rows])


def upload(browser, text, name="old.csv"):
    url = browser.post("/analyses/", {"judgments": file(name, text)}).url
    run_jobs()
    return url


def settle(browser, url, **fields):
    chosen = {f"column-{name}": value for name, value in fields.items()}
    page = browser.get(url)
    # A browser sends empty fields too.
    empty = dict.fromkeys(lxml.html.fromstring(page.text).xpath("//input[@type='text']/@name"), "")
    reply = browser.post(url, empty | filled_in(page, "method") | chosen)
    run_jobs()
    return reply


def report(browser, url):
    return browser.get(url[:-1] + ".json").json()


def words(browser, url):
    return lxml.html.fromstring(browser.get(url).text).text_content()


def test_a_google_forms_grid_goes_from_upload_to_its_report(site, new_page):
    page = new_page()
    site.sign_in(page)
    page.goto(f"{site.url}/analyses/")
    page.get_by_label("Files of judgments").set_input_files(CASES / "forms-grid/in.csv")
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_text("Each row seems to be one person")).to_be_visible(timeout=60_000)
    preview = page.get_by_role("region", name="The judgments that this gives")
    expect(preview.locator("dd")).to_have_text(["6", "3", "8", "1"])

    pattern = page.get_by_label("Or a pattern for their headers")
    pattern.fill("Sentence {system}: {*} [{item}]")
    expect(preview.locator("dd")).to_have_text(["3", "6", "8", "1"], timeout=60_000)
    pattern.fill("Sentence {item}: {criterion} [{system}]")
    expect(preview.locator("dd")).to_have_text(["6", "3", "8", "1"], timeout=60_000)
    page.get_by_label("Direction of “how fluent is each translation?”").select_option("higher")
    page.get_by_role("button", name="Analyse").click()

    expect(page.get_by_role("heading", name="Downloads")).to_be_visible(timeout=60_000)
    [result] = page.request.get(page.url[:-1] + ".json").json()["criteria"].values()
    assert result["direction_known"]
    assert {one["name"]: round(one["raw"], 2) for one in result["systems"]} == {
        "Model A": 4.15,
        "Model B": 3.33,
        "Model C": 2.44,
    }


@pytest.mark.parametrize(
    ("change", "criteria", "raters"),
    [({}, 1, 3), ({"value": ["Anna", "Ben"]}, 1, 2), ({"each": "criterion"}, 3, 1)],
)
def test_a_proposal_is_confirmed_or_changed(owner, change, criteria, raters):
    url = upload(owner, table("item;system;Anna;Ben;Cleo"))
    assert "could each be a criterion, a rater or a system" in words(owner, url)
    assert owner.get(url[:-1] + ".json").status_code == 404
    settle(owner, url, **change)
    found = report(owner, url)
    assert (len(found["criteria"]), len(found["raters"])) == (criteria, raters)
    assert "say which way is better" in words(owner, url)
    assert "--" not in words(owner, url)


@pytest.mark.parametrize(
    ("case", "criterion", "n"),
    [
        ("stray-winner/in.csv", "best_coh", 142),
        ("pair-boolean-winner/in.json", "overall_writer_better", 36),
        ("pearmut-logs/sev.jsonl", "mqm", 48),
        ("none-as-label/in.csv", "label", 28),
    ],
)
def test_the_form_holds_the_whole_proposal(owner, case, criterion, n):
    url = upload(owner, (CASES / case).read_text(), case.split("/")[1])
    settle(owner, url)
    assert report(owner, url)["criteria"][criterion]["n"] == n


def test_a_choice_that_cannot_be_applied_is_explained_and_kept(owner):
    url = upload(owner, table("Which?;Made by;Anna;Ben;Cleo"))
    settle(owner, url, patterns="Q{item}", rater="Made by")
    page = owner.get(url)
    assert "There is no column Q{item}" in page.text
    assert filled_in(page, "method")["column-patterns"] == ["Q{item}"]


def test_a_downloaded_mapping_reads_another_file(owner):
    first = upload(owner, table("item;rater;Old;New;Newer", systems=("r1", "r2")))
    settle(owner, first, value=["Old", "New"])
    mapping = owner.get(first[:-1] + ".yaml").text
    second = upload(owner, table("item;rater;Old;New;Newer", systems=("r3", "r4")))
    assert (
        "m.yaml, line 1: This is no mapping"
        in settle(owner, second, file=file("m.yaml", "a: 1")).text
    )
    settle(owner, second, file=file("m.yaml", mapping))
    [criterion] = report(owner, second)["criteria"].values()
    assert {system["name"] for system in criterion["systems"]} == {"Old", "New"}


def test_a_script_is_asked_too_and_sends_the_mapping_back(world):
    script, text = with_token(world.users["outsider"]), table("item;system;Anna;Ben;Cleo")

    def job(**more):
        started = script.post("/api/v1/analyses", {"files": file("r.csv", text), **more})
        run_jobs()
        return script.get(started["Location"]).json()

    offered = job()["error"].partition("send it as the mapping: ")[2]
    shown = script.post("/api/v1/columns", {"file": file("r.csv", text), "kind": "judgments"})
    assert json.loads(offered).items() <= shown.json()["mapping"].items()
    address = "/api/v1/analyses/" + job(mapping=offered)["result"]["analysis"]
    assert len(script.get(address).json()["raters"]) == 3


@pytest.mark.parametrize(
    ("first", "asked"), [(0, "The ranking rests on people alone"), (1, "ids of these scores start")]
)
def test_a_judges_scores_of_unjudged_items_narrow_an_uploaded_ranking(owner, first, asked):
    rows = scored(60).assign(rater="r")
    people = rows.query("item % 3 == @first").drop(columns="gpt")
    tables = {"judgments": people, "scores": rows[["item", "system", "gpt"]]}
    files = {name: file(f"{name}.csv", one.to_csv(index=False)) for name, one in tables.items()}
    url = owner.post("/analyses/", files).url
    run_jobs()
    assert asked in words(owner, url)
    owner.post(url, filled_in(owner.get(url), "method") | {"control_variate": "gpt"})
    run_jobs()
    variate = report(owner, url)["criteria"]["score"]["control_variate"]
    assert (variate["items"], variate["variance_ratio"] < 0.6) == (60, True)
    assert filled_in(owner.get(url), "method")["control_variate"] == ["gpt"]
