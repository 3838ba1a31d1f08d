"""The documented loop against a real server, and the gate."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from annotations.campaigns.models import Campaign
from annotations.campaigns.services import mark_changed
from annotations.collection.setup.update import match_file
from evalhub import Client, analyze
from evalhub.cli import main
from evalhub.client import ServerError
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.planning.assumptions import defaults
from evalhub.planning.sizing import PlanRequest, plan
from evalhub.protocols import load_protocol
from evalhub.report.gate import compare
from tests.judges.models import fair_answers, harsh_model, people_judge, shown, texts
from tests.support.endpoint import endpoint
from tests.support.needs import ROOT

(SCRIPT,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/judges.md").read_text("utf-8"), re.S)


def table(**qualities):
    return pd.DataFrame(
        {"item": f"q{n}", "source": f"Source {n}", "system": name, "output": text}
        for name, lines in texts(40, **qualities).items()
        for n, text in enumerate(lines)
    )


def test_the_documented_loop_pays_for_no_old_call(site, tmp_path, monkeypatch, capsys):
    def people_work(*printed):
        if isinstance(links := printed[0], dict):
            people = [
                site.rater({"token": url.strip("/").split("/")[-1]}) for url in links.values()
            ]
            while sum(len(person.answer(fair_answers, 16)) for person in people):
                pass

    table(v1=60, small=30, large=80).to_csv(tmp_path / "outputs.csv", index=False)
    table(v2=62)[["item", "output"]].to_csv(tmp_path / "v2.csv", index=False)
    token, names = site.output("account", "weekly", "--token").strip(), {"print": people_work}
    monkeypatch.chdir(tmp_path)
    with endpoint(harsh_model) as model:
        given = {"EVALHUB_URL": site.url, "EVALHUB_TOKEN": token, "JUDGE_URL": model.url}
        for name, value in (given | {"JUDGE_MODEL": "m"}).items():
            monkeypatch.setenv(name, value)
        exec(SCRIPT, names)
        first, second = names["first"], names["second"]
        assert len(SCRIPT.splitlines()) < 25
        assert len(model.requests) == len({shown(one)["a"] for one in model.requests}) == 160
        (spending,) = second.spending()
        assert (spending.version, spending.spent.calls, spending.reused) == ("house@1", 40, 40)
        assert first.report().criteria["score"]["control_variate"]["worth"] > 0
        assert names["gate"].basis == "people_and_judge"
        assert (len(first.judgments()), len(first.gold())) == (90, 90)
        assert first.judge_answers()["reason"].str.startswith("I read").sum() == 120

        again = table(v1=60, small=30)
        third = names["client"].create(
            "Week 3", again, protocol="direct_assessment", judge="house", raters_per_item=0
        )
        gate = third.compare("small", "v1", margin=2)
    assert (gate.outcome, gate.basis, len(model.requests)) == ("worse", "calibrated_judge", 160)
    true = again["output"].str.split().str[-1].astype(int).groupby(again["system"]).mean()
    assert gate.low < true["small"] - true["v1"] < gate.high
    asked = [
        ["v1", "small"],
        ["small", "v1"],
        ["small", "v1", "--margin", str(-gate.lead)],
        ["x", "v1"],
    ]
    assert [main(["compare", third.slug, *one, "--url", site.url]) for one in asked] == [0, 1, 3, 2]
    assert "have people judge about 40 items" in capsys.readouterr().out
    assert site.run("compare", third.slug, "small", "v1").returncode == 1
    with pytest.raises(ServerError, match="401"):
        Client(site.url, "wrong").campaign(third.slug).report()


def test_a_checkpoint_is_not_passed_on_the_texts_that_it_shares_with_the_baseline(
    launch, model, evalhub, monkeypatch
):
    old = texts(12, v1=60, a=30, b=80, c=45)
    settings = {"judge": model(harsh_model).judge, "raters_per_item": 1}
    campaign = launch(old, **settings)
    people_judge(campaign)
    new = {"v2": [*old["v1"][:10], "Nonsense: 0", "More of it: 0"], "twin": old["v1"]}
    path = launch.file(old | new, **settings)
    match_file(campaign, read_campaign_file(path), path.parent)
    gate = json.loads(evalhub("compare", campaign.slug, "v2", "v1", "--json").out)
    assert (gate["basis"], gate["lead"]) == ("calibrated_judge", pytest.approx(-10, abs=2))
    assert evalhub("compare", campaign.slug, "twin", "v1").code == 0

    monkeypatch.setattr("annotations.commands.compare.compare", None)
    assert evalhub("compare", campaign.slug, "v2", "v1").code == 2
    mark_changed(campaign, state=Campaign.State.DRAFT)
    assert "is a draft" in evalhub("compare", campaign.slug, "v2", "v1").err


def test_the_client_imports_no_django():
    code = "import sys, evalhub; evalhub.Client; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_gate_knows_which_way_is_better_and_reads_comparisons_as_win_rates():
    rows = table(old=40, new=60).assign(rater="r")
    rows["errors"] = rows.pop("output").str.split().str[-1].astype(int)
    report = analyze(rows.drop(columns="source"), columns={"value": "errors"})
    (result,) = report.criteria.values()
    result["higher_is_better"] = False
    outcomes = [compare(report, "new", "old", margin).outcome for margin in (5, 20, 40)]
    assert outcomes == ["worse", "undecided", "no_worse"]

    winners = ["model_a"] * 160 + ["model_b"] * 240
    votes = {"item": range(400), "model_a": "new", "model_b": "old", "winner": winners}
    report = analyze(pd.DataFrame(votes))
    gate = compare(report, "new", "old", 0.16)
    assert gate.outcome == "no_worse"
    assert (gate.low, gate.lead, gate.high) == pytest.approx((-0.147, -0.1, -0.051), abs=0.004)
    with pytest.raises(InputError, match="win rate"):
        compare(report, "new", "old", 2)


def test_a_plan_gives_people_fewer_items_beside_a_good_judge():
    def items(**judge):
        wishes = PlanRequest(difference=3, raters=2, **judge)
        return plan(defaults(load_protocol("direct_assessment"), 2), wishes).size.items

    alone = items()
    assert items(judge_correlation=0.7) == pytest.approx(0.51 * alone, rel=0.03)
    # n = alone × (1 − 0.49 × (1 − n / N)), with N = 2 × alone.
    assert items(judge_correlation=0.7, judge_items=2 * alone) == pytest.approx(
        0.675 * alone, rel=0.03
    )
    with pytest.raises(InputError, match="more items than the judge gets"):
        items(judge_correlation=0.7, judge_items=alone // 2)
