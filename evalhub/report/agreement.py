"""How far raters agree with each other and with themselves, on their raw answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.i18n import _
from evalhub.core.kinds import Kind
from evalhub.report.observations import Observations, first_answers, once
from evalhub.report.pairs import output_pairs
from evalhub.report.phrases import phrase
from evalhub.report.schema.agreement import Coefficient, Dispute, Judged, RaterPairs
from evalhub.stats.agreement import NO_OVERLAP, Estimate

HEAT_MAP_RATERS = 15
DISPUTED_ITEMS = 10


def alpha_level(criterion: Criterion) -> Any:
    return criterion.level if criterion.level in ("interval", "ordinal") else "nominal"


def labels_of(rows: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """One `value` for each `unit_code` and rater. A ranking's units are its pairs of outputs."""
    return first_answers(output_pairs(rows) if criterion.level == "rank" else once(rows))


def agreement(
    observations: Observations, criterion: Criterion, labels: pd.DataFrame
) -> dict[str, Coefficient]:
    units, raters, values = labels["unit_code"], labels["rater_code"], labels["value"]
    level = alpha_level(criterion)
    figures = {"alpha": _figure(stats.krippendorff_alpha(units, values, level), level=level)}
    if criterion.level == "ordinal":
        for other in ("nominal", "interval"):
            alpha = stats.krippendorff_alpha(units, values, other)
            figures[f"alpha_{other}"] = _figure(alpha, level=other)
    if criterion.level != "interval":
        figures["fleiss_kappa"] = _figure(stats.fleiss_kappa(units, values))
        figures["cohen_kappa"] = _figure(stats.cohen_kappa(units, raters, values))
    if criterion.level == "ordinal":
        weighted = stats.cohen_kappa(units, raters, values, weights="quadratic")
        figures["weighted_kappa"] = _figure(weighted, weights="quadratic")
    if observations.raters_are_votes:
        # These compare one person with another.
        figures = {k: v for k, v in figures.items() if k not in ("cohen_kappa", "weighted_kappa")}
    rows = observations.all_rows(criterion)
    with_repeats = rows[rows["kind"].isin([Kind.REAL, Kind.REPEAT]) & ~rows["excluded"]]
    if criterion.level == "rank":
        return _ranking_kappas(with_repeats, observations.design.method == "wmt") | figures
    return figures | _within_raters(once(with_repeats), criterion)


def _ranking_kappas(rows: pd.DataFrame, wmt: bool) -> dict[str, Coefficient]:
    pairs = output_pairs(rows, as_shown=wmt)

    def kappa(pairs: pd.DataFrame, within: bool) -> Coefficient:
        columns = (
            pairs[name] for name in ("item_code", "rater_code", "first", "second", "outcome")
        )
        return _figure(stats.ranking_kappa(*columns, within=within, wmt=wmt))

    real = pairs[pairs["kind"] == Kind.REAL]
    return {"pairwise_kappa": kappa(real, False), "intra_kappa": kappa(pairs, True)}


def _within_raters(rows: pd.DataFrame, criterion: Criterion) -> dict[str, Coefficient]:
    units, raters, values = rows["unit_code"], rows["rater_code"], rows["value"]
    if criterion.level != "interval":
        return {"intra_kappa": _figure(stats.fleiss_kappa(units, values, within_raters=raters))}
    alpha = stats.krippendorff_alpha(units, values, "interval", within_raters=raters)
    return {"intra_alpha": _figure(alpha, level="interval")}


def _figure(estimate: Estimate, *, level: str = "", weights: str = "") -> Coefficient:
    figure: Coefficient = {
        "value": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "n": estimate.n,
        "reason": estimate.reason or None,
        "band": None if estimate.value is None else stats.agreement_band(estimate.value),
    }
    if level:
        figure["level"] = level
    if weights:
        figure["weights"] = weights
    if estimate.reason == _(NO_OVERLAP):
        # Two raters may well have met on an item, each with another system's output.
        figure["reason"] = phrase("No two raters judged the same thing.")
    return figure


def rater_pairs(
    observations: Observations, criterion: Criterion, labels: pd.DataFrame
) -> RaterPairs:
    """Agreement between each two of the raters who share the most units with others."""
    shared = labels[
        labels.duplicated("unit_code", keep=False) & (not observations.raters_are_votes)
    ]
    sizes = shared.groupby("rater_code").size().sort_values(ascending=False, kind="stable")
    shown = shared[shared["rater_code"].isin(sizes.index[:HEAT_MAP_RATERS])]
    columns = shown["unit_code"], shown["rater_code"], shown["value"]
    if criterion.level == "interval":
        statistic, pairs = "correlation", stats.rater_pair_correlations(*columns)
    elif criterion.level == "ordinal":
        statistic, pairs = "weighted_kappa", stats.rater_pair_kappas(*columns, weights="quadratic")
    else:
        statistic, pairs = "cohen_kappa", stats.rater_pair_kappas(*columns)
    names = observations.rater_names
    pairs = pairs.assign(a=pairs["a"].map(names), b=pairs["b"].map(names))
    return {
        "statistic": statistic,
        "raters": names[sizes.index[:HEAT_MAP_RATERS]].tolist(),
        "n_raters": len(sizes),
        "pairs": pairs.to_dict("records"),
    }


def disputed(
    observations: Observations, criterion: Criterion, labels: pd.DataFrame
) -> list[Dispute]:
    """The units on which raters differ most, with their answers."""
    found = stats.disagreement(labels["unit_code"], labels["value"], alpha_level(criterion))
    worst = found[found["disagreement"] > 0].head(DISPUTED_ITEMS)
    sides = ["first", "second"] if criterion.level == "rank" else ["unit_code"]
    answered = _by_unit(labels, worst["item"], ["value", *sides])
    units = [answers[0][side] for answers in answered.values() for side in sides]
    judged = _by_unit(observations.counted(criterion), units, ["item", "part", "system"])
    entries = []
    for unit, disagreement in zip(worst["item"], worst["disagreement"], strict=True):
        answers = answered[unit]
        first, *rivals = (_described(judged[answers[0][side]], observations) for side in sides)
        counts = Counter(answer["value"] for answer in answers)
        entry: Dispute = {
            **first,
            "n": len(answers),
            "disagreement": disagreement,
            "answers": [{"value": value, "n": n} for value, n in sorted(counts.items())],
        }
        if rivals:
            entry["versus"] = rivals[0]
        entries.append(entry)
    return entries


def _by_unit(rows: pd.DataFrame, units: Iterable[int], columns: list[str]) -> dict[int, list[dict]]:
    own, found = rows[rows["unit_code"].isin(list(units))], defaultdict(list)
    for unit, row in zip(own["unit_code"], own[columns].to_dict("records"), strict=True):
        found[unit].append(row)
    return found


def _described(rows: list[dict], observations: Observations) -> Judged:
    row = rows[0]
    return {
        "item": row["item"],
        "part": row["part"],
        "systems": sorted({one["system"] for one in rows} - {""}),
        **observations.quote(row["item"], row["system"]),
    }
