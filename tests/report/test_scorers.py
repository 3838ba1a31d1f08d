import json
from typing import get_args

import numpy as np
import pytest

from benchmarks.validation.protocol_scores import DATA_SETS
from evalhub.protocols import load_protocol
from evalhub.protocols.questions.base import ScorerName
from evalhub.report.build import build_report
from evalhub.report.render.formats import render, render_text
from evalhub.report.scorers.registry import SCORERS
from tests.report.studies import study


def result_of(protocol, name, rows, outputs=None):
    [criterion] = [one for one in load_protocol(protocol).criteria() if one.name == name]
    report = build_report(study(rows, criterion, outputs, protocol))
    return report.criteria[name], report


def raw(result):
    return {system["name"]: system["raw"] for system in result["systems"]}


def votes(system, item, values, **more):
    return [
        {"system": system, "item": item, "rater": f"r{n}", "value": value, **more}
        for n, value in enumerate(values)
    ]


@pytest.mark.parametrize("data_set", DATA_SETS)
def test_published_figures(data_set, data):
    rows = list(data_set(data))
    assert rows
    assert [row for row in rows if not row.agrees] == []


def test_every_scorer_is_one_that_a_question_may_name():
    assert set(get_args(ScorerName)) == {"", *SCORERS}


def test_ssa_takes_each_labels_majority():
    rows = votes("A", "1", [1, 1, 0]) + votes("A", "2", [1, 0.5, 0]) + votes("A", "3", [1, 0, 0])
    rows += votes("B", "1", [1, 0.5]) + votes("B", "2", [0, 0], kind="bad_reference")
    assert raw(result_of("ssa", "ssa", rows)[0]) == {"A": pytest.approx(0.5), "B": 0.75}


def test_best_worst_counts_a_shared_output_for_each_system():
    screens = [{"A": 1, "B": 2, "C": 2, "D": 3}, {"A": 1, "B": 1, "C": 3, "D": 2}]
    rows = [
        {"item": str(n), "task": str(n), "rater": "r", "system": system, "value": rank}
        for n, screen in enumerate(screens)
        for system, rank in screen.items()
    ]
    assert raw(result_of("best_worst", "rank", rows)[0]) == {"A": 1, "B": 0.5, "C": -0.5, "D": -0.5}


def test_editing_effort_weighs_texts_by_length():
    rows = votes("A", "1", [1.0], edits="2", edit_length="2", seconds=10)
    rows += votes("A", "2", [0.0], edits="0", edit_length="18", seconds=30)
    result, report = result_of("post_edit", "hter", rows)
    effort = result["figures"]["systems"]["A"]
    assert (raw(result)["A"], effort["corpus_hter"], effort["seconds_per_token"]) == (0.5, 0.1, 2)
    assert "Editing effort" in render_text(report)


def test_errors_are_counted_by_category_and_a_mangled_cell_is_left_out():
    spans = [{"severity": "major", "category": f"Accuracy/{kind}"} for kind in ("Omission", "X")]
    rows = votes("A", "1", [10], spans=json.dumps(spans)) + votes("A", "2", [0], spans="[]")
    result, report = result_of("mqm", "mqm", rows + votes("A", "3", [1], spans="[{"))
    assert result["figures"]["systems"]["A"] == {
        "n": 2,
        "severities": {"major": 2},
        "categories": {"Accuracy/Omission": 1, "Accuracy/X": 1},
    }
    assert ["Accuracy", "100.0"] in [line.split() for line in render_text(report).splitlines()]


def test_reading_time_is_freed_of_length_and_reader():
    rng, rows = np.random.default_rng(0), []
    for item in range(80):
        for system, (length, slowness) in {"terse": (60, 1.0), "wordy": (180, 1.2)}.items():
            for reader in rng.choice(8, 2, replace=False):
                characters = round(length * rng.lognormal(0, 0.4))
                seconds = slowness * (1 + reader / 4) * characters**0.5 * rng.lognormal(0, 0.05)
                about = {"item": str(item), "system": system, "rater": f"r{reader}"}
                timing = {"reading_seconds": seconds, "characters": characters}
                rows.append(about | timing | {"value": 100 * seconds / characters})
    result, _report = result_of("reading_time", "reading_time", rows)
    terse, wordy = result["figures"]["systems"]
    assert result["figures"]["slope"] == pytest.approx(0.5, abs=0.02)
    assert wordy["seconds"] / terse["seconds"] == pytest.approx(1.2, abs=0.03)


def test_the_share_fooled_has_an_interval():
    rows = [row for n in range(20) for row in votes("A", str(n), [n % 2, n % 4 == 0, n % 5 == 0])]
    result, report = result_of("turing_test", "human", rows)
    [system] = result["systems"]
    assert system["low"] < system["raw"] == pytest.approx(19 / 60)
    assert system["high"] > 19 / 60
    assert "31.7%" in render_text(report)


def huse_rows(items, systems=("human", "model")):
    # People and the model are rated alike, but the model finds its own texts far likelier.
    rows = [r for s in systems for n in range(items) for r in votes(s, str(n), [1 + n % 6, 4])]
    outputs = [
        {"item": str(n), "system": s, "output": f"{n}\x1f{s}", "text": "two words"}
        | {"logprob": -90.0 if s == "human" else -2.0}
        for s in systems
        for n in range(items)
    ]
    return rows, outputs


def test_huse_sees_a_model_without_diversity_and_draws_it():
    result, report = result_of("huse", "typicality", *huse_rows(60))
    assert result["figures"]["huse"] < 0.1
    assert result["figures"]["huse_q"] >= 1
    page = render(report, "html").decode()
    assert "Typicality against log-probability" in page
    assert "Quality against diversity" in page


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (huse_rows(5), "more than 16"),
        (huse_rows(20, ("a", "b")), "named human"),
        (huse_rows(20)[:1], "logprob"),
    ],
)
def test_huse_says_what_it_lacks(given, reason):
    result, report = result_of("huse", "typicality", *given)
    assert reason in result["figures"]["reason"]
    assert reason in " ".join(render_text(report).split())
