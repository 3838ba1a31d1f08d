import re
from dataclasses import replace

import pandas as pd
import pytest

from evalhub.core.study import MetricScores
from evalhub.report.build import build_report
from evalhub.report.render.formats import combined_table, render
from tests.report.studies import SCORE, judgments, outputs_of, study

UNDIRECTED = replace(SCORE, direction_known=False)
NOTICE = "Nobody said whether higher is better for score"


def report_on(gaps):
    rows = judgments(gaps=gaps)
    rows["domain"] = rows["item"].astype(int).mod(15).astype(str) + "x"
    outputs = outputs_of(rows, lambda item, system: system * (ord(system) + int(item) % 3))
    means = rows.groupby(["item", "system"])["value"].mean()
    outputs["metric:one"] = [
        means[key] for key in zip(outputs["item"], outputs["system"], strict=True)
    ]
    outputs["metric:two"] = outputs["metric:one"] // 20
    degraded = rows.head(60).assign(kind="bad_reference", value=rows["value"] - 20, task="bad")
    given = study(pd.concat([rows, degraded]), UNDIRECTED, outputs, tags=("domain",))
    return build_report(replace(given, metrics=(MetricScores("one"), MetricScores("two"))))


@pytest.mark.parametrize("gaps", [(12, 0, -12), (12, 12, -12), (0, 0)])
def test_without_a_direction_no_rendering_passes_a_verdict(gaps):
    report = report_on(gaps)
    assert report.to_dict()["criteria"]["score"]["direction_known"] is False
    assert "higher than" in report["answer"]
    text = " ".join(render(report, "txt").decode().split())
    assert text.count(NOTICE) == 1
    shown = [text.replace(NOTICE, ""), report["answer"], combined_table({"x": report}, "txt")]
    shown += [render(report, format).decode() for format in ("tex", "svg")]
    for each in shown:
        assert not re.findall(
            r"(?i)\b(?:best|better|wors[et]|prefer\w*|poor|good)\b|[↑↓]|arrow", each
        )
