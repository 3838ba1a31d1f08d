"""The question types under mouse, touch and input methods, and in any script."""

import json
import re

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from evalhub.protocols import example_path
from tests.support.endpoint import completion, endpoint
from tests.support.needs import ROOT
from tests.support.site import outputs

MIXED = "👩‍👩‍👧 cafe\u0301 𠮷野家很好 end"
ARABIC = "تأخرت الرحلة 214 إلى عمّان ساعتين"


def marked(commands, annotator, text):
    annotator.fill({"a": {"score": 50}})
    annotator.submit()
    [row] = [row for row in commands.judgments(annotator.slug) if row["criterion"] == "errors"]
    return [(text[s["start"] : s["end"]], s["severity"]) for s in json.loads(row["spans"])]


def word(page, text):
    return page.locator(".output .markable span").get_by_text(text, exact=True)


def test_spans_by_mouse_count_code_points_and_may_overlap(begin, commands):
    annotator = begin({"A": [MIXED]}, protocol="esa", language="zh")
    page = annotator.page
    first, last = word(page, "cafe\u0301").bounding_box(), word(page, "野").bounding_box()
    page.mouse.move(first["x"] + 1, first["y"] + 10)
    page.mouse.down()
    page.mouse.move(last["x"] + last["width"] - 1, last["y"] + 10, steps=3)
    page.mouse.up()
    page.locator(".marker").get_by_role("button", name="Minor").click()
    word(page, "家").click()
    word(page, "𠮷").click()
    page.get_by_role("button", name="Major").click()
    assert marked(commands, annotator, MIXED) == [("cafe\u0301 𠮷野", "minor"), ("𠮷野家", "major")]


def test_spans_by_touch_and_keys_in_right_to_left_text(begin, commands, new_page):
    page = new_page(390, 800, has_touch=True, is_mobile=True)
    annotator = begin({"A": [ARABIC]}, page, protocol="esa", language="ar")
    expect(page.locator(".output .passage")).to_have_attribute("dir", "rtl")
    word(page, "عمّان").tap()
    word(page, "214").tap()
    page.get_by_role("button", name="Submit").tap()
    expect(annotator.field("errors")).to_contain_text("Mark the selected words")
    page.get_by_role("button", name="Major").tap()
    for key in ("Home", "ArrowLeft", "Alt+Shift+ArrowRight", "1"):
        page.keyboard.press(key)
    assert marked(commands, annotator, ARABIC) == [("الرحل", "minor"), ("214 إلى عمّان", "major")]


def test_suggested_spans_are_kept_apart_from_the_final_ones(begin, commands, tmp_path):
    spans = [{"start": n, "end": n + 3, "severity": "minor"} for n in (0, 4, 8)]
    row = {"item": 1, "system": "A", "source": "s", "output": "one two six ten", "spans": spans}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    (tmp_path / "c.yaml").write_text("name: suggested\nprotocol: esa\ndata: rows.jsonl")
    annotator = begin(tmp_path / "c.yaml")
    page = annotator.page
    word(page, "two").click()
    page.get_by_role("button", name="Major").click()
    word(page, "six").click()
    page.get_by_role("button", name="Remove").click()
    word(page, "ten").click()
    page.keyboard.press("1")
    final = marked(commands, annotator, row["output"])
    assert final == [("one", "minor"), ("two", "major"), ("ten", "minor")]
    figures = commands.report(annotator.slug)["criteria"]["errors"]["figures"]["suggestions"]
    assert figures == {"judgments": 1, "suggested": 3} | dict.fromkeys(
        ["kept", "changed", "removed", "added"], 1
    )


def test_an_input_method_composes_undisturbed(begin, commands):
    annotator = begin({"A": ["天气很好"]}, protocol="post_edit", language="zh")
    page = annotator.page
    keyboard = page.context.new_cdp_session(page)
    for typed in ("jin", "jintian"):
        keyboard.send(
            "Input.imeSetComposition", {"text": typed, "selectionStart": 3, "selectionEnd": 3}
        )
    confirm = {"key": "Enter", "ctrlKey": True, "isComposing": True, "bubbles": True}
    page.locator("#task textarea").dispatch_event("keydown", confirm)
    keyboard.send("Input.insertText", {"text": "今天"})
    expect(page.locator(".changes ins")).to_have_text("今天")
    annotator.submit()
    [row] = commands.judgments(annotator.slug, "--all")
    assert (row["edit"], row["value"]) == ("今天天气很好", pytest.approx(2 / 6))


def test_ranking_by_drag_with_a_tie(begin, commands):
    annotator = begin(outputs("ABC", 1), protocol="ranking")
    page = annotator.page
    systems = {output["key"]: output["text"][0] for output in annotator.task["outputs"]}

    def drag(key, onto, depth):
        target = page.locator(f'.output[data-key="{onto}"]')
        position = {"x": 100, "y": depth * target.bounding_box()["height"]}
        handle = page.locator(f'.output[data-key="{key}"] .handle')
        handle.drag_to(target, target_position=position, force=True)
        page.wait_for_function("() => document.getAnimations().length === 0")

    drag("c", "a", 0.1)
    expect(page.locator(".output").first).to_have_attribute("data-key", "c")
    drag("b", "c", 0.5)
    annotator.submit()
    ranks = {row["system"]: row["value"] for row in commands.judgments(annotator.slug)}
    assert ranks == {systems["c"]: 1, systems["b"]: 1, systems["a"]: 2}


def test_several_labels_or_none(begin, commands):
    settings = {"protocol": "classification", "labels": ["rude", "false"], "multiple": True}
    annotator = begin(outputs("A", 2), **settings)
    annotator.answer({"a": {"label": ["rude", "false"]}})
    annotator.answer({"a": {"label": []}})
    stored = [(row["criterion"], row["value"]) for row in commands.judgments(annotator.slug)]
    assert stored == [(f"label:{name}", v) for v in ("yes", "no") for name in ("rude", "false")]


@pytest.mark.parametrize("markdown", [False, True])
def test_markup_in_an_output_stays_text(begin, markdown):
    text = "**bold** <img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](/b.png)"
    page = begin({"A": [text]}, markdown=markdown, instructions="<b>Be</b> *fair*").page
    expect(page.locator(".output")).to_contain_text(text.removeprefix("**bold**"))
    expect(page.locator("#task :is(img, a), #instructions b")).to_have_count(0)
    expect(page.locator(".output strong")).to_have_count(int(markdown))
    expect(page.locator("#instructions em")).to_have_text("fair")


def test_a_failing_bot_loses_no_turn(begin, tmp_path):
    replies = iter([(400, {})])
    with endpoint(lambda asked: next(replies, completion("Back again"))) as bot:
        bots = {"A": {"url": bot.url, "model": "m"}}
        settings = {"name": "failing", "protocol": "chat_quality", "bots": bots}
        (tmp_path / "c.yaml").write_text(yaml.safe_dump(settings))
        page = begin(tmp_path / "c.yaml").page
        page.keyboard.type("Hello\n")
        expect(page.get_by_text("The bot did not answer")).to_be_visible()
        page.get_by_role("textbox", name="Your message").fill("Half a thou")
        page.reload()
        page.get_by_role("button", name="Ask again").click()
        expect(page.locator(".turn .passage")).to_have_text(["Hello", "Back again"])
        expect(page.get_by_role("textbox", name="Your message")).to_have_value("Half a thou")


def test_the_new_protocol_in_the_docs(begin, commands, tmp_path):
    manual = (ROOT / "docs/questions.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"```yaml\n# (\S+\.yaml)\n(.*?)```", manual, re.DOTALL))
    assert len(files["faithfulness.yaml"].splitlines()) < 30
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    rows = "item,system,source,output\n1,A,It rained.,Rain fell.\n1,B,It rained.,Snow fell.\n"
    (tmp_path / "summaries.csv").write_text(rows)
    annotator = begin(tmp_path / "campaign.yaml")
    good = {"invented": [], "trust": 5, "publishable": True}
    bad = {"invented": [{"start": 0, "end": 4, "severity": "false"}], "trust": 2}
    bad["publishable"] = False
    annotator.work(lambda task: {"a": good if "Rain" in task["outputs"][0]["text"] else bad})
    criteria = commands.report(annotator.slug)["criteria"]
    raw = {name: {s["name"]: s["raw"] for s in one["systems"]} for name, one in criteria.items()}
    assert raw == {
        "trust": {"A": 5, "B": 2},
        "invented": {"A": 0, "B": 3},
        "publishable": {"A": 1, "B": 0},
        "comment": {},
    }


@pytest.mark.parametrize(
    ("name", "scheme"),
    [
        *[(name, "light") for name in ("ranking", "mqm", "caption_quality", "pyramid", "ssa")],
        *[(name, "dark") for name in ("esa", "post_edit", "pairwise", "task_dialogue")],
    ],
)
def test_axe_finds_nothing_serious(begin, new_page, name, scheme):
    page = begin(example_path(name), new_page(color_scheme=scheme)).page
    page.keyboard.press("ArrowRight")
    page.keyboard.press("1")
    found = Axe().run(page).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == []
