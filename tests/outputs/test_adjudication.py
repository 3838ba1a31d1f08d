"""Deciding gold answers in the Outputs tab, and by API."""

import json

import pytest

from tests.outputs.tab import Tab, flag, judge
from tests.support.campaigns import raters
from tests.support.site import outputs

QUEUE = "has=dispute&blind=1&adjudicate=1"


@pytest.fixture
def disputed(launch):
    """Item 2 splits the raters three ways, item 3 two ways, and item 4 is flagged."""
    tab = Tab(launch(outputs("A", 4), protocol="classification", labels=["x", "y", "z"]))
    for labels in ["xxxx", "xyxx", "xzyx"]:
        tab.rater = judge(
            tab.campaign, labels, lambda at, own=labels: {"label": own[int(at[0]) - 1]}
        )
    flag(tab.rater, "4A", "Cut off")
    return tab


def test_the_queue_has_flagged_items_and_then_the_most_disputed(disputed):
    queue = disputed.queue()
    assert [entry["item"] for entry in queue] == ["4", "2", "3"]
    assert queue[1]["votes"] == {"label": ["x", "y", "z"]}
    old_address = f"/campaigns/{disputed.campaign.slug}/quality/adjudication/"
    assert disputed.client.get(old_address).url == f"{disputed.address}?{QUEUE}"
    titles = [one.text_content().split()[-1] for one in disputed.page(QUEUE).xpath("//article//h2")]
    assert titles == ["4", "2", "3"]


def test_a_decision_becomes_gold_and_can_be_taken_back_and_a_later_flag_reopens(disputed):
    output = disputed.key(3, "A")
    disputed.send(QUEUE, output=output, **{"gold:label": "z"})
    gold = disputed.gold()
    assert (gold["3A", "label"]["value"], gold["3A", "label"]["method"]) == ("z", "adjudicated")
    assert gold["1A", "label"]["method"] != "adjudicated"
    assert disputed.found("has=dispute") == ["4A", "2A"]
    flag(disputed.rater, "3A", "The source is wrong")
    assert disputed.found("has=dispute") == ["3A", "4A", "2A"]
    assert disputed.queue()[0]["flags"] == ["The source is wrong"]
    disputed.send(output=output, **{"gold:label": "y"})
    assert disputed.found("has=dispute") == ["4A", "2A"]
    assert "The source is wrong" in disputed.text("has=decision")
    flag(disputed.rater, "3A", "And it is cut off")
    assert "3A" in disputed.found("has=dispute")
    disputed.send(output=output, undo="gold:label")
    assert disputed.gold()["3A", "label"]["method"] != "adjudicated"


def test_a_decision_must_fit_the_campaign_and_its_questions(disputed, launch):
    output = disputed.queue()[0]["output"]
    foreign = launch().items.first().outputs.first().pk
    for body in [
        {"output": output, "values": {"label": "w"}},
        {"output": output, "values": {"label": ["x"]}},
        {"output": output, "values": {"score": 1}},
        {"output": output, "values": {"label": "x"}, "part": "7"},
        {"output": output, "values": {"label": "x"}, "rival": foreign},
        {"output": foreign, "values": {"label": "x"}},
    ]:
        assert disputed.post("adjudications", **body).status_code == 400


def test_one_decided_criterion_leaves_the_others_open(launch):
    tab = Tab(launch(outputs("A", 1), protocol="adequacy_fluency", references=["One"]))
    for name, point in (("ana", 1), ("bo", 5)):
        judge(tab.campaign, name, lambda at, point=point: {"adequacy": point, "fluency": point})
    prompts = [question.prompt for question in tab.campaign.protocol.questions]
    assert all(prompt in tab.text(QUEUE) for prompt in prompts)
    tab.send(output=tab.key(1, "A"), **{"gold:adequacy": "2", "gold:fluency": ""})
    assert [entry["open"] for entry in tab.queue()] == [["fluency"]]
    tab.send(output=tab.key(1, "A"), **{"gold:fluency": "4"})
    assert tab.queue() == []
    assert [row["value"] for row in tab.gold().values()] == ["2", "4"]


@pytest.mark.parametrize(("protocol", "systems"), [("pairwise", "AB"), ("ranking", "ABC")])
def test_a_decided_pair_overrules_the_votes_in_the_gold(launch, protocol, systems):
    tab = Tab(launch(outputs(systems, 2), protocol=protocol, raters_per_item=3))
    name = tab.campaign.protocol.questions[0].name
    for rater, order in (("ana", "ABC"), ("bo", "ABC"), ("cy", "BAC")):
        judge(tab.campaign, rater, lambda at, order=order: {name: order.index(at[1]) + 1})
    assert tab.found("winner=A&loser=B") == ["1A", "1B", "2A", "2B"]
    assert tab.found("winner=B&loser=A") == []
    a, b = tab.key(1, "A"), tab.key(1, "B")
    [field] = tab.page(QUEUE).xpath(f"//*[@id='output-{b}']//select[contains(@name, '|{a}')]/@name")
    tab.send(output=b, **{field: "win"})
    gold = tab.gold()
    won, lost, other = (gold[at, name] for at in ("1B", "1A", "2B"))
    assert (won["winner"], won["value"], won["method"]) == ("B", "1.0", "adjudicated")
    assert (lost["value"], json.loads(lost["loses_to"]), lost["n"]) == ("2.0", ["B"], "3")
    assert (other["winner"], other["method"]) == ("A", "mean_rank")
    assert tab.found("has=dispute") == ["2A", "2B"]
    tab.post("adjudications", output=int(a), rival=int(b), values={name: "tie"})
    assert tab.gold()["1A", name]["winner"] == "tie"
    tab.post("adjudications", output=int(b), rival=int(a), values={name: None})
    assert tab.gold()["1A", name]["winner"] == "A"


def test_a_pair_that_was_flagged_and_skipped_can_be_decided(launch):
    tab = Tab(launch(outputs("AB", 1), protocol="pairwise"))
    (person,) = raters(tab.campaign, 1)
    person.client.post(f"/api/v1/work/{person.work()['task']['id']}/flag", json={"comment": "Odd"})
    key = tab.key(1, "A")
    [field] = tab.page(QUEUE).xpath(f"//*[@id='output-{key}']//select/@name")
    tab.send(output=key, **{field: "loss"})
    assert [(row["system"], row["winner"]) for row in tab.gold().values()] == [
        ("A", "B"),
        ("B", "B"),
    ]


def test_errors_are_decided_from_the_raters_spans_and_ones_own(launch):
    tab = Tab(launch({"A": ["A 😀 cat and a cat"]}, protocol="mqm", raters_per_item=2))
    question = tab.campaign.protocol.questions[0]
    accuracy, fluency = "Accuracy/Mistranslation", "Fluency/Grammar"
    for rater, start, category in (("ana", 4, accuracy), ("bo", 8, fluency)):
        span = {"start": start, "end": start + 3, "severity": "major", "category": category}
        judge(tab.campaign, rater, lambda at, span=span: {question.name: [span]})
    assert tab.found("has=dispute") == tab.found("error=Accuracy&severity=major") == ["1A"]
    assert tab.found("error=Accuracy&rater=bo") == tab.found("error=Acc") == []
    cat, _and, _none = boxes = tab.page(QUEUE).xpath("//fieldset//input[@type='checkbox']")
    assert [box.getparent().findtext(".//q") for box in boxes] == ["cat", "and", None]
    field, key = cat.name, tab.key(1, "A")
    form = {field: cat.get("value"), f"words:{field}": "cat"}
    form |= {f"severity:{field}": "minor", f"category:{field}": fluency}
    assert "exactly once" in tab.send(QUEUE, output=key, **form).text
    tab.send(output=key, **form | {f"start:{field}": "14"})
    [gold] = tab.gold().values()
    assert (gold["value"], gold["method"]) == ("6.0", "adjudicated")
    assert [(one["start"], one["end"]) for one in json.loads(gold["spans"])] == [(4, 7), (14, 17)]
    tab.send(output=key, **{field: "none"})
    assert [(row["value"], row["spans"]) for row in tab.gold().values()] == [("0.0", "[]")]


def test_a_decided_edit_is_the_gold_edit(launch):
    tab = Tab(launch({"A": ["A b c d"]}, protocol="post_edit", raters_per_item=2))
    name = tab.campaign.protocol.questions[0].name
    for rater, edit in (("ana", "A b c e"), ("bo", "A b c f")):
        judge(tab.campaign, rater, lambda at, edit=edit: {name: edit})
    assert tab.found('has=dispute&search="c+f"') == ["1A"]
    tab.send(output=tab.key(1, "A"), **{"own:gold:hter": "A b x y"})
    assert [(row["value"], row["edit"]) for row in tab.gold().values()] == [("0.5", "A b x y")]


def test_gold_that_differs_from_the_raters_mean_says_why(launch):
    tab = Tab(launch(outputs("A", 6), protocol="direct_assessment", raters_per_item=2, max_tasks=4))
    for name, lenience in (("ana", 0), ("bo", 10), ("cy", 35)):
        judge(tab.campaign, name, lambda at, own=lenience: {"score": 9 * int(at[0]) + own})
    moved = [row for row in tab.gold().values() if abs(float(row["value"]) - float(row["raw"])) > 1]
    assert tab.text().count("Gold, adjusted for harshness") >= len(moved) > 0

    alike = Tab(launch(outputs("A", 2), protocol="direct_assessment", raters_per_item=2))
    for name in ("ana", "bo"):
        judge(alike.campaign, name, lambda at: {"score": 9 * int(at[0])})
    assert "Gold 18" in alike.text()
    assert "adjusted" not in alike.text()
