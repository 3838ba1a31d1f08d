"""The effort of post-editing: edits and time over all texts."""

import pandas as pd

from evalhub.core.criteria import Criterion
from evalhub.report.observations import Observations
from evalhub.report.schema.protocols import Editing, Effort
from evalhub.report.scorers.scorer import numbers_in


def effort(observations: Observations, criterion: Criterion) -> Editing | None:
    rows = numbers_in(observations.counted(criterion), "edits", "edit_length")
    rows["untouched"] = _untouched(rows, observations)
    systems: dict[str, Effort] = {}
    for name, own in rows.groupby("system"):
        length, timed = own["edit_length"].sum(), own.dropna(subset="seconds")
        timed_length = timed["edit_length"].sum()
        systems[name] = {
            "edits": own["edits"].sum(),
            "length": length,
            "corpus_hter": own["edits"].sum() / length if length else None,
            "untouched": own["untouched"].mean(skipna=False),
            "median_seconds": timed["seconds"].median(),
            "seconds_per_token": timed["seconds"].sum() / timed_length if timed_length else None,
            "n": len(own),
        }
    return {"systems": systems} if systems else None


def _untouched(rows: pd.DataFrame, observations: Observations) -> pd.Series:
    """1 where the edit is the very same text. HTER cannot tell, as it ignores letter case."""
    given = rows.reindex(columns=["untouched", "edit"])
    texts = observations.texts["text"].reindex(pd.MultiIndex.from_frame(rows[["item", "system"]]))
    same = [
        float(edit.strip().splitlines() == text.strip().splitlines())
        if isinstance(edit, str) and isinstance(text, str) and text
        else (0.0 if edits else None)
        for edit, text, edits in zip(given["edit"], texts, rows["edits"], strict=True)
    ]
    recorded = pd.to_numeric(given["untouched"], errors="coerce")
    return recorded.fillna(pd.Series(same, rows.index, dtype=float))
