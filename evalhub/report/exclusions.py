"""Who was left out, and what the ranking would be with them."""

import pandas as pd

from evalhub.criteria import Criterion
from evalhub.report.evidence import Evidence
from evalhub.report.model import Json
from evalhub.report.ranking import rank, system_rows


def excluded_raters(evidence: Evidence) -> dict[str, str]:
    """The reason for each, where one is known. A file marks rows only, so these are read too."""
    reasons = dict(evidence.design.exclusions)
    if evidence.rows["excluded"].any():
        wholly = evidence.rows.groupby("rater")["excluded"].all()
        reasons = dict.fromkeys(wholly.index[wholly], "") | reasons
    return reasons


def with_excluded_raters(evidence: Evidence, criterion: Criterion) -> pd.DataFrame:
    rows = evidence.all_rows(criterion)
    return rows[~rows["excluded"] | rows["rater"].isin(excluded_raters(evidence))]


def ranking_with_excluded(
    evidence: Evidence, criterion: Criterion, systems: list[Json]
) -> Json | None:
    """The same ranking had nobody been excluded, or None if that adds no judgment."""
    if not excluded_raters(evidence):
        return None
    rows = with_excluded_raters(evidence, criterion)
    rows = rows[rows["system"] != ""]
    if not (rows["excluded"] & (rows["kind"] == "real")).any():
        return None
    everyone = system_rows(rank(rows, criterion, evidence.design), rows)
    clusters = [{s["name"]: s["cluster"] for s in ranked} for ranked in (systems, everyone)]
    return {
        "systems": everyone,
        "same_order": [s["name"] for s in systems] == [s["name"] for s in everyone],
        "same_clusters": clusters[0] == clusters[1],
    }
