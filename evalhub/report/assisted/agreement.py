"""Where a model judge agrees with people, where it does not, and what sways it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.assisted.cases import KEYS, cases_of, clusters_by_item, verdicts
from evalhub.report.observations import LABEL_LEVELS, MASKED_TEXTS, Observations, codes
from evalhub.report.schema.assisted import Confusion, Disagreement, JudgeAgreement, Trial
from evalhub.report.schema.criterion import CriterionResult
from evalhub.report.schema.figures import Figure
from evalhub.stats.judge_agreement import Jackknifed, correlation_of, mean_of

Answers = Sequence[Mapping[str, Any]]
MOST_DISAGREEMENTS = 12
PAIR_VERDICTS = ("second", "tie", "first")
_MOST_CATEGORIES = 11
_BANDS = 5


def add_judge_agreement(
    result: CriterionResult, observations: Observations, criterion: Criterion
) -> None:
    for metric in observations.study.metrics:
        is_its = metric.answers and metric.criterion in ("", criterion.name)
        if not is_its or criterion.level == "text" or not result["n"]:
            continue
        if len(cases := cases_of(observations, criterion, metric.answers)):
            found = _agreement(observations, criterion, cases, metric.answers)
            result.setdefault("judge_agreement", {})[metric.name] = found


def held_out_items(observations: Observations) -> set[str]:
    """About half, in whole documents. No disagreement on these is listed, so none is tuned on."""
    clusters = clusters_by_item(observations)
    return set(clusters.index[pd.util.hash_array(clusters.to_numpy(object)) % 2 == 1])


def compare_judges(
    observations: Observations, criterion: Criterion, old: Answers, new: Answers
) -> Trial | None:
    """On what people and both have answered."""
    before, after = (cases_of(observations, criterion, answers) for answers in (old, new))
    both = before.merge(after[[*KEYS, "judge"]], on=KEYS, suffixes=("", "_new"))
    if both.empty:
        return None
    measure = _same if criterion.level in (*LABEL_LEVELS, "binary", "rank") else _correlation
    was, now = measure(both, criterion), measure(both.assign(judge=both["judge_new"]), criterion)
    return {
        "criterion": criterion.label or criterion.name,
        "measure": "same" if measure is _same else "correlation",
        "n": len(both),
        "unanswered": len(before) - len(both),
        "old": _figure(was, 0 if measure is _same else -1),
        "new": _figure(now, 0 if measure is _same else -1),
        "change": _figure(now - was, -2, 2),
    }


def _agreement(
    observations: Observations, criterion: Criterion, cases: pd.DataFrame, answers: Answers
) -> JudgeAgreement:
    is_ordered = criterion.level not in LABEL_LEVELS
    return {
        "n": len(cases),
        "same": _figure(_same(cases, criterion), 0),
        "correlation": _figure(_correlation(cases, criterion)) if is_ordered else None,
        "length_pull": _length_pull(observations, criterion, cases) if is_ordered else None,
        "first_place_wins": _first_place_wins(answers, criterion),
        "confusion": _confusion(cases, criterion),
        "disagreements": _disagreements(observations, criterion, cases),
    }


def _figure(found: Jackknifed, least: float = -1, most: float = 1) -> Figure:
    low, high = np.clip(ends, least, most).tolist() if (ends := found.interval()) else (None, None)
    return {"value": found.value, "low": low, "high": high}


def _same(cases: pd.DataFrame, criterion: Criterion) -> Jackknifed:
    people, judge, _labels = _categories(cases, criterion)
    return mean_of((people == judge).astype(float), codes(cases["cluster"]))


def _correlation(cases: pd.DataFrame, criterion: Criterion) -> Jackknifed:
    cases = _both_ways(cases, criterion)
    return correlation_of(cases["people"], cases["judge"], codes(cases["cluster"]))


def _both_ways(cases: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """Which output of a pair is named first must change no figure."""
    if criterion.level != "rank":
        return cases
    return pd.concat([cases, _turned(cases)])


def _turned(pairs: pd.DataFrame) -> pd.DataFrame:
    turned = pairs.assign(output=pairs["other"], other=pairs["output"])
    return turned.assign(people=1 - pairs["people"], judge=1 - pairs["judge"])


def _length_pull(
    observations: Observations, criterion: Criterion, cases: pd.DataFrame
) -> Figure | None:
    """The correlation of its favour with length, among outputs that people like equally."""
    outputs = observations.study.outputs.drop_duplicates("output").set_index("output")
    if "text" not in outputs:
        return None
    cases, lengths = _both_ways(cases, criterion), np.log1p(outputs["text"].fillna("").str.len())
    own = cases["output"].map(lengths) - cases["other"].map(lengths).fillna(0)
    if own.hasnans or own.nunique() < 2:
        return None
    favour = cases["judge"] * (1 if criterion.level == "rank" or criterion.higher_is_better else -1)
    return _figure(correlation_of(favour, own, codes(cases["cluster"]), given=cases["people"]))


def _first_place_wins(answers: Answers, criterion: Criterion) -> Figure | None:
    """Each pair is shown both ways, so a judge that ignores the order gives a half."""
    if criterion.level != "rank":
        return None
    pairs = verdicts(answers, criterion).dropna(subset="position")
    if (pairs := pairs[pairs["value"] != 0.5]).empty:
        return None
    won = (pairs["value"] == 1) == (pairs["position"] < pairs["position_other"])
    return _figure(mean_of(won.to_numpy(float), codes(pairs["item"])), 0)


def _categories(
    cases: pd.DataFrame, criterion: Criterion
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """People's and the judge's, as places in the list of labels. A long scale is cut in bands."""
    values = np.append(cases["people"], cases["judge"])
    if criterion.level in LABEL_LEVELS:
        names = pd.Series(values).value_counts().index
        places, labels = names.get_indexer(values), list(names)
    elif criterion.level == "rank":
        places, labels = np.sign(values - 0.5) + 1, list(PAIR_VERDICTS)
    else:
        low = min(values.min(), np.inf if criterion.minimum is None else criterion.minimum)
        high = max(values.max(), -np.inf if criterion.maximum is None else criterion.maximum)
        if criterion.level in ("binary", "ordinal") and high - low < _MOST_CATEGORIES:
            places = np.floor(values - low + 0.5)
            labels = [f"{low + step:g}" for step in range(int(high - low + 0.5) + 1)]
        else:
            edges = np.linspace(low, high, _BANDS + 1)
            places = np.digitize(values, edges[1:-1])
            labels = [f"{a:.3g}–{b:.3g}" for a, b in pairwise(edges)]
    people, judge = np.split(places.astype(int), 2)
    return people, judge, labels


def _confusion(cases: pd.DataFrame, criterion: Criterion) -> Confusion:
    people, judge, labels = _categories(cases, criterion)
    size = min(len(labels), _MOST_CATEGORIES)
    shown = np.maximum(people, judge) < size
    counts = np.bincount((people * size + judge)[shown], minlength=size**2).reshape(size, size)
    return {"labels": labels[:size], "counts": counts.tolist()}


def _disagreements(
    observations: Observations, criterion: Criterion, cases: pd.DataFrame
) -> list[Disagreement]:
    people, judge, _labels = _categories(cases, criterion)
    is_ordered = criterion.level not in LABEL_LEVELS
    cases = cases.assign(gap=(cases["people"] - cases["judge"]).abs() if is_ordered else 1)
    cases = cases[(people != judge) & ~cases["item"].isin(held_out_items(observations))]
    if criterion.level == "rank":
        # A reason speaks of a and b, so each pair is listed as the judge saw it.
        cases = pd.concat([cases[~cases["was_second"]], _turned(cases[cases["was_second"]])])
    systems = observations.study.outputs.groupby("output")["system"].first()
    is_masked = bool(observations.design.options.get(MASKED_TEXTS))
    return [
        {
            "item": case["item"],
            "part": case["part"],
            "task": case["task"],
            "people": case["people"],
            "judge": case["judge"],
            "reason": "" if is_masked else case["reason"],
            "outputs": [
                {"system": systems[output], **observations.quote(case["item"], systems[output])}
                for output in (case["output"], case["other"])
                if output in systems.index
            ],
        }
        for case in cases.nlargest(MOST_DISAGREEMENTS, "gap").to_dict("records")
    ]
