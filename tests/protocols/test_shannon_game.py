import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from annotations.analysis.reports import current_report
from evalhub.protocols.questions.gaps import NO_SUMMARY, gaps_in
from evalhub.report.model import Report
from evalhub.report.render.formats import render_text
from evalhub.report.scorers.retention import _retained
from tests.support.campaigns import raters

SOURCES = [f"we {a}x on it to {a}y of us by {a}z or so in {a}w at it" for a in ("alpha", "omega")]


def test_people_guess_unseen_words_and_retention_is_measured_against_no_summary(launch):
    summaries = {"half": ["2 of 4"] * 2, "most": ["3 of 4"] * 2}
    campaign = launch(summaries, source=SOURCES, protocol="shannon_game", raters_per_item=1)
    assert campaign.systems == ["half", "most", NO_SUMMARY]
    campaign.items.update(source=SOURCES[0])

    def guess(task):
        assert "alpha" not in json.dumps(task)
        known = int(task["outputs"][0]["text"][:1] or 1)
        guesses = [f" Alpha{end}." for end in "xyzw"][:known] + ["no"] * (4 - known)
        return {"a": {"guessed": {str(n): word for n, word in enumerate(guesses, 1)}}}

    assert [len(person.answer(guess)) for person in raters(campaign, 3)] == [2, 2, 2]
    report = current_report(campaign)
    found = report["criteria"]["guessed"]["figures"]["systems"]
    values = {name: one["value"] for name, one in found.items()}
    assert values == pytest.approx({"half": 1 / 3, "most": 2 / 3})
    assert "Information retained" in render_text(Report.from_dict(report))


@pytest.mark.parametrize(
    "source",
    [
        "市议会周二投票决定，明年春天在河上修建一座新的人行桥。",
        "قرر المجلس بناء جسر جديد فوق النهر في الربيع",
    ],
)
def test_gaps_are_apart_and_hold_letters_in_any_script(source):
    spans = gaps_in(source, 12)
    assert len(spans) >= 2
    assert all(source[start:end].isalpha() and end - start >= 2 for start, end in spans)
    assert all(one[1] < other[0] for one, other in pairwise(spans))


def test_the_interval_of_retention_covers_the_truth():
    rng = np.random.default_rng(0)
    covered = 0
    for _study in range(400):
        hard = rng.uniform(0.5, 1, 20)
        blind, missed = (pd.Series(rng.binomial(12, hard * share) / 12) for share in (1, 0.6))
        found = _retained(missed, blind)
        covered += found["low"] <= 0.4 <= found["high"]
    assert 0.92 <= covered / 400 <= 0.98
