"""The figures on raters' cards. Each function gives one figure for every rater, by rater code."""

from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from evalhub.core.kinds import Kind
from evalhub.report.observations import Observations
from evalhub.report.phrases import phrase
from evalhub.report.raters.signals import Answers
from evalhub.report.schema.figures import Figure
from evalhub.report.schema.raters import ControlTest, Repeats, RightAnswers, Speed
from evalhub.stats.attention import group_means, standardised
from evalhub.stats.rater_tests import paired_control_test, rank_sum_control_test

_FEWEST_SHARED = 5


def control_tests(all_answers: list[Answers], size: int) -> list[ControlTest]:
    """The published test, over the criteria that share the first numeric one's scale."""
    figures: list[ControlTest] = [
        {"value": None, "reason": phrase("This rater saw no degraded texts.")}
    ] * size
    numeric = [answers for answers in all_answers if answers.criterion.level != "nominal"]
    alike = [answers for answers in numeric if _scale(answers) == _scale(numeric[0])]
    if not any(answers.of_kind(Kind.BAD_REFERENCE).any() for answers in alike):
        return figures
    rows = pd.concat(map(_scores, alike))
    pairs = rows[rows["bad"]].dropna().groupby(["rater", "task", "unit"], as_index=False).mean()
    if len(pairs):
        name, tests = "paired_t", paired_control_test(pairs.rater, pairs.original, pairs.score)
    else:
        name, tests = "rank_sum", rank_sum_control_test(rows.rater, rows.score, rows.bad)
    for rater, test in tests.items():
        figures[rater] = {"test": name, "n": test.n, "value": test.drop, "p": test.p}
        figures[rater]["significant"] = test.significant
        if test.reason:
            figures[rater]["reason"] = test.reason
    return figures


def _scale(answers: Answers) -> tuple[Any, ...]:
    return answers.criterion.level, answers.criterion.minimum, answers.criterion.maximum


def _scores(answers: Answers) -> pd.DataFrame:
    scores = answers.values
    if not answers.criterion.higher_is_better and answers.criterion.level != "rank":
        # Mirrored within the scale, so that it can be pooled with criteria that run upwards.
        scores = scores + (answers.criterion.minimum or 0) + (answers.criterion.maximum or 0)
    return pd.DataFrame(
        {
            "rater": answers.raters,
            "task": answers.rows["task_code"].to_numpy(),
            "unit": answers.rows["unit_code"].to_numpy(),
            "score": scores,
            "original": answers.first_look(scores),
            "bad": answers.of_kind(Kind.BAD_REFERENCE),
        }
    )


def repeats(all_answers: list[Answers], size: int) -> list[Repeats]:
    """On the first criterion: the mean gap between two looks, or the share of changed labels."""
    missing: Repeats = {"value": None, "reason": phrase("This rater saw no text twice.")}
    if not all_answers:
        return [missing] * size
    answers = all_answers[0]
    gap = np.abs(answers.values - answers.first_look(answers.values))
    rows = answers.of_kind(Kind.REPEAT) & ~np.isnan(gap)
    measure = "gap" if answers.criterion.level in ("interval", "ordinal") else "changed"
    gaps = gap[rows] if measure == "gap" else gap[rows] > 1e-9
    means = group_means(answers.raters[rows], gaps, answers.size)
    counts = np.bincount(answers.raters[rows], minlength=answers.size)
    return [
        {"value": mean, "n": n, "measure": measure} if n else missing
        for mean, n in zip(means.tolist(), counts.tolist(), strict=True)
    ]


def agreement(all_answers: list[Answers], trust: np.ndarray) -> list[Figure]:
    """The correlation with the other raters' trust-weighted mean, averaged over criteria."""
    size = len(trust)
    total, used, shared = np.zeros(size), np.zeros(size), np.zeros(size, dtype=int)
    for answers in all_answers:
        for values in answers.columns:
            others, weights = answers.others(values, trust)
            rows = answers.of_kind(Kind.REAL) & (weights > 1e-6)
            raters = answers.raters[rows]
            if not len(raters):
                continue
            own = standardised(raters, values[rows])
            theirs = standardised(raters, others[rows] / (weights[rows] + 1))
            counts = np.bincount(raters, minlength=size)
            varies = (group_means(raters, own**2, size) * group_means(raters, theirs**2, size)) > 0
            defined = varies & (counts >= _FEWEST_SHARED)
            total += group_means(raters, own * theirs, size) * defined / len(answers.columns)
            used += defined / len(answers.columns)
            shared = np.maximum(shared, counts)
    too_few: Figure = {
        "value": None,
        "reason": phrase("Too few of this rater's texts were also judged by others."),
    }
    constant: Figure = {
        "value": None,
        "reason": phrase("The answers to the shared texts never vary."),
    }
    return [
        {"value": float(total[rater] / used[rater]), "n": n}
        if used[rater]
        else (too_few if n < _FEWEST_SHARED else constant)
        for rater, n in enumerate(shared.tolist())
    ]


def known_answers(known: pd.DataFrame, size: int, missing: str) -> list[RightAnswers]:
    counts = np.bincount(known["rater_code"], minlength=size).tolist()
    hits = np.bincount(known["rater_code"], known["hit"], size).astype(int).tolist()
    unknown: RightAnswers = {"value": None, "reason": missing}
    return [
        {"value": right / n, "right": right, "n": n} if n else unknown
        for right, n in zip(hits, counts, strict=True)
    ]


def task_rows(observations: Observations) -> pd.DataFrame:
    """One row for each task that was part of the work itself."""
    rows = observations.rows[~observations.rows["kind"].isin([Kind.TUTORIAL, Kind.QUALIFICATION])]
    # A file without task ids has one screen an item, of which a control is another look.
    return rows.drop_duplicates(["task_code", "kind"])


def speeds(tasks: pd.DataFrame, size: int) -> list[Speed]:
    """Median seconds a task, and its ratio to the median rater's."""
    medians = tasks.groupby("rater_code")["seconds"].median().reindex(range(size))
    usual = medians.dropna().median()
    missing: Speed = {"value": None, "reason": phrase("No times were recorded.")}
    return [
        {"value": median, "ratio": median / usual if usual > 0 else None}
        if not isnan(median)
        else missing
        for median in medians.tolist()
    ]


def straight_lining(all_answers: list[Answers], size: int) -> list[Figure]:
    """The share of a rater's most frequent answer, on the criterion where they vary most."""
    shares = pd.Series(np.nan, index=range(size))
    for answers in all_answers:
        rows = answers.rows
        if answers.criterion.level == "rank" and rows["position"].notna().all():
            rows = rows[rows["position"] == 0]
        times = rows.groupby(["rater_code", "value"]).size().groupby(level=0)
        shares = np.fmin(shares, (times.max() / times.sum()).reindex(range(size)))
    missing: Figure = {"value": None, "reason": phrase("This rater gave no scores or labels.")}
    return [{"value": share} if not isnan(share) else missing for share in shares.tolist()]


def pasting(observations: Observations, tasks: pd.DataFrame, size: int) -> list[Figure]:
    """The share of tasks in which text was pasted."""
    if "pasted" not in observations.rows:
        return [{"value": None, "reason": phrase("No pasting was recorded.")}] * size
    marks = tasks["pasted"].astype("str").str.lower()
    pasted = (marks == "true") | (pd.to_numeric(marks, errors="coerce") > 0)
    counts = np.bincount(tasks["rater_code"], pasted, size).astype(int).tolist()
    shares = group_means(tasks["rater_code"].to_numpy(), pasted.to_numpy(), size).tolist()
    return [{"value": share, "n": n} for share, n in zip(shares, counts, strict=True)]
