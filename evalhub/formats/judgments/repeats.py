"""Several rows about one output: copies of a row, and the votes of raters who are not named."""

import pandas as pd

from evalhub.core.i18n import gettext_noop
from evalhub.core.phrases import phrase
from evalhub.core.study import RATERS_ARE_VOTES, UNKNOWN_RATER
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Findings
from evalhub.formats.judgments.sheet import Sheet, per_value

_IDENTITY = ("pair", "item", "system", "model_a", "model_b", "criterion", "part", "kind", "task")


def identity_of(rows: pd.DataFrame) -> list[str]:
    """The columns that say what was judged."""
    return [name for name in rows if name in _IDENTITY or name.startswith("_group")]


def without_copies(
    rows: pd.DataFrame, sheet: Sheet, mapping: JudgmentMapping, found: Findings
) -> pd.DataFrame:
    """Rows that were exported twice count once.

    Where answers about one output differ too, equal rows are people who happen to agree.
    """
    is_repeat = rows.duplicated([*identity_of(rows), *(["rater"] if "rater" in rows else [])])
    if not is_repeat.any():
        return rows
    used = {name for names in mapping.columns.values() for name in names} | set(mapping.by)
    codes = pd.Series(sheet.codes(*(n for n in sheet.columns if n not in sheet.unnamed - used)))
    copies = sheet.places["_row"][codes.duplicated()]
    is_copy = rows["_row"].isin(copies) & is_repeat
    if "rater" in rows:
        is_certain = is_copy.sum() >= 0.8 * is_repeat.sum()
    else:
        # The votes on an output stand together, and a second export stands below the first.
        is_certain = is_copy.sum() == is_repeat.sum() >= 10 and not (codes.diff() == 0).any()
    if not is_certain:
        return rows
    message = gettext_noop("Rows that stand twice in the file, and count once: %(n)s.")
    found.notes.append(phrase(message, n=rows.loc[is_copy, "_row"].nunique()))
    return rows[~is_copy].reset_index(drop=True)


def name_unnamed_raters(rows: pd.DataFrame, found: Findings) -> None:
    if "rater" in rows:
        return
    votes = rows.groupby(identity_of(rows), sort=False).cumcount()
    if votes.any():
        rows["rater"] = per_value(votes, lambda number: f"{UNKNOWN_RATER} {number + 1}")
        found.options[RATERS_ARE_VOTES] = True
        message = gettext_noop(
            "No column names the raters. Figures for single raters describe nobody."
        )
    else:
        rows["rater"] = pd.Series(UNKNOWN_RATER, rows.index, object)
        message = gettext_noop(
            "No column names the raters, so differences between them are not allowed for."
        )
    found.warnings.append(phrase(message))
