import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, MetricScores, Study, observation_frame
from evalhub.report.build import build_report
from evalhub.report.model import Report
from evalhub.report.render.formats import render_fragment, render_text

METRICS = (
    MetricScores("good", signature="v:1", systems={"A": 1, "B": 3, "C": 2, "D": 4}),
    MetricScores("errors", higher_is_better=False),
    MetricScores("wordy"),
    MetricScores("constant"),
)


def study(items=40, sign=1, level="interval"):
    """Four systems, three simulated raters, and metrics of known worth."""
    rng = np.random.default_rng(1)
    outputs = pd.DataFrame(
        [
            (f"i{item}", system, place / 2)
            for item in range(items)
            for place, system in enumerate("ABCD")
        ],
        columns=["item", "system", "truth"],
    )
    outputs["truth"] += rng.normal(size=len(outputs))
    lengths = rng.integers(5, 60, size=len(outputs))
    outputs = outputs.assign(
        output=outputs["item"] + outputs["system"],
        text=["<b>" + "字" * length for length in lengths],
        domain=np.where(outputs.index // 4 % 2, "news", "chat"),
    )
    outputs["metric:good"] = outputs["truth"] + 0.3 * rng.normal(size=len(outputs))
    outputs["metric:errors"] = -outputs["truth"] + 2 * rng.normal(size=len(outputs))
    outputs["metric:wordy"] = lengths + 5 * outputs["truth"]
    outputs["metric:constant"] = 1.0
    rows = pd.concat([outputs.assign(rater=name) for name in "xyz"], ignore_index=True)
    rows["value"] = sign * (rows["truth"] + 0.5 * rng.normal(size=len(rows)))
    if level == "rank":
        rows["value"] = rows.groupby(["item", "rater"])["value"].rank()
    rows = rows[["item", "system", "output", "rater", "value", "domain"]].assign(criterion="c")
    design = Design("rating", (Criterion("c", level, sign > 0),), tags=("domain",))
    return Study(observation_frame(rows), design, outputs, METRICS)


@pytest.fixture(scope="module")
def report():
    return build_report(study())


def found(report, metric, level):
    rows = report.criteria["c"]["correlations"]
    return next(row for row in rows if (row["metric"], row["level"]) == (metric, level))


def test_correlations_equal_scipy_with_signs_flipped(report):
    given = study()
    human = given.observations.groupby("output")["value"].mean()[given.outputs["output"]]
    errors = found(report, "errors", "segment")
    assert (errors["n"], errors["flipped"]) == (160, True)
    assert errors["kendall"]["value"] == pytest.approx(
        -stats.kendalltau(given.outputs["metric:errors"], human)[0]
    )
    means = given.observations.groupby("system")["value"].mean()
    assert found(report, "good", "system")["pearson"]["value"] == pytest.approx(
        stats.pearsonr([1, 3, 2, 4], means)[0]
    )
    assert found(report, "constant", "segment")["pearson"] == {
        "value": None,
        "reason": "The scores on one side do not vary.",
    }


def test_it_names_the_best_metric_and_the_pull_of_length(report):
    comparison = report.criteria["c"]["metric_comparison"]
    assert comparison["best"] == {"value": "good", "rivals": []}
    assert comparison["williams"]["segment"]["p"]["good"]["errors"] < 0.001
    assert comparison["metrics"]["wordy"]["length"]["pull"] > 0.9
    assert abs(comparison["metrics"]["good"]["length"]["pull"]) < 0.2
    assert comparison["metrics"]["good"]["by_tag"]["domain"]["news"]["n"] == 80
    assert comparison["metrics"]["good"]["pairwise_accuracy"]["value"] == pytest.approx(5 / 6)


@pytest.mark.parametrize("level", ["interval", "rank"])
def test_agreement_stays_positive_where_lower_judgments_are_better(level):
    report = build_report(study(sign=-1, level=level))
    for where in ("segment", "item", "system"):
        assert found(report, "good", where)["pearson"]["value"] > 0.6
        assert found(report, "errors", where)["pearson"]["value"] > 0.1


def test_the_page_answers_warns_and_escapes(report):
    restored = Report.from_dict(json.loads(json.dumps(report.to_dict(), allow_nan=False)))
    page = render_fragment(restored)
    for words in (
        "Use good",
        "With only 4 systems",
        "Signs are flipped for errors",
        "Where wordy fails",
    ):
        assert words in page
    assert "<b>字" not in page


def test_too_little_data_claims_nothing():
    text = render_text(build_report(study(items=1)), full=True)
    assert "Choosing a metric takes 20" in text
    assert "Use good" not in text
