"""From upload through three annotators to the report and the gold file, in real browsers.

The annotators are simulated: each test scripts their answers, and works its figures out itself.
"""

import csv
import json
from itertools import combinations, permutations, product
from statistics import mean

import pytest
from playwright.sync_api import expect

from tests.support.annotator import AnnotatorPage
from tests.support.site import write_campaign

NAMES = ("Mei", "Jonas", "ليلى")
ITEMS, RATERS = range(3), range(3)
SOURCES = ["Der Zug kommt um neun.", "Heute regnet es stark.", "Wir kaufen frisches Brot."]
OUTPUTS = {
    "aspen": ["the train comes at nine", "it rains hard all day", "we buy some fresh bread"],
    "birch": ["the train comes on nine", "it rain strong all day", "we buys some fresh loaf"],
    "cedar": ["train nine", "rain today", "bread we"],
}
TWO = {name: OUTPUTS[name] for name in ("aspen", "birch")}


@pytest.fixture(scope="module")
def session(site, browser):
    """The cookies of a researcher who has used a one-time link."""
    with browser.new_context() as context:
        site.sign_in(context.new_page())
        return context.storage_state()


@pytest.fixture
def study(site, session, new_page, tmp_path):
    def written(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    def run(protocol, outputs, answer, sources=SOURCES, language="en"):
        """`answer(system, item, rater)` is what that rater says of that output."""
        page = new_page(storage_state=session)
        page.goto(site.url)
        page.get_by_role("link", name="New campaign").click()
        files = [written(f"{name}.txt", lines) for name, lines in outputs.items()]
        page.get_by_label("System outputs").set_input_files(files)
        page.get_by_label("Source", exact=True).set_input_files(written("source.txt", sources))
        page.get_by_role("button", name="Continue", exact=True).click()
        page.get_by_label("Output language").fill(language)
        choose(page, protocol)
        expect(page.frame_locator("iframe").get_by_text(sources[0]).first).to_be_visible()
        page.get_by_role("button", name="Open the campaign").click()
        link = page.get_by_label("Open link", exact=True).input_value()

        origin = {text: (name, n) for name, own in outputs.items() for n, text in enumerate(own)}
        for rater, name in enumerate(NAMES):
            annotator = join(new_page(), link, name)
            annotator.work(
                lambda task, rater=rater: {
                    one["key"]: answer(*origin[one["text"]], rater) for one in task["outputs"]
                }
            )
            assert annotator.state == "done"
            annotator.page.close()
        return results(page)

    return run


def choose(page, protocol):
    family = page.locator(f"details:has([name=protocol][value={protocol}])")
    if family.get_attribute("open") is None:
        family.locator("summary").click()
    family.locator(f"[value={protocol}]").check()


def join(page, link, name):
    annotator = AnnotatorPage(page)
    page.goto(link)
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.insert_text(name)
    page.keyboard.press("Enter")
    return annotator.settle()


def results(page):
    page.get_by_role("link", name="Report", exact=True).click()
    current = page.locator("main:not(:has(#report-status .notice)) .report")
    newer = page.get_by_role("link", name="Show a newer one")
    current.or_(newer).wait_for()
    while not current.count():
        with page.expect_navigation():
            newer.click()
        current.or_(newer).wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON", exact=True).click()
    report = json.loads(download.value.path().read_bytes())
    expect(page.locator(".report")).to_contain_text(report["answer"])
    assert {rater["name"] for rater in report["raters"]} == set(NAMES)
    page.get_by_label("Contents").select_option("gold")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["n"] for row in rows} == {"3"}
    gold = {(row["criterion"], row["system"], int(row["item"]) - 1): row for row in rows}
    return report["criteria"], gold


def figures(criterion, name="raw"):
    """Best first."""
    return {system["name"]: system[name] for system in criterion["systems"]}


def interval_alpha(units):
    """Krippendorff's definition, for units with equally many values."""
    within = mean((a - b) ** 2 for unit in units for a, b in permutations(unit, 2))
    everything = [value for unit in units for value in unit]
    return 1 - within / mean((a - b) ** 2 for a, b in permutations(everything, 2))


def test_direct_assessment(study):
    def score(system, item, rater):
        level = {"aspen": 80, "birch": 40}[system]
        return level + 5 * item - 4 * rater + (item * rater + level // 40) % 3

    criteria, gold = study("direct_assessment", TWO, lambda *which: {"score": score(*which)})
    units = {(s, i): [score(s, i, r) for r in RATERS] for s, i in product(TWO, ITEMS)}
    means = {s: mean(mean(units[s, i]) for i in ITEMS) for s in TWO}
    result = criteria["score"]
    assert figures(result) == pytest.approx(means)
    assert figures(result, "score") == pytest.approx(means, abs=1e-3)
    assert figures(result, "cluster") == {"aspen": 1, "birch": 2}
    assert result["agreement"]["alpha"]["value"] == pytest.approx(
        interval_alpha(list(units.values()))
    )
    values = {key: float(gold["score", *key]["value"]) for key in units}
    assert values == pytest.approx({key: mean(unit) for key, unit in units.items()}, abs=1e-3)


def test_rating(study):
    adequacy = {"aspen": ["555", "445", "544"], "birch": ["222", "332", "122"]}
    fluency = {"aspen": [3, 2, 3], "birch": [5, 4, 5]}

    def answer(system, item, rater):
        return {"adequacy": int(adequacy[system][item][rater]), "fluency": fluency[system][item]}

    criteria, gold = study("rating", TWO, answer)
    assert figures(criteria["adequacy"]) == pytest.approx({"aspen": 41 / 9, "birch": 19 / 9})
    assert list(figures(criteria["fluency"])) == ["birch", "aspen"]
    assert criteria["fluency"]["agreement"]["alpha"]["value"] == pytest.approx(1)
    # 10 of 18 pairs agree; the points 1 to 5 were used 1, 6, 2, 4 and 5 times.
    chance = (1 + 36 + 4 + 16 + 25) / 18**2
    kappa = (10 / 18 - chance) / (1 - chance)
    assert criteria["adequacy"]["agreement"]["fleiss_kappa"]["value"] == pytest.approx(kappa)
    for system, item in product(TWO, ITEMS):
        assert float(gold["fluency", system, item]["value"]) == pytest.approx(fluency[system][item])


def test_ranking(study):
    def rank(system, item, rater):
        order = {(0, 1): (2, 1, 3), (2, 2): (1, 2, 2)}.get((item, rater), (1, 2, 3))
        return order[list(OUTPUTS).index(system)]

    criteria, gold = study("ranking", OUTPUTS, lambda *which: {"rank": rank(*which)})
    result = criteria["rank"]
    assert list(figures(result)) == ["aspen", "birch", "cedar"]
    counts = {(c["a"], c["b"]): (c["wins"], c["ties"], c["losses"]) for c in result["comparisons"]}
    assert list(counts) == list(combinations(OUTPUTS, 2))
    assert list(counts.values()) == [(8, 0, 1), (9, 0, 0), (8, 1, 0)]
    assert [float(gold["rank", system, 1]["value"]) for system in OUTPUTS] == [1, 2, 3]


def test_post_editing_chinese(study):
    outputs = {
        "aspen": ["火车九点到", "今天下大雨", "我们买面包"],
        "birch": ["火车十点到", "昨天下小雨", "我们买包"],
    }

    def edit(_system, item, _rater):
        return {"edit": outputs["aspen"][item]}

    criteria, gold = study("post_edit", outputs, edit, language="zh")
    # Of five characters each: one replaced, two replaced, one inserted.
    hter = [1 / 5, 2 / 5, 1 / 5]
    assert figures(criteria["hter"]) == pytest.approx({"aspen": 0, "birch": mean(hter)})
    assert list(figures(criteria["hter"])) == ["aspen", "birch"]
    assert [float(gold["hter", "birch", item]["value"]) for item in ITEMS] == pytest.approx(hter)
    assert [gold["hter", "birch", item]["edit"] for item in ITEMS] == outputs["aspen"]


def test_ssa(study):
    prompts = ["I started baking.", "Any plans tonight?", "My dog is ill."]
    replies = {
        "aspen": ["Yeast or sourdough?", "A film, I think.", "Poor thing."],
        "birch": ["That is nice.", "I am a tree.", "Bananas are blue."],
    }
    # For each rater: 0 is not sensible, 1 sensible, 2 also specific.
    levels = {"aspen": ["222", "221", "112"], "birch": ["111", "001", "000"]}

    def answer(system, item, rater):
        level = int(levels[system][item][rater])
        return {"sensible": level > 0, "specific": level > 1}

    criteria, gold = study("ssa", replies, answer, sources=prompts)
    assert figures(criteria["sensible"]) == pytest.approx({"aspen": 1, "birch": 1 / 3})
    assert figures(criteria["specific"]) == pytest.approx({"aspen": 2 / 3, "birch": 0})
    assert figures(criteria["ssa"]) == pytest.approx({"aspen": 5 / 6, "birch": 1 / 6})
    assert [float(gold["sensible", "birch", item]["value"]) for item in ITEMS] == [1, 0, 0]


def test_a_message_outlasts_the_reload_that_ends_a_job(site, session, new_page, tmp_path):
    file = write_campaign(tmp_path, OUTPUTS, SOURCES, references=OUTPUTS["aspen"])
    page = new_page(storage_state=session)
    page.goto(f"{site.url}/campaigns/{site.create(file)['campaign']}/metrics/")
    page.locator("[name=chosen][value=chrf]").check()
    page.get_by_role("button", name="Save and compute").click()
    expect(page.locator("#metric-statuses")).to_contain_text("Outputs scored: 9")
    # This is how the server says that a wait is over.
    with page.expect_event("load"):
        page.route("**/metrics/", lambda route: route.fulfill(body=""), times=1)
    expect(page.get_by_text("The metrics are saved.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("The metrics are saved.")).to_have_count(0)
