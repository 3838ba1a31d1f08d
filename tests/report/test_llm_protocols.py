"""Traces, rubrics, claims and strong preferences, from a campaign to its export and Outputs tab."""

import json
import random
import re

import pytest
import yaml

from annotations.accounts.services import first_owner
from annotations.analysis.exports import export_judgments
from annotations.analysis.reports import current_report
from annotations.analysis.studies import study_of
from annotations.collection.loaded_annotator import load_annotator
from annotations.collection.setup.create import size_of
from annotations.quality.promotion import promote
from evalhub import analyze
from evalhub.core.progress import no_progress
from evalhub.errors import InputError
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.protocols import example_path
from evalhub.report.build import build_report
from evalhub.report.layout.systems import label_table
from evalhub.report.render.formats import render
from tests.outputs.tab import Tab
from tests.support.campaigns import counted, raters
from tests.support.endpoint import completion, endpoint


@pytest.fixture
def judged(launch, tmp_path):
    """A preset's example, answered by two simulated raters who agree."""

    def run(name, **changes):
        path = example_path(name)
        settings = yaml.safe_load(path.read_text("utf-8")) | changes
        settings["data"] = str(path.parent / settings["data"])
        (tmp_path / "c.yaml").write_text(yaml.safe_dump(settings))
        campaign = launch(tmp_path / "c.yaml")
        for rater in raters(campaign, 2):

            def answer(task, token=rater.annotator.token):
                screen = load_annotator(token).task(task["id"]).screen
                quality = {one.key: random.Random(one.text).random() for one in screen.outputs}
                return campaign.protocol.simulate(screen, quality, random.Random(1))

            rater.answer(answer)
        campaign.refresh_from_db()
        return campaign

    return run


@pytest.mark.parametrize(
    ("name", "changes", "in_the_tab"),
    [
        ("agent_trace", {}, " Step N "),
        ("rubric", {}, "Says to turn off the heat."),
        ("factuality", {}, "Supported"),
        ("pairwise", {"both_bad": True, "strength": True}, "Much better"),
    ],
)
def test_the_export_gives_the_same_figures_and_the_tab_words_the_answers(
    judged, tmp_path, name, changes, in_the_tab
):
    campaign, path = judged(name, **changes), tmp_path / "judgments.csv"
    path.write_bytes(b"".join(export_judgments(campaign)))
    own, again = build_report(study_of(campaign)).to_dict(), analyze(path).to_dict()
    for key in ("criteria", "answer", "methods"):
        assert again[key] == own[key]
    worded = {"agent_trace": "Wrong arguments", "factuality": "Not found"}
    if name in worded:
        [labels] = [one for one in again["criteria"].values() if "label_wording" in one]
        assert worded[name] in label_table(labels).columns
    assert in_the_tab in re.sub(r"Step \d+", "Step N", Tab(campaign).text())


def test_trials_are_one_cluster_and_a_trace_never_becomes_an_example_without_its_calls(judged):
    campaign = judged("agent_trace")
    rows = counted(campaign)
    assert len({row["item"] for row in rows}) == 2 * len({row["document"] for row in rows})
    said = render(build_report(study_of(campaign)), "html").decode().partition("<body>")[2]
    assert f"task: {rows[0]['document']}" in Tab(campaign).text()
    assert "Ranking by task" in said
    assert "document" not in said
    assert "Asked only where something was marked under “Has a wrong step”." in said
    with pytest.raises(InputError, match="text-only"):
        promote(campaign, campaign, "gold", 5, first_owner(), no_progress)


def test_a_model_judge_reads_the_tools_results_and_points_at_a_step(judged, settings):
    reply = json.dumps({"done": False, "wrong_step": 1, "error_kind": "other"})
    with endpoint(lambda _asked: completion(reply)) as server:
        settings.EVALHUB_ALLOWED_ENDPOINTS = [server.host]
        campaign = judged("agent_trace", judge={"url": server.url, "model": "m"})
        current_report(campaign)
    assert "helmet, size M" in str([asked.json for asked in server.requests])
    assert "Model judge Step 1 · list_orders" in Tab(campaign).text()


def test_the_estimate_counts_what_tools_returned_and_every_check(db, tmp_path):
    messages = [
        {"role": "user", "content": "Go"},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "f"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "x" * 15 * 1800},
    ]
    row = {"item": 1, "system": "A", "messages": messages, "rubric": ["?"] * 180}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    path = tmp_path / "c.yaml"
    path.write_text("name: n\nprotocol: rubric\nraters_per_item: 1\ndata: rows.jsonl\n")
    # Half an hour of reading, and a quarter of an hour of checks.
    assert size_of(read_campaign_file(path)[0], tmp_path).hours == 0.75


def test_the_estimate_counts_sentences_like_given_claims(db, tmp_path):
    def hours(**more):
        row = {"item": 1, "system": "A", "source": "Rain.", "output": "It rains. " * 180}
        (tmp_path / "rows.jsonl").write_text(json.dumps(row | more))
        return size_of(read_campaign_file(path)[0], tmp_path).hours

    path = tmp_path / "c.yaml"
    path.write_text("name: n\nprotocol: factuality\nraters_per_item: 1\ndata: rows.jsonl\n")
    assert hours() == pytest.approx(hours(claims=["It rains here."]) + 0.25, abs=0.01)
