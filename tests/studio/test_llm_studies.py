"""Studies of language models, from the upload to the report, by keyboard on a phone's width.

The annotators are simulated: each test scripts their answers, and works its figures out by hand.
"""

import gzip
import json
import re

import pytest
from playwright.sync_api import expect

from evalhub.core.paths import EXAMPLES
from tests.studio.test_whole_study import join, session  # noqa: F401
from tests.support.needs import shared_data

PHONE = (390, 800)


class Study:
    def __init__(self, site, page, new_page, folder):
        self.site, self.page, self.new_page, self.folder = site, page, new_page, folder
        self.received = []

    def upload(self, files, protocol):
        for name, rows in files.items():
            lines = [rows] if name.endswith(".json") else rows
            (self.folder / name).write_text("\n".join(map(json.dumps, lines)))
        self.page.goto(f"{self.site.url}/new/")
        self.page.get_by_label("System outputs").set_input_files([self.folder / n for n in files])
        self.page.get_by_role("button", name="Continue", exact=True).press("Enter")
        expect(self.page.locator("[name=protocol]:checked")).to_have_value(protocol)

    def open(self):
        self.page.get_by_role("button", name="Open the campaign").press("Enter")
        link = self.page.get_by_label("Open link", exact=True).input_value()
        page = self.new_page(*PHONE)
        page.on("response", lambda reply: "/api/" in reply.url and self.received.append(reply))
        return join(page, link, "Mei")

    def work(self, annotator, answer_for):
        def checked(task):
            assert annotator.page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
            return answer_for(task)

        annotator.work(checked)
        assert annotator.state == "done"

    def sent(self):
        return "".join(reply.text() for reply in self.received if reply.status == 200)

    def report(self):
        # The command waits for a current report, which the page then shows.
        self.site.report(re.search("/campaigns/([^/]+)/", self.page.url)[1])
        self.page.get_by_role("link", name="Report", exact=True).press("Enter")
        expect(self.page.locator(".report")).to_be_visible()
        assert self.page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name="JSON", exact=True).press("Enter")
        return json.loads(download.value.path().read_bytes())["criteria"]

    def row(self, caption, name):
        table = self.page.get_by_role("table", name=caption)
        return table.locator("tr", has_text=name).locator("td").all_text_contents()


@pytest.fixture
def study(site, session, new_page, tmp_path):  # noqa: F811
    return Study(site, new_page(*PHONE, storage_state=session), new_page, tmp_path)


def logged(name):
    with gzip.open(shared_data() / "llm" / "logs" / f"{name}.gz") as file:
        return json.load(file) if name.endswith(".json") else list(map(json.loads, file))


def example(name, item):
    rows = map(json.loads, (EXAMPLES / "data" / name).read_text("utf-8").splitlines())
    return [row for row in rows if row["item"] == item]


def raw(criterion):
    return {system["name"]: system["raw"] for system in criterion["systems"]}


def test_mt_bench_in_pairs(study):
    names = [f"mtbench_{one}.jsonl" for one in ("question", "answer_gpt-4", "answer_alpaca-13b")]
    files = {n: [row for row in logged(n) if row["question_id"] in (111, 112, 121)] for n in names}
    questions, better, _worse = ({row["question_id"]: row for row in one} for one in files.values())
    study.upload(files, "pairwise")
    study.page.get_by_label("both are bad").press("Space")
    study.page.get_by_label("how much better").press("Space")
    annotator = study.open()

    def answer(task):
        prompts = annotator.page.locator(".aligned .turn.user .passage")
        asked = [turn["prompts"][0]["text"] for turn in task["outputs"][0]["turns"]]
        [number] = [number for number, one in questions.items() if one["turns"] == asked]
        assert prompts.count() == 2
        assert (annotator.page.locator(".code .keyword").count() > 0) == (number == 121)
        ours, theirs = {111: (2, 2), 112: (1, 2), 121: (1, 3)}[number]
        text = "\n\n".join(better[number]["choices"][0]["turns"])
        return {
            one["key"]: {"preference": ours if one["text"] == text else theirs}
            for one in task["outputs"]
        }

    study.work(annotator, answer)
    assert not re.search("(?i)gpt-4|alpaca|model_id|answer_id", study.sent())
    result = study.report()["preference"]
    assert result["figures"]["systems"] == {
        "gpt-4": {"much_better": 1, "better": 1, "both_bad": 1},
        "alpaca-13b": {"much_worse": 1, "worse": 1, "both_bad": 1},
    }
    assert [system["name"] for system in result["systems"]] == ["gpt-4", "alpaca-13b"]
    assert list(raw(result).values()) == pytest.approx([1, 5 / 3])


def test_agent_traces(study):
    runs = [one for one in logged("tau_airline.json") if one["task_id"] == 0 and one["trial"] < 2]
    by_opening = {run["traj"][1]["content"]: run for run in runs}
    study.upload({"gpt-4o-airline.json": runs}, "agent_trace")
    annotator = study.open()
    page = annotator.page

    def answer(task):
        run = by_opening[task["outputs"][0]["turns"][0]["prompts"][0]["text"]]
        page.get_by_role("switch", name="Unfold").press("Space")
        calls = [call["function"] for one in run["traj"] for call in one.get("tool_calls") or ()]
        results = [one["content"] for one in run["traj"] if one["role"] == "tool"]
        shown = [re.sub(r"\s", "", one) for one in page.locator(".step.call").all_inner_texts()]
        for text, call, result in zip(shown, calls, results, strict=True):
            wanted = (call["name"], call["arguments"], result)
            assert all(re.sub(r"\s", "", part) in text for part in wanted)
        if run["trial"] == 0:
            return {"a": {"done": True, "wrong_step": 0}}
        step = int(page.locator(".step.call").first.get_attribute("data-step"))
        expected.update(median_step=step, tools={calls[0]["name"]: 1})
        return {"a": {"done": False, "wrong_step": step, "error_kind": "wrong_arguments"}}

    expected = {}
    study.work(annotator, answer)
    assert not re.search(r"gpt|call_\w{20}|Airline Agent Policy", study.sent())
    criteria = study.report()
    assert [list(raw(criteria[name]).values()) for name in ("done", "wrong_step")] == [[0.5]] * 2
    [steps] = criteria["wrong_step"]["figures"]["systems"].values()
    assert expected.items() <= steps.items()
    assert criteria["error_kind"]["n"] == 1
    expect(study.page.locator(".report")).to_contain_text("Wrong arguments")


def test_a_rubric(study):
    study.upload({"advice.jsonl": example("checklists.jsonl", "pan")}, "rubric")
    # The checks weigh 3, 5, 2 and −8.
    met = {"Turn off the heat": "123", "Put a lid on it a": "2", "Turn off the stov": "14"}

    def answer(task):
        own = met[task["outputs"][0]["text"][:17]]
        return {"a": {"met": {part: part in own for part in "1234"}}}

    study.work(study.open(), answer)
    assert "weight" not in study.sent()
    assert raw(study.report()["rubric"]) == {"aspen": 1, "birch": 0.5, "cedar": -0.5}
    assert study.row("Which checks", "Suggests water") == ["−8", "1", "0%", "0%", "100%"]
    assert study.row("Which checks", "turn off the heat") == ["+3", "1", "0%", "100%", "0%"]


def test_factuality(study):
    study.upload({"answers.jsonl": example("cited_answers.jsonl", "ferry")}, "factuality")
    annotator = study.open()
    page = annotator.page
    annotator.tab_to(page.locator(".output").get_by_role("button", name="Passage 2"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("A return ticket costs")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    labels = {
        "It leave": ["supported", "supported"],
        "Good que": ["no_claim", "supported", "not_found"],
        "It runs ": ["contradicted", "contradicted"],
    }

    def answer(task):
        own = labels[task["outputs"][0]["text"][:8]]
        return {"a": {"support": {str(number): label for number, label in enumerate(own, 1)}}}

    study.work(annotator, answer)
    criteria = study.report()
    assert raw(criteria["supported"]) == {"aspen": 1, "birch": 0.5, "cedar": 0}
    assert raw(criteria["contradicted"]) == {"aspen": 0, "birch": 0, "cedar": 1}
