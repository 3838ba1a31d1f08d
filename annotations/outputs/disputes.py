"""Where raters differ, and by how much."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import pandas as pd

from evalhub import stats
from evalhub.core.criteria import Criterion
from evalhub.report.observations import joint_codes
from evalhub.report.pairs import pairs_within

# For other errors with the same penalty, or another edit of the same size.
_SLIGHT = 0.01


class Dispute(NamedTuple):
    output: int
    criterion: str
    part: str
    rival: int | None = None
    """A rank is disputed between two outputs, and each has the dispute."""


def find_disputes(
    answers: pd.DataFrame, criteria: Iterable[Criterion]
) -> tuple[list[Dispute], dict[int, float]]:
    """The disputes, and each output's disagreement: the sum of its worst on each criterion.

    On each criterion, 1 is the study's widest disagreement. `answers` names outputs by `id`.
    """
    disputes, amounts = [], defaultdict[int, float](float)
    counted = answers[~answers["excluded"]]
    for criterion in criteria:
        # Nobody answers a derived criterion, and a reading time is no opinion.
        if criterion.level == "text" or criterion.derived_from or criterion.is_timed:
            continue
        worst = defaultdict[int, float](float)
        rows = counted[counted["criterion"] == criterion.name]
        find = _in_ranks if criterion.level == "rank" else _in_values
        for dispute, share in find(rows, criterion) if len(rows) else ():
            disputes.append(dispute)
            worst[dispute.output] = max(worst[dispute.output], share)
        for output, share in worst.items():
            amounts[output] += share
    return disputes, amounts


def _shares(
    units: pd.Series, values: pd.Series, level: Literal["interval", "nominal"]
) -> dict[int, float]:
    found = stats.disagreement(units.to_numpy(), values.to_numpy(), level)
    found = found[found["disagreement"] > 0]
    shares = found["disagreement"] / found["disagreement"].max()
    return dict(zip(found["item"].tolist(), shares.tolist(), strict=True))


def _in_values(rows: pd.DataFrame, criterion: Criterion) -> Iterator[tuple[Dispute, float]]:
    rows = rows.assign(unit=joint_codes(rows, "id", "part"))
    if criterion.level in ("interval", "ordinal"):
        shares = _shares(rows["unit"], rows["value"].astype(float), "interval")
    else:
        shares = _shares(rows["unit"], rows["value"].astype("str"), "nominal")
    for column in {"spans", "edit"} & set(rows):
        versions = rows.groupby("unit")[column].nunique()
        shares = dict.fromkeys(versions.index[versions > 1].tolist(), _SLIGHT) | shares
    for unit, output, part in rows.drop_duplicates("unit")[["unit", "id", "part"]].to_numpy():
        if unit in shares:
            yield Dispute(int(output), criterion.name, part), shares[unit]


def _in_ranks(rows: pd.DataFrame, criterion: Criterion) -> Iterator[tuple[Dispute, float]]:
    rows = rows.sort_values("id", kind="stable")
    screens = joint_codes(rows, "task", "rater", "item", "part")
    pairs = pairs_within(rows[["id", "part"]], screens, rows["value"].astype(float), "id")
    if pairs.empty:
        return
    pairs["unit"] = joint_codes(pairs, "first", "second", "part")
    shares = _shares(pairs["unit"], pairs["outcome"], "interval")
    distinct = pairs.drop_duplicates("unit")[["unit", "first", "second", "part"]]
    for unit, first, second, part in distinct.to_numpy():
        if unit in shares:
            yield Dispute(int(first), criterion.name, part, int(second)), shares[unit]
            yield Dispute(int(second), criterion.name, part, int(first)), shares[unit]
