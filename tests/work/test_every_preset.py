"""Each preset's example, answered by keyboard on a narrow page, gives the report it should."""

import re
from collections import defaultdict
from statistics import fmean

import pytest
import yaml

from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.formats.items import read_items
from evalhub.protocols import example_path, presets
from tests.support.endpoint import completion, endpoint

PAGE_BYTES = """() => performance.getEntries()
    .filter((entry) => !/\\/(api|media)\\//.test(entry.name))
    .reduce((total, entry) => total + (entry.decodedBodySize ?? 0), 0)"""


class Script:
    """Answers that differ from task to task, each with the figure it should give, by hand."""

    def __init__(self, task, number, item):
        self.number, self.item = number, item
        self.answers, self.values = defaultdict(dict), defaultdict(dict)
        for question in task["questions"]:
            for place, output in enumerate(task["outputs"]):
                key = "task" if question["about"] == "screen" else output["key"]
                answer, values = getattr(self, question["type"])(question, output["text"], place)
                self.answers[key][question["name"]] = answer
                self.values[output["text"]] |= values

    def scale(self, question, text, place):
        value = 1 + (self.number + len(question["name"])) % question["maximum"]
        return value, {question["name"]: value}

    def slider(self, question, text, place):
        return 73 - self.number, {"score": 73 - self.number}

    def step(self, question, text, place):
        return 1, {"wrong_step": 1}

    def choice(self, question, text, place):
        if parts := [part["id"] for part in question.get("parts", [])]:
            answer = dict.fromkeys(parts, "not_found") | {"1": "supported"}
            return answer, {"supported": 1 / len(parts), "contradicted": 0}
        return question["options"][1]["value"], {}

    def yes_no(self, question, text, place):
        name = question["name"]
        if question.get("each") == "turn":
            # Of seven replies six are sensible, and two of those specific.
            yes = {"sensible": ["2", "4", "6", "8", "10", "12"], "specific": ["2", "6"]}[name]
            answer = {str(turn): str(turn) in yes for turn in range(2, 15, 2)}
            return answer, {name: len(yes) / 7, "ssa": 4 / 7}
        if question.get("each") == "check":
            weights = [check["weight"] for check in self.item.material["rubric"]]
            met = {part["id"]: part["id"] != "2" for part in question["parts"]}
            most = sum(weight for weight in weights if weight > 0)
            return met, {"rubric": (sum(weights) - weights[1]) / most}
        if question.get("each"):
            parts = [part["id"] for part in question["parts"]]
            # The first unit weighs 3, and there are three references. Of the weights 3, 1 they
            # hold 4/3 units each; of the imported 3, 3, 2, 1, 1, 1 they hold 11/3.
            best = {2: 3 + 1 / 3, 6: 8 + 2 / 3}[len(parts)]
            values = {"lite_pyramid": 1 / len(parts), "pyramid": 3 / best}
            return {part: part == "1" for part in parts}, values
        yes = name != "specific" or self.number == 0
        return yes, {name: yes} | ({"ssa": (1 + yes) / 2} if name == "specific" else {})

    def quiz(self, question, text, place):
        first, second = self.item.material["questions"]
        wrong = next(option for option in second["options"] if option != second["answer"])
        return {"1": first["answer"], "2": wrong}, {"accuracy": 0.5}

    def gaps(self, question, text, place):
        first = re.match(r"\w+", self.item.source.removeprefix(question["pieces"][0]))[0]
        guesses = [first.upper()] + ["?"] * (len(question["letters"]) - 1)
        return guesses, {"guessed": 1 / len(guesses)}

    def rank(self, question, text, place):
        if question["style"] == "best_worst":
            return [2, 1, 3, 2][place], {"rank": [0, 1, -1, 0][place]}
        rank = [2, 1, 2][place]
        return rank, {question["name"]: rank}

    def text(self, question, text, place):
        return f"My own words, {self.number}.", {}

    def edit(self, question, text, place):
        # One Chinese character more is one insertion; a number is one token.
        tokens = len(re.findall(r"[0-9.]+|\S", text)) + 1
        return f"请{text}", {"hter": 1 / tokens}

    def units(self, question, text, place):
        return [{"text": "All say", "in": list("abc")}, {"text": "One says", "in": ["a"]}], {}

    def spans(self, question, text, place):
        category = "Accuracy/Mistranslation" if question["categories"] else ""
        first_word = {"start": 0, "end": re.search(r"\w+('\w+)?", text).end(), "severity": "minor"}
        spans = [first_word, {"side": "missing", "severity": "major"}][: 2 - self.number % 2]
        name = "mqm" if category else "errors"
        return [span | {"category": category} for span in spans], {name: 6 - 5 * (self.number % 2)}

    def stopwatch(self, question, text, place):
        return None, {}


@pytest.fixture
def bots():
    with endpoint(lambda asked: completion(f"Is it so, {len(asked.json['messages'])}?")) as served:
        yield served


def with_own_bots(path, folder, url):
    settings = yaml.safe_load(path.read_text(encoding="utf-8"))
    for bot in settings["bots"].values():
        bot["url"] = url
    if "data" in settings:
        settings["data"] = str(path.parent / settings["data"])
    (folder / path.name).write_text(yaml.safe_dump(settings))
    return folder / path.name


@pytest.mark.parametrize("preset", presets(), ids=lambda preset: preset.name)
def test_a_preset_from_its_example_to_its_report(preset, begin, commands, new_page, bots, tmp_path):
    path = example_path(preset.name)
    items = list(read_items(read_campaign_file(path)[0], path.parent))
    file = with_own_bots(path, tmp_path, bots.url) if preset.chat else path
    annotator = begin(file, new_page(390, 800))
    page = annotator.page
    is_plain = not page.locator('link[href$="reading.css"], .markable').count()
    assert 20_000 < page.evaluate(PAGE_BYTES) < (100_000 if is_plain else 125_000)
    page.evaluate("window.notReloaded = true")

    expected, judged, written = defaultdict(list), 0, False
    while judged < (1 if preset.chat else 2) or (preset.stages == 2 and not written):
        task = annotator.task
        for _turn in range(preset.chat.min_turns // 2 if preset.chat else 0):
            annotator.chat("Tell me more.")
        texts = {output["text"] for output in task["outputs"]}
        # In a Shannon game, every item has the empty summary.
        ending = task["questions"][0].get("pieces", [""])[-1]
        fitting = (i for i in items if i.source.endswith(ending))
        item = next((i for i in fitting if texts <= {o.text for o in i.outputs}), None)
        script = Script(task, judged, item)
        annotator.fill(script.answers)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        annotator.submit()
        for output in item.outputs if item else []:
            is_shown = not preset.chat or output.system == bots.requests[0].json["model"]
            for criterion, value in script.values[output.text].items() if is_shown else []:
                expected[criterion, output.system].append(value)
        judged += item is not None
        written |= len(task["questions"][0].get("parts", [])) == 2
    assert annotator.state == "working"
    assert page.evaluate("window.notReloaded")

    report = commands.report(annotator.slug)
    assert list(report["criteria"]) == [criterion.name for criterion in preset.criteria()]
    assert all(result["n"] > 0 for result in report["criteria"].values())
    found = {
        (criterion, system["name"]): system["raw"]
        for criterion, result in report["criteria"].items()
        for system in result["systems"]
        if system["n"]
    }
    timed = {key: found.pop(key) for key in list(found) if key[0] == "reading_time"}
    assert found == pytest.approx({key: fmean(values) for key, values in expected.items()})
    assert all(0 < seconds < 300 for seconds in timed.values())
    if preset.chat:
        [bot] = report["chats"]
        assert (bot["turns"]["raw"], bot["question_rate"]["raw"]) == (preset.chat.min_turns, 1)
    elif not expected:
        stored = [row["value"] for row in commands.judgments(annotator.slug)]
        assert stored in (["neutral", "neutral"], ["My own words, 0.", "My own words, 1."])
