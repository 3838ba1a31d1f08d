"""What changed between two rounds of a study, or two versions of its instructions."""

import math
from collections.abc import Callable

import pandas as pd
from scipy import special

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.study import Study
from evalhub.report.agreement import alpha_level, labels_of
from evalhub.report.observations import Observations, merit
from evalhub.report.schema.agreement import Votes
from evalhub.report.schema.rounds import (
    AgreementChange,
    CriterionChange,
    MovedOutput,
    Range,
    RoundComparison,
    Work,
)
from evalhub.stats.other_raters import rater_margin

MOST_MOVED = 10
MOST_WORK_PASSED_ON = 0.1
_OUTPUT = ["item", "system"]
_LABEL = ["unit_code", "rater_code", "value"]


def compare_rounds(before: Study, after: Study) -> RoundComparison:
    """Outputs are matched by item and system, and only where their texts are the same.

    Raters with the same name are taken for the same person.
    """
    rounds = [Observations(before), Observations(after)]
    return {
        "language": after.design.language,
        "work": [_work(one) for one in rounds],
        "criteria": [
            _criterion(rounds, criterion)
            for criterion in after.design.criteria
            if criterion.level != "text"
            and any(criterion.is_comparable_with(other) for other in before.design.criteria)
        ],
    }


def _range(value: float | None, low: float | None, high: float | None, n: int) -> Range:
    value, low, high = (
        None if one is None or math.isnan(one) else float(one) for one in (value, low, high)
    )
    return {"value": value, "low": low, "high": high, "n": int(n)}


def _work(observations: Observations) -> Work:
    rows = observations.rows[observations.is_counted]
    tasks = rows.drop_duplicates("task_code")
    seconds = tasks["seconds"].dropna()
    median, low, high = seconds.quantile([0.5, 0.25, 0.75])
    return {
        "tasks": len(tasks),
        "raters": rows["rater_code"].nunique(),
        "items": rows["item_code"].nunique(),
        "seconds": _range(median, low, high, len(seconds)),
    }


def _criterion(rounds: list[Observations], criterion: Criterion) -> CriterionChange:
    rows = [one.counted(criterion) for one in rounds]
    judged = [
        own[[*_OUTPUT, "output"]].drop_duplicates(_OUTPUT).join(one.texts, on=_OUTPUT)
        for one, own in zip(rounds, rows, strict=True)
    ]
    same = judged[0].merge(judged[1].drop(columns="output"), on=[*_OUTPUT, "text", "source"])
    shared = [own.merge(same[_OUTPUT], on=_OUTPUT) for own in rows]
    is_some = 0 < len(same) < max(map(len, judged))
    # A text that several systems produced moves once.
    distinct = same.drop_duplicates(["item", "output"]).set_index(_OUTPUT).index
    if criterion.level == "nominal":
        means, change = None, _label_change(shared).reindex(distinct)
    else:
        means = [_means(own, criterion).reindex(distinct) for own in rows]
        change = (means[1] - means[0]).dropna()
    moved = change[change.abs() > 1e-9].abs().sort_values(ascending=False, kind="stable")
    return {
        "name": criterion.name,
        "label": criterion.label or criterion.name,
        "level": criterion.level,
        "shared": len(distinct),
        "agreement": _agreement(rows, criterion),
        "shared_agreement": _agreement(shared, criterion) if is_some else None,
        "shift": None if criterion.level in ("nominal", "rank") else _shift(change, shared),
        "n_moved": len(moved),
        "moved": [_moved(key, rounds[1], shared, means) for key in moved.index[:MOST_MOVED]],
    }


def _means(rows: pd.DataFrame, criterion: Criterion) -> pd.Series:
    return merit(rows, criterion).groupby([rows["item"], rows["system"]]).mean()


def _label_change(shared: list[pd.DataFrame]) -> pd.Series:
    """The share of an output's votes that would have to change label."""
    before, after = (own.groupby(_OUTPUT)["value"].value_counts(normalize=True) for own in shared)
    return after.sub(before, fill_value=0).abs().groupby(level=_OUTPUT).sum() / 2


def _are_alike(rows: list[pd.DataFrame]) -> bool:
    """Whether the same people did about the same shares of the work in both."""
    before, after = (own["rater"].value_counts(normalize=True) for own in rows)
    return bool(before.sub(after).abs().sum(skipna=False) / 2 <= MOST_WORK_PASSED_ON)


def _agreement(rows: list[pd.DataFrame], criterion: Criterion) -> AgreementChange:
    labels = [_compared_labels(own, criterion) for own in rows]
    found = [_alpha(own, criterion) for own in labels]
    alphas = [_range(one.value, one.low, one.high, one.n) for one in found]
    difference, same_raters = _difference(*alphas), _are_alike(labels)
    if difference["low"] is not None and not same_raters:
        difference = _for_any_raters(difference, labels, lambda own: _alpha(own, criterion).value)
    return {"alphas": alphas, "difference": difference, "same_raters": same_raters}


def _compared_labels(rows: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    labels = labels_of(rows, criterion) if len(rows) else rows
    labels = labels.loc[labels.duplicated("unit_code", keep=False), _LABEL]
    names = rows.drop_duplicates("rater_code").set_index("rater_code")["rater"]
    return labels.assign(rater=labels["rater_code"].map(names))


def _alpha(labels: pd.DataFrame, criterion: Criterion) -> stats.Estimate:
    if labels.empty:
        return stats.Estimate(None)
    return stats.krippendorff_alpha(labels["unit_code"], labels["value"], alpha_level(criterion))


def _difference(before: Range, after: Range) -> Range:
    """Its interval is recovered from the two, as for independent samples.

    Shared items make the two rise and fall together, so the interval is then too wide, if anything.
    """
    first, second, n = before["value"], after["value"], min(before["n"], after["n"])
    if first is None or second is None:
        return _range(None, None, None, n)
    gap = second - first
    if (
        before["low"] is None
        or before["high"] is None
        or after["low"] is None
        or after["high"] is None
    ):
        return _range(gap, None, None, n)
    down = math.hypot(second - after["low"], before["high"] - first)
    up = math.hypot(after["high"] - second, first - before["low"])
    return _range(gap, gap - down, gap + up, n)


def _for_any_raters(
    change: Range, rows: list[pd.DataFrame], figure: Callable[[pd.DataFrame], float | None]
) -> Range:
    """Widen an interval over items by how far each round's figure depends on who its raters are."""

    def margin(own: pd.DataFrame) -> float:
        return rater_margin(lambda kept: figure(own[kept]), own["unit_code"], own["rater_code"])

    value, low, high = change["value"], change["low"], change["high"]
    if value is None or low is None or high is None:
        return change
    more = math.hypot(*map(margin, rows))
    down, up = math.hypot(value - low, more), math.hypot(high - value, more)
    return _range(value, value - down, value + up, change["n"])


def _shift(change: pd.Series, shared: list[pd.DataFrame]) -> Range | None:
    """An item's outputs move together, so the interval is over items."""
    if change.empty:
        return None
    by_item = change.groupby(level="item").mean()
    mean, items = by_item.mean(), len(by_item)
    if items < 2 or by_item.nunique() < 2:
        return _range(mean, None, None, items)
    margin = special.stdtrit(items - 1, 0.975) * by_item.sem()
    shift = _range(mean, mean - margin, mean + margin, items)
    if _are_alike(shared):
        return shift
    answers = [own[_LABEL] for own in shared]
    return _for_any_raters(shift, answers, lambda own: own["value"].mean())


def _moved(
    key: tuple[str, str],
    later: Observations,
    shared: list[pd.DataFrame],
    means: list[pd.Series] | None,
) -> MovedOutput:
    item, system = key

    def votes(rows: pd.DataFrame) -> list[Votes]:
        own = rows.loc[(rows["item"] == item) & (rows["system"] == system), "value"]
        return [{"value": value, "n": n} for value, n in own.value_counts().sort_index().items()]

    return {
        "item": item,
        "system": system,
        **later.quote(item, system),
        "means": None if means is None else [float(own.loc[key]) for own in means],
        "answers": [votes(rows) for rows in shared],
    }
