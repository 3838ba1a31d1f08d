"""A real campaign with simulated raters, exported and analysed again."""

import random

import pytest

from annotations.analysis.exports import export_judgments
from annotations.analysis.studies import study_of
from annotations.collection import answers, work
from annotations.collection.annotators import invite
from annotations.collection.loaded_annotator import load_annotator
from evalhub import analyze
from evalhub.formats.export import SUFFIXES
from evalhub.protocols import example_path
from evalhub.report.build import build_report


def judged(launch, protocol):
    return answered(launch(example_path(protocol)))


def answered(campaign, tasks=9):
    rng = random.Random(1)
    for annotator in invite(campaign, ["=one", "NA", "007"]):
        for _task in range(tasks):
            loaded = load_annotator(annotator.token)
            if shown := work.next_work(loaded)["task"]:
                screen = loaded.task(shown["id"]).screen
                quality = {output.key: rng.random() for output in screen.outputs}
                given = campaign.protocol.simulate(screen, quality, rng)
                answers.submit(loaded, shown["id"], answers.Submission(given, seconds=9.5))
    campaign.refresh_from_db()
    return campaign


def both_reports(campaign, format, folder):
    path = folder / f"export{SUFFIXES[format]}"
    path.write_bytes(b"".join(export_judgments(campaign, format)))
    return build_report(study_of(campaign)).to_dict(), analyze(path).to_dict()


@pytest.mark.parametrize(
    ("protocol", "format"),
    [("post_edit", "csv"), ("ranking", "jsonl"), ("classification", "csv"), ("pyramid", "csv")],
)
def test_our_export_gives_the_campaigns_figures(launch, tmp_path, protocol, format):
    own, again = both_reports(judged(launch, protocol), format, tmp_path)
    assert list(again["criteria"]) == list(own["criteria"])
    for name, criterion in own["criteria"].items():
        for part in ("systems", "comparisons", "agreement"):
            assert again["criteria"][name][part] == criterion[part]
    assert again["raters"] == own["raters"] != []


def test_known_answers_that_are_ranges_are_read_back(launch, tmp_path):
    checks = [
        {"source": "Check", "output": f"Give {score}", "answer": {"score": score}}
        for score in ("0..100", 100)
    ]
    # The rule makes sure that everyone meets the check, which is otherwise left to chance.
    attention = {"attention_checks": checks[:1], "stop_after_missed_checks": 1}
    campaign = launch(quality={"known_answers": checks, **attention})
    own, again = both_reports(answered(campaign, 30), "csv", tmp_path)
    assert again["raters"] == own["raters"]
    assert [rater["card"]["attention_checks"]["value"] for rater in again["raters"]] == [1, 1, 1]


@pytest.mark.parametrize(("protocol", "format"), [("mqm", "mqm"), ("esa", "appraise")])
def test_other_tools_layouts_give_the_same_scores(launch, tmp_path, protocol, format):
    scores = [
        {
            (name, system["name"]): system["raw"]
            for name, criterion in report["criteria"].items()
            for system in criterion["systems"]
        }
        for report in both_reports(judged(launch, protocol), format, tmp_path)
    ]
    assert scores[0]
    assert scores[1] == pytest.approx(scores[0])


def test_the_mqm_layout_numbers_each_segment_within_its_document(launch):
    campaign = judged(launch, "mqm")
    documents = {}
    for item in campaign.items.order_by("pk"):
        documents.setdefault(item.document, []).append(item.key)
    lines = b"".join(export_judgments(campaign, "mqm")).decode().splitlines()[1:]
    placed = {tuple(line.split("\t")[1:4]) for line in lines}
    assert len({number for _document, number, _segment in placed}) > 1
    assert all(documents[name][int(number) - 1] == segment for name, number, segment in placed)
