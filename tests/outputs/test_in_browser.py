"""The tab in Chromium: what raters saw is seen again, with their answers laid over it."""

import random
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from annotations.collection.links import personal_url
from annotations.collection.loaded_annotator import load_annotator
from annotations.collection.models import Chat, Judgment, Task
from annotations.commands.finished_example import create_finished_example
from evalhub.protocols import example_path, presets
from tests.outputs.tab import Tab, judge
from tests.studio.test_accessibility import findings, queries_beside_playwright  # noqa: F401
from tests.support.campaigns import counted, raters

PLANTED = "埋下的 marker"
MATERIAL = """(root) => Promise.all([
    ...[...root.querySelectorAll(".passage, table.facts, details.folded")]
        .filter((one) => !one.closest(".question, .outputs[hidden]")).map((one) => one.textContent),
    ...[...root.querySelectorAll("img.media")]
        .map((one) => one.decode().then(() => `a picture of ${one.naturalWidth} px`)),
])"""


class Visitor:
    def __init__(self, page, server):
        self.page, self.server = page, server

    def open(self, tab, query=""):
        cookies = [{"name": c.key, "value": c.value} for c in tab.client.cookies.values()]
        self.page.context.add_cookies([one | {"url": self.server} for one in cookies])
        self.page.goto(f"{self.server}{tab.address}?{query}")
        return self.drawn()

    def drawn(self):
        self.page.wait_for_selector("#work[data-state=drawn]")
        return self.page

    def send(self, button):
        with self.page.expect_navigation():
            button.click()
        return self.drawn()

    def material(self, root):
        return set(root.evaluate(MATERIAL))

    def task_page(self, rater):
        self.page.goto(self.server + urlsplit(personal_url(rater.annotator)).path)
        self.page.wait_for_selector("#work[aria-busy=false][data-state=working]")
        return self.material(self.page.locator("#work"))


@pytest.fixture
def visitor(live_server, transactional_db, new_page):
    return Visitor(new_page(width=390), live_server.url)


def chat_if_asked(rater, campaign):
    if chat := campaign.protocol.chat:
        task = Task.objects.get(public_id=rater.work()["task"]["id"])
        roles = ["user", "assistant"] * (chat.min_turns // 2)
        turns = [
            {"role": r, "text": f"Turn {n} {task.pk}", "source": ""} for n, r in enumerate(roles)
        ]
        Chat.objects.create(task=task, turns=turns)


def answer(rater, campaign, quality, words=""):
    """As a simulated rater would, with `words` after whatever they write. Gives the task's id."""
    task = rater.work()["task"]
    screen = load_annotator(rater.annotator.token).task(task["id"]).screen
    if chat := Chat.objects.filter(task__public_id=task["id"]).first():
        screen.context = chat.turns
    qualities = {one.key: quality if one.key == "a" else 0.5 for one in screen.outputs}
    answers = campaign.protocol.simulate(screen, qualities, random.Random(1))
    for question in task["questions"]:
        if question["type"] in ("text", "edit"):
            answers["task" if question["about"] == "screen" else "a"][question["name"]] += words
    assert rater.send(task, answers).status_code == 200
    return task["id"]


def filter_for(planted, rows):
    """And the outputs that it should lead to."""
    if PLANTED in f"{planted['value']} {planted.get('edit')}":
        return {"search": PLANTED}, {planted["output"]}
    said = planted["criterion"], planted["value"]
    alike = {row["output"] for row in rows if (row["criterion"], row["value"]) == said}
    return {"answer": "{}={}".format(*said)}, alike


def test_for_every_preset_a_planted_answer_is_found_beside_what_its_rater_saw(launch, visitor):
    # In one browser profile and one database, which cost more than a preset does.
    for preset in presets():
        try:
            find_a_planted_answer(preset, launch, visitor)
        except Exception as error:
            error.add_note(f"With the preset {preset.name}")
            raise


def find_a_planted_answer(preset, launch, visitor):
    campaign = launch(example_path(preset.name))
    [rater] = raters(campaign, 1)
    chat_if_asked(rater, campaign)
    answer(rater, campaign, 1)
    while rater.work()["task"].get("stage") == 0:
        answer(rater, campaign, 1)
    chat_if_asked(rater, campaign)
    seen = visitor.task_page(rater)
    task = answer(rater, campaign, 0, f" {PLANTED}")
    rows = counted(campaign)
    planted = next(row for row in rows if row["task"] == task)

    query, expected = filter_for(planted, rows)
    page = visitor.open(Tab(campaign), urlencode(query))
    found = page.locator(".column:not(.rival)").evaluate_all("all => all.map((one) => one.id)")
    assert set(found) == {f"output-{key}" for key in expected}
    column = page.locator(f"#output-{planted['output']}")
    expect(column.locator("a.rater").first).to_have_text(rater.annotator.name)
    assert seen or preset.chat
    assert seen <= visitor.material(page.locator("article", has=column))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_spans_and_edits_lie_over_the_text_and_markup_stays_text(launch, visitor):
    texts, markup = {"A": ["A 😀 <b>cat</b> sat"]}, "<img src=x onerror=alert(1)>"
    edited = Tab(launch(texts, protocol="post_edit"))
    question = edited.campaign.protocol.questions[0]
    judge(edited.campaign, "ana", lambda at: {question.name: "A 😀 <b>cat</b> stood"})
    expect(visitor.open(edited).locator(".edit :is(del, ins)")).to_have_text(["sat", "stood"])

    questions = [{"name": name, "type": name} for name in ("spans", "text")]
    tab = Tab(launch(texts, protocol={"name": "own", "questions": questions}))
    for name, start, end in (("ana", 2, 7), ("bo", 4, 10)):
        given = {"spans": [{"start": start, "end": end, "severity": "minor"}], "text": markup}
        judge(tab.campaign, name, lambda at, given=given: given)
    page = visitor.open(tab, "search=onerror")
    marks = page.locator(".seen mark")
    expect(marks).to_have_text(["😀", "<b>", "cat"])
    page.locator(".answers a.rater", has_text="bo").first.focus()
    expect(marks).to_have_text(["<b>cat"])
    expect(page.locator(".written").last).to_have_text(markup)
    assert not page.locator("article img, .passage b").count()
    assert page.evaluate("[...CSS.highlights.get('found')].map(String)") == ["onerror"] * 2


def test_the_demos_study_is_browsed_by_keys_noted_and_adjudicated(visitor):
    tab = Tab(create_finished_example())
    # Who comments on what is left to chance.
    comments = [
        (int(one.task.unit.item.key), *one.task.unit.systems, one.answers["a"]["comment"])
        for one in Judgment.objects.filter(task__annotator__campaign=tab.campaign)
        if one.answers["a"].get("comment")
    ]
    negated = sorted({item for item, *_systems, said in comments if "negation" in said.lower()})
    assert len(tab.results("has=comment")) == len({one[:-1] for one in comments}) > 25
    assert tab.found("search=negation&severity=major") == [f"{n}dogwood" for n in negated] != []
    page = visitor.open(tab)
    for _press in range(page.locator("article").count()):
        page.keyboard.press("j")
    expect(page.locator("article:focus > header h2")).to_have_text("Item 6")
    page.keyboard.press("j")
    expect(page.locator("article:focus > header h2")).to_have_text("Item 7")
    page.keyboard.press("k")
    expect(page.locator("article:focus > header h2")).to_have_text("Item 6")

    page.keyboard.press("/")
    page.keyboard.type("tablet")
    page.get_by_text("Filter and sort").click()
    page.select_option("[name=system]", "cedar")
    page.select_option("[name=on]", "mean:score")
    page.fill("[name=value]", "85")
    visitor.send(page.get_by_role("button", name="Apply"))
    assert page.url.endswith("?search=tablet&system=cedar&mean=score%3C%3D85")
    visitor.send(page.get_by_role("switch", name="Adjudicate"))
    page.get_by_text("Tag or note").click()
    page.fill("[name=new]", "Dosage")
    visitor.send(page.get_by_role("button", name="Save"))
    page.locator(".seen .passage").evaluate(
        "(text) => getSelection().setBaseAndExtent(text.firstChild, 5, text.firstChild, 8)"
    )
    expect(page.locator("[data-words]")).to_have_value("one")
    page.get_by_role("checkbox", name="or Major").check()
    visitor.send(page.get_by_role("button", name="Set as gold"))
    [output] = tab.results("note=Dosage")
    spans = output["decisions"][0]["extra"]["spans"]
    assert [output["text"][one["start"] : one["end"]] for one in spans] == ["one", "or"]
    assert findings(page) == []
