"""Each rater's amount of work, and how far their answers follow the others'."""

import re

import pandas as pd

from evalhub import stats
from evalhub.criteria import Criterion
from evalhub.report.agreement import labels_of
from evalhub.report.evidence import Evidence
from evalhub.report.exclusions import excluded_raters, with_excluded_raters
from evalhub.report.gold import anchored
from evalhub.report.model import Json
from evalhub.report.phrases import phrase


def competence_method(criterion: Criterion) -> str:
    return "correlation" if criterion.level == "interval" else "mace"


def competence(evidence: Evidence, criterion: Criterion, labels: pd.DataFrame) -> pd.Series:
    """By rater code. Excluded raters are measured against everyone, but move nobody's figure."""
    found = _fitted(evidence, criterion, labels)
    if excluded_raters(evidence):
        rows = with_excluded_raters(evidence, criterion)
        everyone = _fitted(evidence, criterion, labels_of(rows[rows["kind"] == "real"], criterion))
        excluded = evidence.rater_names[everyone.index].isin(excluded_raters(evidence))
        found = found.combine_first(everyone[excluded])
    return found


def _fitted(evidence: Evidence, criterion: Criterion, labels: pd.DataFrame) -> pd.Series:
    if criterion.level == "interval":
        found = stats.rater_correlations(labels["unit_code"], labels["rater_code"], labels["value"])
        return pd.Series(found, dtype=float)
    known: dict = {}
    if criterion.level == "rank":
        # With the better system always first, MACE would take a steady right answer for a guess.
        turned = pd.util.hash_array(labels["unit_code"].to_numpy()) % 2 == 1
        labels = labels.assign(value=labels["value"].mask(turned, 1 - labels["value"]))
    else:
        labels, known = anchored(evidence, criterion, labels)
    # An answer that nothing checks says nothing of its rater, and lets MACE drift to 0 or 1.
    labels = labels[labels.duplicated("unit_code", keep=False) | labels["unit_code"].isin(known)]
    if labels["value"].nunique() < 2:
        return pd.Series(dtype=float)
    columns = labels["unit_code"], labels["rater_code"], labels["value"]
    return pd.Series(stats.mace(*columns, known=known, seed=evidence.design.seed).competence)


def rater_rows(evidence: Evidence, by_criterion: dict[Criterion, pd.Series]) -> list[Json]:
    """The report's `raters`. `competence` is the mean over the criteria measured like the first."""
    names = evidence.rater_names
    table = pd.DataFrame({c.name: found for c, found in by_criterion.items()}, index=names.index)
    method = next(map(competence_method, by_criterion), None)
    alike = [c.name for c in by_criterion if competence_method(c) == method]
    overall = table[alike].astype(float).mean(axis=1)
    real = evidence.rows[evidence.rows["kind"] == "real"]
    judged = real.drop_duplicates(["rater_code", "task_code", "unit_code"])
    sizes = judged["rater_code"].value_counts().reindex(names.index, fill_value=0)
    reasons = excluded_raters(evidence)
    unknown = phrase("Too few of this rater's judgments can be compared with anyone else's.")
    raters = [
        {
            "name": name,
            "n": int(n),
            "competence": None if pd.isna(value) else value,
            "competence_method": method,
            "competence_reason": unknown if pd.isna(value) else None,
            "competence_by_criterion": {key: v for key, v in each.items() if pd.notna(v)},
            "excluded": name in reasons,
            "reason": reasons.get(name),
            "passed": None,
        }
        for name, n, value, each in zip(
            names, sizes, overall, table.to_dict("index").values(), strict=True
        )
    ]
    return sorted(raters, key=lambda rater: re.sub(r"\d+", lambda d: d[0].zfill(12), rater["name"]))
