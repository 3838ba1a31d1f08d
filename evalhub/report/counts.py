"""How much was judged. Every count that a report gives of people's work comes from here."""

import pandas as pd

from evalhub.core.criteria import JudgmentUnit
from evalhub.core.kinds import Kind
from evalhub.core.study import UNKNOWN_RATER
from evalhub.protocols.documents import WHOLE_DOCUMENT
from evalhub.report.observations import Observations
from evalhub.report.pairs import screens
from evalhub.report.schema.figures import Sizes


def _of_segments(rows: pd.DataFrame) -> pd.DataFrame:
    """An answer about a whole document belongs to the judgments of its last segment."""
    if "document_screen" not in rows:
        return rows
    is_whole = rows["item"].str.startswith(WHOLE_DOCUMENT)
    return rows[~(is_whole & rows["task_code"].isin(rows.loc[~is_whole, "task_code"]))]


def one_row_each(rows: pd.DataFrame, compared: bool) -> pd.DataFrame:
    """A row for each judgment: one rater's answers about one output, whatever its criteria, parts
    and systems. Where outputs are `compared`, a row for each screen.
    """
    if compared:
        # Beside an altered text, the other outputs of a control are marked as repeats.
        is_control = ~rows["kind"].isin([Kind.REAL, Kind.REPEAT]) & (rows["task"] != "")
        beside = rows["task_code"].isin(rows.loc[is_control, "task_code"])
        rows = rows[is_control | ~beside]
        return rows.drop_duplicates(["kind", "task_code", "item_code", "part"])
    rows = _of_segments(rows)
    # An answer about a whole screen belongs to the judgments of its outputs.
    has_system = rows["system"] != ""
    about_screen = ~has_system & rows["task_code"].isin(rows.loc[has_system, "task_code"])
    about_screen &= rows["kind"] == Kind.REAL
    return rows[~about_screen].drop_duplicates(["kind", "task_code", "output_code"])


def is_compared(observations: Observations) -> bool:
    """Whether the study's work is counted in screens: each of its tasks holds a ranking."""
    rows = observations.rows
    ranked = rows["criterion"].isin(
        c.name for c in observations.design.criteria if c.level == "rank"
    )
    return bool(ranked.any() and rows["task_code"].isin(rows.loc[ranked, "task_code"]).all())


def raters_are_named(rows: pd.DataFrame) -> bool:
    return not all(name.startswith(UNKNOWN_RATER) for name in rows["rater"].unique())


def sizes(rows: pd.DataFrame, compared: bool) -> Sizes:
    rows = _of_segments(rows)
    answers = rows.drop_duplicates(["unit_code", "task_code"])
    unit: JudgmentUnit = "judgment"
    raters_per_screen = None
    if compared and len(rows):
        shown = answers.assign(mark=pd.util.hash_array(answers["unit_code"].to_numpy()))
        by_screen = shown.groupby(screens(shown)).agg(
            outputs=("mark", "size"), mark=("mark", "sum"), rater=("rater_code", "first")
        )
        unit = "ranking" if by_screen["outputs"].max() > 2 else "comparison"
        raters_per_screen = by_screen.groupby("mark")["rater"].nunique().mean()
    return {
        "n": len(one_row_each(rows, compared)),
        "unit": unit,
        "n_parts": 0 if compared else int((answers["part"] != "").sum()),
        "n_items": rows["item_code"].nunique(),
        "n_outputs": rows["output_code"].nunique(),
        "n_raters": rows["rater_code"].nunique(),
        "raters_named": raters_are_named(rows),
        "raters_per_output": answers.groupby("unit_code")["rater_code"].nunique().mean(),
        "raters_per_screen": raters_per_screen,
    }
