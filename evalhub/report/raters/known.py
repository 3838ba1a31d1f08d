"""How raters did on tasks whose answer is known."""

import numpy as np
import pandas as pd

from evalhub.core.kinds import Kind
from evalhub.core.known_answers import meets
from evalhub.report.observations import Observations, once
from evalhub.report.raters.planted import checked_spans
from evalhub.stats.attention import known_answer_log_odds

# Until others have tried it, a known answer is taken to be this easy for an attentive rater.
_PRESUMED_EASE = {Kind.GOLD: 0.8, Kind.REAL: 0.8, Kind.ATTENTION: 0.95}
_PRESUMED_RATERS = 3


def known_tasks(observations: Observations) -> pd.DataFrame:
    """`rater_code`, `kind`, `hit` and `log_odds` for each task with a known answer.

    A task is hit if all of its known answers are.
    """
    parts = []
    if "expected" in observations.rows:
        for criterion in observations.design.criteria:
            rows = observations.all_rows(criterion)
            known = rows["expected"].notna() & (rows["expected"] != "")
            known = once(rows[known & rows["kind"].isin(_PRESUMED_EASE)])
            if len(known):
                parts.append(_marked(known, rows))
    spans = checked_spans(observations)
    if len(spans := spans[spans["kind"].isin(_PRESUMED_EASE)]):
        parts.append(_placed(spans, observations.rows))
    if not parts:
        return pd.DataFrame({"rater_code": [], "kind": [], "hit": [], "log_odds": []}).astype(
            {"rater_code": int, "hit": bool}
        )
    tasks = (
        pd.concat(parts)
        .groupby(["rater_code", "task_code", "item_code", "kind"], as_index=False)
        .agg(hit=("hit", "all"), chance=("chance", "min"))
    )
    by_item = tasks.groupby(["item_code", "kind"])["hit"]
    hits = by_item.transform("sum") - tasks["hit"]
    presumed = tasks["kind"].map(_PRESUMED_EASE) * _PRESUMED_RATERS
    # A wrong answer key, which everyone then misses, counts against nobody.
    others = (hits + presumed) / (by_item.transform("size") - 1 + _PRESUMED_RATERS)
    columns = (tasks["hit"], tasks["chance"], others)
    return tasks.assign(log_odds=known_answer_log_odds(*map(np.asarray, columns)))


def _placed(known: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Luck hardly finds an error's place. It does find none, in those who seldom mark anything."""
    cells = rows.get("spans", pd.Series(index=rows.index, dtype=object)).astype("str")
    unmarked = (cells == "[]")[cells.str.startswith("[", na=False)]
    habits = unmarked.groupby(rows["rater_code"]).mean()
    found_none = known["hit"] & unmarked.reindex(known.index, fill_value=False)
    chance = known["rater_code"].map(habits).where(found_none, 0.0)
    return known[["rater_code", "task_code", "item_code", "kind", "hit"]].assign(chance=chance)


def _marked(known: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Add `hit`, and `chance`: the share of the rater's answers that would have been right too."""
    habits = rows.groupby(["rater_code", "value"]).size().rename("times").reset_index()
    asked = known[["rater_code", "expected"]].drop_duplicates().merge(habits, on="rater_code")
    pairs = asked[["value", "expected"]].drop_duplicates()
    pairs["hit"] = [meets(value, expected) for value, expected in pairs.itertuples(index=False)]
    asked = asked.merge(pairs, on=["value", "expected"])
    asked["right"] = asked["times"] * asked["hit"]
    totals = asked.groupby(["rater_code", "expected"])[["right", "times"]].transform("sum")
    asked["chance"] = totals["right"] / totals["times"]
    return known[["rater_code", "task_code", "item_code", "kind", "value", "expected"]].merge(
        asked, on=["rater_code", "expected", "value"]
    )
