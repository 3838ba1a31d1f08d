"""Judgments as pairs: which of two was preferred."""

import numpy as np
import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.observations import Observations, higher_merit_is_better, joint_codes, once
from evalhub.stats import expand_rankings


def pairs_within(
    rows: pd.DataFrame, groups: np.ndarray, ranks: pd.Series, side: str
) -> pd.DataFrame:
    """Each pair in a group as its first row, with `second` and `outcome` (1: the first wins)."""
    first, second, outcomes = expand_rankings(groups, ranks.to_numpy())
    sides = rows[side].to_numpy()
    pairs = rows.iloc[first].assign(first=sides[first], second=sides[second], outcome=outcomes)
    return pairs[pairs["first"] != pairs["second"]].reset_index(drop=True)


def screens(rows: pd.DataFrame) -> np.ndarray:
    return joint_codes(rows, "task_code", "item_code", "part")


def system_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """Rankings as pairs of systems. Systems that share an output tie."""
    kept = rows.filter(["system", "item", "part", "document", "item_code", "rater_code"])
    return pairs_within(kept, screens(rows), rows["value"], "system")


def output_pairs(rows: pd.DataFrame, *, as_shown: bool = False) -> pd.DataFrame:
    """Rankings as labels: `unit_code` is a pair of outputs, and `value` its outcome."""
    rows = once(rows).sort_values(
        ["position", "unit_code"] if as_shown else "unit_code", kind="stable"
    )
    kept = rows[["item", "item_code", "rater_code", "unit_code", "kind", "time"]]
    pairs = pairs_within(kept, screens(rows), rows["value"], "unit_code")
    return pairs.assign(unit_code=joint_codes(pairs, "first", "second"), value=pairs["outcome"])


def item_pairs(observations: Observations, criterion: Criterion) -> pd.DataFrame:
    """Pairs of systems' outputs for one item, won by the better mean judgment."""
    scores = observations.output_scores(criterion)
    # Means that differ only by rounding error are a tie.
    ranks = scores["score"].round(9) * (-1 if higher_merit_is_better(criterion) else 1)
    return pairs_within(scores[["system"]], joint_codes(scores, "item"), ranks, "system")
