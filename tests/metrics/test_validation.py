import pytest

from benchmarks.validation import metric_correlations, metrics


@pytest.mark.parametrize(
    "rows",
    [
        metrics.translation,
        metrics.captions,
        metrics.simplification,
        metric_correlations.williams,
        metric_correlations.novikova,
    ],
)
def test_the_validation_rows_agree(data, rows):
    found = list(rows(data))
    assert len(found) >= 3
    assert [row for row in found if not row.agrees] == []
