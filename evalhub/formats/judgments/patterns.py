"""Patterns in headers, which fold many columns into rows, and patterns that split cells.

In `Sentence {item} [{system}]` each placeholder stands for any text, which goes to that role. `{n}`
is the number or letter of a slot, and ties `sys{n}` to `score{n}`. `{*}` is text of no interest.
With `{value}` there is a column for each option, and the answer is the one that is ticked.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from evalhub.core.i18n import _
from evalhub.formats.cells import as_number, as_truth, is_no_value
from evalhub.formats.judgments.sheet import Sheet, joined, per_value, text_frame

PLACEHOLDER = re.compile(r"\{(\w+|\*)\}")
SLOT = "{n}"
_OPTION = "value"
_FORMS = {"n": r"[0-9]+|(?<![A-Za-z])[A-Za-z]|(?<=[a-z])[A-Z]"}
_SEAM = r"(?:(?<=^.)(?=.$)|(?<=[a-z])(?=[A-Z])|(?!(?<=[0-9])[0-9]|(?<=[^\W\d_])[^\W\d_]))"
"""Where placeholders that touch may part: not within a number or a word, unless it is as `AB`."""

Bindings = frozenset[tuple[str, str]]


def placeholders(name: str) -> list[str]:
    return [word for word in PLACEHOLDER.findall(name) if word != "*"]


@lru_cache(maxsize=1024)
def _regex(pattern: str) -> re.Pattern[str]:
    pieces, seen = PLACEHOLDER.split(pattern), set()
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            is_seam = not piece and 0 < index < len(pieces) - 1
            pieces[index] = _SEAM if is_seam else re.escape(piece)
        elif not piece.isidentifier():
            pieces[index] = ".*"
        else:
            form = _FORMS.get(piece, ".+?")
            pieces[index] = f"(?P={piece})" if piece in seen else f"(?P<{piece}>{form})"
            seen.add(piece)
    return re.compile("".join(pieces), re.DOTALL)


def matches(pattern: str, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """What each name that fits the pattern gives its placeholders."""
    found = ((name, _regex(pattern).fullmatch(name)) for name in names)
    return {name: match.groupdict() for name, match in found if match}


def ticked_options(sheet: Sheet, options: Mapping[str, str]) -> pd.Series:
    """The options whose columns are ticked in each row. Several make a set of labels."""
    ticks = pd.DataFrame({name: per_value(sheet[name], is_ticked, bool) for name in options})
    return labels_of(ticks.rename(columns=options))


def is_ticked(cell: str) -> bool:
    return not is_no_value(cell) and as_truth(cell) is not False and as_number(cell) != 0


def labels_of(ticks: pd.DataFrame) -> pd.Series:
    rows, inverse = np.unique(ticks.to_numpy(dtype=bool), axis=0, return_inverse=True)
    labels = np.array([label_set(ticks.columns[row]) for row in rows], dtype=object)
    return pd.Series(labels[inverse], index=ticks.index, dtype=object)


def label_set(labels: Iterable[str]) -> str:
    """One label for a set of them, whatever their order."""
    return " + ".join(sorted({label.strip() for label in labels}, key=str.casefold))


def folded(
    sheet: Sheet, patterns: Sequence[str], leading: Sequence[str], free: Iterable[str]
) -> Sheet:
    """A row for each way to fill in the `leading` patterns, with a column for each pattern."""
    cells: dict[str, dict[Bindings, pd.Series]] = {}
    unused = dict.fromkeys(free)
    # `sys{n}` takes its columns before `{criterion}{n}` could.
    for pattern in sorted(patterns, key=lambda name: -len(PLACEHOLDER.sub("", name))):
        if found := matches(pattern, unused):
            cells[pattern] = _by_bindings(sheet, found)
            unused = {name: None for name in unused if name not in found}
    if not cells:
        return sheet
    leaders = [name for name in leading if name in cells] or list(cells)
    slots = list(dict.fromkeys(bindings for name in leaders for bindings in cells[name]))
    columns = {name: _interleaved(own, slots, len(sheet)) for name, own in cells.items()}
    for word in dict.fromkeys(word for slot in slots for word, _text in sorted(slot)):
        texts = np.array([dict(slot).get(word, "").strip() for slot in slots], dtype=object)
        columns[f"{{{word}}}"] = np.tile(texts, len(sheet))
    answered = np.flatnonzero(np.any([columns[name] != "" for name in leaders], axis=0))
    others = sheet.frame.drop(columns=[name for name in free if name not in unused])
    shaped = sheet.reshaped(others.iloc[answered // len(slots)])
    return shaped.with_columns({name: own[answered] for name, own in columns.items()})


def _by_bindings(sheet: Sheet, found: dict[str, dict[str, str]]) -> dict[Bindings, pd.Series]:
    groups: dict[Bindings, dict[str, str]] = {}
    for name, texts in found.items():
        option = texts.pop(_OPTION, "")
        group = groups.setdefault(frozenset(texts.items()), {})
        if group and not option:
            message = _("The pattern cannot tell the columns %(first)s and %(second)s apart.")
            raise sheet.error(message % {"first": next(iter(group)), "second": name})
        group[name] = option
    return {
        bindings: ticked_options(sheet, group) if all(group.values()) else sheet.frame[min(group)]
        for bindings, group in groups.items()
    }


def _interleaved(cells: dict[Bindings, pd.Series], slots: list[Bindings], rows: int) -> np.ndarray:
    words = {word for word, _text in next(iter(cells))}
    grid = np.full((rows, len(slots)), "", dtype=object)
    for index, slot in enumerate(slots):
        if (own := cells.get(frozenset(pair for pair in slot if pair[0] in words))) is not None:
            grid[:, index] = own.to_numpy()
    return grid.ravel()


def split_cells(sheet: Sheet, column: str, pattern: str, known: Mapping[str, str]) -> Sheet:
    """Add a column for each placeholder. Those in `known` must equal that column's cell."""
    given = [word for word in placeholders(pattern) if word in known]
    wanted = [f"{{{word}}}" for word in placeholders(pattern) if word not in known]
    parts = text_frame({name: sheet[name] for name in (column, *map(known.__getitem__, given))})
    keys = joined(parts, list(parts), "\x1f")
    pieces = {}
    for row, key in keys.drop_duplicates().items():
        cell, own = sheet[column][row], pattern
        for word in given:
            own = own.replace(f"{{{word}}}", sheet[known[word]][row])
        if not (found := matches(own, [cell])):
            message = _("“%(value)s” in %(column)s does not fit the pattern %(pattern)s.")
            raise sheet.error(
                message % {"value": cell[:60], "column": column, "pattern": pattern}, row
            )
        pieces[key] = found[cell]
    found_parts = pd.DataFrame.from_dict(pieces, orient="index").reindex(keys).fillna("")
    return sheet.with_columns({name: found_parts[name[1:-1]].to_numpy() for name in wanted})
