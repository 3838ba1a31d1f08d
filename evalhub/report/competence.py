"""Each rater's amount of work, and how far their answers follow the others'."""

import re
from math import isnan

import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.core.kinds import Kind
from evalhub.report.agreement import labels_of
from evalhub.report.counts import is_compared, one_row_each
from evalhub.report.exclusions import excluded_raters, with_excluded_raters
from evalhub.report.gold import anchored
from evalhub.report.observations import Observations
from evalhub.report.phrases import phrase
from evalhub.report.schema.raters import Rater


def competence_method(criterion: Criterion) -> str:
    return "correlation" if criterion.level == "interval" else "mace"


def competence(observations: Observations, criterion: Criterion, labels: pd.DataFrame) -> pd.Series:
    """By rater code. Excluded raters are measured against everyone, but move nobody's figure."""
    found = _fitted(observations, criterion, labels)
    if excluded_raters(observations):
        rows = with_excluded_raters(observations, criterion)
        everyone = _fitted(
            observations, criterion, labels_of(rows[rows["kind"] == Kind.REAL], criterion)
        )
        excluded = observations.rater_names[everyone.index].isin(excluded_raters(observations))
        found = found.combine_first(everyone[excluded])
    return found


def _fitted(observations: Observations, criterion: Criterion, labels: pd.DataFrame) -> pd.Series:
    if criterion.level == "interval":
        found = stats.rater_correlations(labels["unit_code"], labels["rater_code"], labels["value"])
        return pd.Series(found, dtype=float)
    known: dict = {}
    if criterion.level == "rank":
        # With the better system always first, MACE would take a steady right answer for a guess.
        turned = pd.util.hash_array(labels["unit_code"].to_numpy()) % 2 == 1
        labels = labels.assign(value=labels["value"].mask(turned, 1 - labels["value"]))
    else:
        labels, known = anchored(observations, criterion, labels)
    # An answer that nothing checks says nothing of its rater, and lets MACE drift to 0 or 1.
    labels = labels[labels.duplicated("unit_code", keep=False) | labels["unit_code"].isin(known)]
    if labels["value"].nunique() < 2:
        return pd.Series(dtype=float)
    columns = labels["unit_code"], labels["rater_code"], labels["value"]
    return pd.Series(stats.mace(*columns, known=known, seed=observations.design.seed).competence)


def rater_rows(observations: Observations, by_criterion: dict[Criterion, pd.Series]) -> list[Rater]:
    """The report's `raters`. `competence` is the mean over the criteria measured like the first."""
    names = observations.rater_names
    table = pd.DataFrame({c.name: found for c, found in by_criterion.items()}, index=names.index)
    method = next(map(competence_method, by_criterion), None)
    alike = [c.name for c in by_criterion if competence_method(c) == method]
    overall = table[alike].astype(float).mean(axis=1)
    real = observations.rows[observations.rows["kind"] == Kind.REAL]
    judged = one_row_each(real, is_compared(observations))
    sizes = judged["rater_code"].value_counts().reindex(names.index, fill_value=0)
    reasons, criteria = excluded_raters(observations), list(table)
    unknown = phrase("Too few of this rater's judgments can be compared with anyone else's.")
    raters: list[Rater] = [
        {
            "name": name,
            "n": n,
            "competence": None if isnan(value) else value,
            "competence_method": method,
            "competence_reason": unknown if isnan(value) else None,
            "competence_by_criterion": {
                key: v for key, v in zip(criteria, each, strict=True) if not isnan(v)
            },
            "excluded": name in reasons,
            "reason": reasons.get(name),
            "passed": None,
        }
        for name, n, value, each in zip(
            names.tolist(),
            sizes.tolist(),
            overall.tolist(),
            table.to_numpy(float).tolist(),
            strict=True,
        )
    ]
    return sorted(raters, key=lambda rater: re.sub(r"\d+", lambda d: d[0].zfill(12), rater["name"]))
