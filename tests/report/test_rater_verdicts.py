from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest

from benchmarks import crowds
from evalhub.core.criteria import Criterion
from evalhub.core.study import Design, Study, observation_frame
from evalhub.report.observations import Observations
from evalhub.report.raters.verdicts import judge_raters

LABELS = Design("classification", (Criterion("label", "nominal"),))
RANKS = Design("pairwise", (Criterion("rank", "rank", higher_is_better=False),))


def judged(rows, design=crowds.DESIGN):
    return judge_raters(Observations(Study(observation_frame(rows), design)))


def failed(verdicts):
    return {rater for rater, verdict in verdicts.items() if verdict.passed is False}


@pytest.fixture(scope="module")
def quality():
    return pd.DataFrame(np.random.default_rng(1).normal(60, 13, (300, 5)), columns=list("ABCDE"))


@pytest.fixture
def study(quality):
    return crowds.simulated_study(quality, seed=1)


def careless(study):
    return set(study.loc[study["habit"].isin(crowds.CARELESS), "rater"])


def one(study, habit):
    return study.loc[study["habit"] == habit, "rater"].iloc[0]


def test_the_careless_fail_and_the_harsh_and_lenient_pass(study):
    verdicts = judged(study)
    assert failed(verdicts) == careless(study)
    assert all(verdicts[rater].passed for rater in set(verdicts) - careless(study))


def test_few_real_raters_fail_on_a_hundred_judgments(data):
    verdicts = judged(crowds.real_crowd(data))
    assert 0 < len(failed(verdicts)) < 0.1 * len(verdicts)


def test_after_a_few_tasks_nobody_has_failed(study):
    assert not failed(judged(study[study["place"] < 9]))


def test_a_narrow_use_of_the_scale_changes_nothing(study):
    rater = one(study, "honest")
    narrow = study.assign(value=study["value"].mask(study["rater"] == rater, study["value"] // 10))
    assert judged(narrow)[rater].passed


def test_speed_is_shown_but_fails_nobody(study):
    rater = one(study, "honest")
    study["seconds"] = np.where(study["rater"] == rater, 0.3, 30)
    verdict = judged(study)[rater]
    assert verdict.passed
    assert verdict.card["speed"] == {"value": 0.3, "ratio": 0.01}
    alone = study[study["kind"] == "real"].assign(item=lambda rows: rows.index)
    assert judged(alone)[rater].passed is None


def test_a_reversed_scale_fails_and_is_named(study):
    rater = one(study, "honest")
    study["value"] = study["value"].mask(study["rater"] == rater, 100 - study["value"])
    verdict = judged(study)[rater]
    assert verdict.passed is False
    assert "misread" in " ".join(verdict.card["evidence"])


def test_lower_is_better_scores_give_the_same_verdicts(study):
    design = Design("custom", (Criterion("score", "interval", higher_is_better=False),))
    assert failed(judged(study.assign(value=100 - study["value"]), design)) == careless(study)


def test_controls_that_nobody_can_notice_fail_nobody(study):
    study["value"] = np.random.default_rng(2).integers(0, 100, len(study))
    assert not failed(judged(study))


def test_a_lone_straight_liner_fails(study):
    rater = one(study, "straight-liner")
    verdict = judged(study[study["rater"] == rater])[rater]
    assert (verdict.passed, verdict.card["straight_lining"]["value"]) == (False, 1)


def test_row_order_and_names_change_nothing(study):
    before = judged(study)
    after = judged(
        study.sample(frac=1, random_state=1).assign(rater=lambda r: r["rater"].str[::-1])
    )
    assert {rater[::-1]: verdict for rater, verdict in after.items()} == before


def test_the_figures_on_a_card():
    def row(item, value, kind="real", **more):
        return {
            "item": item,
            "rater": "r",
            "criterion": "score",
            "value": value,
            "kind": kind,
        } | more

    rows = [row(1, 80, pasted=True), row(2, 60), row(3, 70), row(4, 70)]
    rows += [row(1, 50, "bad_reference"), row(2, 50, "bad_reference"), row(3, 64, "repeat")]
    rows += [row("g1", 75, "gold", expected="70..100"), row("g2", 75, "gold", expected="0..30")]
    rows += [row("a", 0, "attention", expected="0"), row("t", 0, "tutorial", expected="99")]
    card = judged(rows)["r"].card
    assert (card["control_test"]["value"], card["control_test"]["n"]) == (20, 2)
    assert card["control_test"]["p"] == pytest.approx(0.14758, abs=1e-5)
    assert card["repeats"] == {"value": 6, "n": 1, "measure": "gap"}
    assert card["known_answers"] == {"value": 0.5, "right": 1, "n": 2}
    assert card["attention_checks"] == {"value": 1, "right": 1, "n": 1}
    assert card["pasted"] == {"value": 0.1, "n": 1}
    assert card["agreement"]["value"] is None
    assert "Too few" in card["agreement"]["reason"]


def labelled(raters, items=60, **more):
    rng = Random(1)
    return [
        {"item": item, "rater": rater, "value": "abc"[item % 3 if rng.random() < skill else guess]}
        | {name: make(item) for name, make in more.items()}
        for rater, skill in raters.items()
        for item, guess in enumerate(rng.choices(range(3), k=items))
    ]


def test_labels_are_judged_by_agreement():
    verdicts = judged(labelled({"a": 0.8, "b": 0.8, "c": 0.6, "d": 0.8, "guesser": 0}), LABELS)
    assert [verdicts[rater].passed for rater in ("a", "c", "guesser")] == [True, True, False]


def test_of_two_raters_who_disagree_neither_is_blamed():
    assert not failed(judged(labelled({"a": 1, "guesser": 0}), LABELS))


def test_known_answers_tell_two_raters_apart_and_a_wrong_key_blames_nobody():
    gold = {"kind": lambda item: "gold", "expected": lambda item: "abc"[item % 3]}
    verdicts = judged(labelled({"a": 0.9, "guesser": 0}, 20, **gold), LABELS)
    assert (verdicts["a"].passed, verdicts["guesser"].passed) == (True, False)
    gold["expected"] = lambda item: "bca"[item % 3]
    assert not failed(judged(labelled(dict.fromkeys(range(30), 0.9), 12, **gold), LABELS))


def test_always_choosing_the_left_text_fails():
    rng, rows = Random(1), []
    for item in range(40):
        truth = {system: rng.gauss(0, 1) for system in "ABC"}
        for pair in combinations(truth, 2):
            for rater in ("a", "b", "c", "left"):
                shown = rng.sample(pair, 2)
                seen = {system: truth[system] + rng.gauss(0, 0.5) for system in pair}
                best = shown[0] if rater == "left" else max(pair, key=seen.get)
                rows += [
                    {"item": item, "system": system, "rater": rater, "criterion": "rank"}
                    | {"value": 1 + (system != best), "position": place, "task": f"{item}{pair}"}
                    for place, system in enumerate(shown)
                ]
    verdicts = judged(rows, RANKS)
    assert failed(verdicts) == {"left"}
    assert verdicts["left"].card["straight_lining"]["value"] == 1
