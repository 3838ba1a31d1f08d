"""What a protocol may add to the report of one of its criteria."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.observations import Observations
from evalhub.report.schema.protocols import ProtocolFigures


@dataclass(frozen=True)
class Scorer:
    raw: Callable[[pd.DataFrame], pd.Series] | None = None
    """Each system's plain figure from the counted rows, where that is not the mean."""
    raw_label: str = ""
    figures: Callable[[Observations, Criterion], ProtocolFigures | None] | None = None
    """Stored as the criterion's `figures`, unless it is None."""
    unranked: str = ""
    """Why the criterion's values rank no systems, if they do not."""


def numbers_in(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The rows that have a number in each of these columns, which a file gives as text."""
    numbers = rows.reindex(columns=list(columns)).apply(pd.to_numeric, errors="coerce")
    return rows.assign(**numbers).dropna(subset=list(columns))
