"""Who was left out, and what the ranking would be with them."""

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.core.kinds import Kind
from evalhub.report.observations import Observations
from evalhub.report.ranking import rank, system_rows
from evalhub.report.schema.ranking import System, WithExcluded


def excluded_raters(observations: Observations) -> dict[str, str]:
    """The reason for each, where one is known. A file marks rows only, so these are read too."""
    reasons = dict(observations.design.exclusions)
    if observations.rows["excluded"].any():
        wholly = observations.rows.groupby("rater")["excluded"].all()
        reasons = dict.fromkeys(wholly.index[wholly], "") | reasons
    return reasons


def with_excluded_raters(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    rows = observations.all_rows(criterion)
    return rows[~rows["excluded"] | rows["rater"].isin(excluded_raters(observations))]


def ranking_with_excluded(
    observations: Observations, criterion: Criterion, systems: list[System]
) -> WithExcluded | None:
    """The same ranking had nobody been excluded, or None if that adds no judgment."""
    if not excluded_raters(observations):
        return None
    rows = with_excluded_raters(observations, criterion)
    rows = rows[rows["system"] != ""]
    if not (rows["excluded"] & (rows["kind"] == Kind.REAL)).any():
        return None
    everyone = system_rows(rank(rows, criterion, observations.design), rows)
    clusters = [{s["name"]: s["cluster"] for s in ranked} for ranked in (systems, everyone)]
    return {
        "systems": everyone,
        "same_order": [s["name"] for s in systems] == [s["name"] for s in everyone],
        "same_clusters": clusters[0] == clusters[1],
    }
