"""The right answers of public data sets, through the command."""

import pytest

from benchmarks.validation import judgments


def disagreements(rows):
    rows = list(rows)
    assert rows
    return [row for row in rows if not row.agrees]


@pytest.mark.parametrize("name", judgments.CROWD_FILES)
def test_crowd_labels(data, name):
    assert disagreements(judgments.crowd(data, name)) == []


@pytest.mark.parametrize(
    "rows", [judgments.direct_assessment, judgments.relative_ranking, judgments.likert]
)
def test_rankings_and_agreement(data, rows):
    assert disagreements(rows(data)) == []
