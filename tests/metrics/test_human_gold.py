"""People's answers as the key of a test, and as a baseline on one. The people are simulated."""

import json

import pytest

from annotations.analysis.reports import current_report
from evalhub.report.model import Report
from evalhub.report.render.formats import render, render_text
from tests.studio.world import signed_in
from tests.support.campaigns import raters
from tests.support.manual import campaign_file


def export_gold(campaign, path):
    owner = signed_in(campaign.memberships.get().user)
    path.write_bytes(owner.get(f"/campaigns/{campaign.slug}/export?what=gold").getvalue())
    return path


@pytest.mark.django_db(transaction=True)
def test_labels_are_held_against_a_campaigns_gold(launch, evalhub, tmp_path):
    texts = {"texts": ["pay 1", "pay 2", "stop 3", "stop 4"]}
    campaign = launch(texts, protocol="classification", labels=["pay", "stop"])
    for person in raters(campaign, 3):
        person.answer(lambda task: {"a": {"label": task["outputs"][0]["text"].split()[0]}})
    (tmp_path / "bot.txt").write_text("pay\nstop\nstop\nstop\n")
    gold = export_gold(campaign, tmp_path / "gold.csv")
    found = evalhub(
        "score",
        tmp_path / "bot.txt",
        "--reference",
        gold,
        "--metric",
        "accuracy,macro_f1",
        "--json",
    ).json["systems"]["bot"]
    assert found["accuracy"]["score"] == 75
    assert found["macro_f1"]["score"] == pytest.approx((2 / 3 + 4 / 5) / 2)


@pytest.mark.django_db(transaction=True)
def test_people_take_the_guides_test_for_a_baseline(launch, evalhub, tmp_path):
    qas = [{"id": f"q{n}", "question": f"{n}?", "answers": [{"text": f"k{n}"}]} for n in range(4)]
    key = tmp_path / "dev.json"
    key.write_text(json.dumps({"data": [{"paragraphs": [{"context": "A passage.", "qas": qas}]}]}))
    (tmp_path / "people.yaml").write_text(campaign_file("scoring", "Human baseline"))
    campaign = launch(tmp_path / "people.yaml")

    def answer(task):
        assert (task["context"][0]["text"], task["reference"]) == ("A passage.", None)
        return {"a": {"text": "k" + task["source"][0].replace("3", "x")}}

    raters(campaign, 1)[0].answer(answer)
    (tmp_path / "bot.json").write_text(json.dumps({f"q{n}": "k0" for n in range(4)}))
    files = export_gold(campaign, tmp_path / "human.csv"), tmp_path / "bot.json"
    found = evalhub("score", *files, "--reference", key, "--metric", "squad_em", "--json").json
    scores = {name: one["squad_em"]["score"] for name, one in found["systems"].items()}
    assert scores == {"human": 75, "bot": 25}


def test_a_campaign_with_only_metrics_has_a_report(launch):
    right = [f"answer {n}" for n in range(20)]
    systems = {"able": [*right[:18], "no", "no"], "weak": [*right[:4], *["no"] * 16]}
    tags = {"kind": ["who", "when"] * 10}
    campaign = launch(
        systems, references=right, tags=tags, metrics=["accuracy", "chrf"], raters_per_item=0
    )
    report = Report.from_dict(current_report(campaign))
    first = report["leaderboards"][0]
    assert [(one["name"], one["score"], one["cluster"]) for one in first["systems"]] == [
        ("able", 90, 1),
        ("weak", 20, 2),
    ]
    text = " ".join(render_text(report, full=True).split())
    assert "clearly ahead of the rest" in text
    assert "by kind" in text
    assert "nothing to report" not in text
    assert "90.0" in str(render(report, "tex"))
