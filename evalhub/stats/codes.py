"""Ids as integers, in an order that neither row order nor rater names can change."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from evalhub.core.i18n import _
from evalhub.errors import InputError

Column = Any
"""One value a judgment: a list, a NumPy array or a pandas Series."""
Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
# Up to this many possible keys a row, counting them is faster than sorting.
_LARGEST_TABLE_PER_ROW = 8


@dataclass(frozen=True)
class Factor:
    """A column of ids: row `i` holds `names[codes[i]]`."""

    codes: Codes
    names: NDArray[Any]

    @property
    def size(self) -> int:
        return len(self.names)


def encode(column: Column) -> Factor:
    """Number a column's distinct values in sorted order."""
    if not isinstance(column, np.ndarray | pd.Series | pd.Index):
        column = pd.Series(list(column), dtype=object)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = np.asarray(column)
    codes, names = pd.factorize(column, sort=True)
    if (codes < 0).any():
        raise InputError(_("An id or a label is missing. Leave out the rows that lack one."))
    return Factor(codes, np.asarray(names, dtype=object))


def numbers(column: Column) -> Floats:
    try:
        values = np.asarray(column, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(_("This statistic needs numbers, but some values are text.")) from error
    if not np.isfinite(values).all():
        raise InputError(_("A value is missing or infinite. Leave out the rows that lack one."))
    return values


def check_lengths(*columns: Column | None) -> None:
    lengths = [len(column) for column in columns if column is not None]
    if len(set(lengths)) > 1:
        raise InputError(
            _("Each column needs one entry a judgment, but their lengths are %(lengths)s.")
            % {"lengths": ", ".join(map(str, lengths))}
        )


def cross(*factors: Codes) -> Codes:
    """Number the combinations that occur, in sorted order."""
    combined = np.zeros(len(factors[0]), dtype=np.intp)
    for codes in factors:
        keys = combined * count(codes) + codes
        if count(keys) <= _LARGEST_TABLE_PER_ROW * len(keys):
            combined = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
        else:
            combined = np.unique(keys, return_inverse=True)[1]
    return combined


def count(codes: Codes) -> int:
    return int(codes.max(initial=-1)) + 1


def group_of(members: Codes, groups: Codes) -> Codes:
    """The group of each member, where a member's rows all lie in one group."""
    found = np.zeros(count(members), dtype=np.intp)
    found[members] = groups
    return found


def tally(
    rows: Codes, columns: Codes, weights: Floats | None = None, width: int | None = None
) -> sparse.csr_array:
    """A table of counts, or of summed weights."""
    entries = np.ones(len(rows)) if weights is None else weights
    shape = (count(rows), count(columns) if width is None else width)
    return sparse.csr_array((entries, (rows, columns)), shape=shape)


def indicator(codes: Codes) -> sparse.csc_array:
    """A row for each level and a column for each judgment: `indicator(codes) @ x` sums by level."""
    rows = len(codes)
    return sparse.csc_array((np.ones(rows), codes, np.arange(rows + 1)), (count(codes), rows))


def by_content(items: Codes, raters: Codes, answers: Codes) -> tuple[Codes, Codes]:
    """Renumber items and raters by who answered what.

    Random starts and probes are dealt out by number, so numbering by name would let a renamed
    rater change a result. Raters who still tie gave the same answers to the same items.
    """
    item_marks = _digest(items, answers.astype(np.uint64))
    rater_marks = _digest(raters, _mix(item_marks[items]) + answers.astype(np.uint64))
    item_marks = _digest(items, _mix(rater_marks[raters]) + answers.astype(np.uint64))
    items = _places(item_marks)[items]
    rater_marks = _digest(raters, _mix(items.astype(np.uint64)) + answers.astype(np.uint64))
    return items, _places(rater_marks)[raters]


def _mix(marks: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return pd.util.hash_array(marks + np.uint64(1))


def _digest(groups: Codes, marks: NDArray[np.uint64]) -> NDArray[np.uint64]:
    digests = np.zeros(count(groups), dtype=np.uint64)
    np.add.at(digests, groups, _mix(marks))
    return digests


def _places(marks: NDArray[np.uint64]) -> Codes:
    return np.argsort(np.argsort(marks, kind="stable"))
