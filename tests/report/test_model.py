import json

import numpy as np

from evalhub.report.model import Report
from evalhub.report.phrases import phrase


def test_a_report_survives_json_with_its_sentences_still_translatable():
    report = Report(
        warnings=[phrase("Only %(count)s raters.", count=np.int64(3))],
        criteria={"score": {"systems": [{"score": np.float64(1.5), "low": float("nan")}]}},
        sections={"judge": {"n": np.int64(2)}},
    )
    data = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert data["warnings"] == ["Only 3 raters."]
    assert data["criteria"]["score"]["systems"] == [{"score": 1.5, "low": None}]
    assert data["judge"] == {"n": 2}
    again = Report.from_dict(data)
    assert again.warnings[0].message == "Only %(count)s raters."
    assert again.to_dict() == data
