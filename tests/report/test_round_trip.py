"""A real campaign's export analyses back to the campaign's own figures."""

import random

import pytest

from annotations.analysis.exports import export_judgments
from annotations.analysis.studies import study_of
from annotations.collection.annotators import exclude
from evalhub import analyze
from evalhub.report.build import build_report
from tests.support.campaigns import raters
from tests.support.site import outputs

ANSWERS = {
    "direct_assessment": lambda rng: {"score": rng.randint(0, 100)},
    "rating": lambda rng: {"adequacy": rng.randint(1, 5), "fluency": rng.randint(1, 5)},
    "ranking": lambda rng: {"rank": rng.randint(1, 2)},
}


@pytest.mark.parametrize(
    ("protocol", "format"), [("direct_assessment", "csv"), ("rating", "jsonl"), ("ranking", "csv")]
)
def test_the_export_gives_the_same_figures(launch, tmp_path, protocol, format):
    systems = outputs("ABC", items=6)
    systems["C"][:2] = systems["B"][:2]
    campaign, rng = launch(systems, protocol=protocol), random.Random(1)

    def answer(task):
        answers = {output["key"]: ANSWERS[protocol](rng) for output in task["outputs"]}
        return answers | {"a": {"rank": 1}} if protocol == "ranking" else answers

    *kept, careless = raters(campaign, 4)
    careless.answer(answer)
    exclude(careless.annotator, "Clicked at random")
    for rater in kept:
        rater.answer(answer)
    campaign.refresh_from_db()
    path = tmp_path / f"judgments.{format}"
    path.write_bytes(b"".join(export_judgments(campaign, format)))

    own, again = build_report(study_of(campaign)).to_dict(), analyze(path).to_dict()
    assert all(result["with_excluded"] for result in own["criteria"].values())
    for key in ("criteria", "raters", "signature", "answer", "methods"):
        assert again[key] == own[key]
