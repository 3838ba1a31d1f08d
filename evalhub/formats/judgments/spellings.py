"""Labels and names that people have typed in more than one way."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from evalhub.core.i18n import _, gettext_noop
from evalhub.core.phrases import phrase
from evalhub.errors import Setting
from evalhub.formats.cells import as_number, as_text, is_no_value
from evalhub.formats.judgment_mapping import SIDES, JudgmentMapping
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.parsed import Findings, error_in
from evalhub.formats.judgments.repeats import identity_of
from evalhub.formats.judgments.sheet import listed, per_value

_GAPS_AMONG_WORDS = ("", "NA", "#N/A", "NaN")
_GAP_OR_LABEL = ("None", "null", "NULL", "nan", "N/A", "n/a", "-")


def _as_label(text: str) -> str:
    """`Ham` and `ham.` are alike, and so are `1` and `1.0`, but not the codes `01` and `1`."""
    if (number := as_number(text)) is not None and not (text.isascii() and text.isdigit()):
        return as_text(number) if number.is_integer() else text
    return _as_name(text)


def _as_name(text: str) -> str:
    return _as_id(text).casefold().removesuffix(".")


def _as_id(text: str) -> str:
    """One of two files may have been through a program that writes 7 as 7.0."""
    text = unicodedata.normalize("NFKC", text)
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def _alike(cells: pd.Series, key: Callable[[str], str]) -> list[list[str]]:
    """The spellings that go together, each group's commonest first."""
    counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    groups = defaultdict(list)
    for text in counts.index.tolist():
        groups[key(text)].append(text)
    return list(groups.values())


def _has_twin(cells: pd.Series, key: Callable[[str], str]) -> np.ndarray:
    """Which cells go together with another spelling."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    keys = pd.Series(list(map(key, distinct.tolist())), dtype=object)
    return keys.duplicated(keep=False).to_numpy()[codes]


def _usual(groups: Iterable[list[str]]) -> Callable[[str], str]:
    usual = {text: group[0] for group in groups for text in group}
    return lambda text: usual.get(text, text)


def tidy_labels(
    rows: pd.DataFrame, own: pd.Index, mapping: JudgmentMapping, found: Findings
) -> None:
    """Empty the gaps, and give each label its commonest spelling, among known answers too."""
    cells = rows.loc[own, "value"]
    labels = list(cells.unique())
    words = [text for text in labels if as_number(text) is None]
    # Among numbers `none` is a gap, but among words it may be a label.
    gaps = list(words if all(map(is_no_value, words)) else _GAPS_AMONG_WORDS)
    for text in (text for text in labels if text in _GAP_OR_LABEL and text not in gaps):
        if text not in mapping.answers.values():
            gaps.append(text)
            message = _("“%(value)s” may mark a gap, or be a label of its own. Here it is a gap.")
            row, settings = (cells == text).idxmax(), [Setting("answer", text, "")]
            found.doubts.append(error_in(rows, row, message % {"value": text}, settings=settings))
    gaps = [text for text in gaps if text not in mapping.answers.values()]
    groups = _alike(cells[~cells.isin(gaps)], _as_label)
    usual = {_as_label(group[0]): group[0] for group in groups}
    for column in {"value", "expected"} & set(rows):
        rows.loc[own, column] = per_value(
            rows.loc[own, column],
            lambda text: "" if text in gaps else usual.get(_as_label(text), text),
        )
    found.warnings += [
        phrase("These were read as one label: %(labels)s.", labels=", ".join(group))
        for group in [group for group in groups if group[1:]][:10]
    ]
    odd = [text for text in words if text not in gaps]
    if odd and cells.isin(odd).sum() * 20 < len(cells):
        message = gettext_noop(
            "Most labels are numbers, but these count as labels too: %(labels)s."
        )
        found.warnings.append(phrase(message, labels=listed(odd)))


def merge_spellings(rows: pd.DataFrame, found: Findings, items_are_texts: bool) -> None:
    """Names that differ only in case or width are one, unless one rater's item holds both."""
    roles = [
        ("system",),
        SIDES,
        ("rater",),
        ("criterion",),
        ("item",),
    ]
    for columns in (own for own in roles if set(own) <= set(rows)):
        of_items = vocabulary.loosely if items_are_texts else _as_id
        key = of_items if columns == ("item",) else _as_name
        cells = pd.concat([rows[name] for name in columns])
        groups = _alike(cells[_has_twin(cells, key)], key)
        together = _standing_together(rows, columns, groups) if groups else set()
        different = [group for group in groups if group[0] in together]
        same = [group for group in groups if group[0] not in together]
        # A winner may be named in any of its spellings.
        for name in (*columns, *(["value"] if columns == SIDES else [])) if same else ():
            rows[name] = per_value(rows[name], _usual(same))
        message = gettext_noop("These were read as one name: %(names)s.")
        found.notes += [phrase(message, names=listed(group)) for group in same[:5]]
        message = gettext_noop("%(names)s look alike, but count as different: one item has both.")
        found.warnings += [phrase(message, names=listed(sorted(group))) for group in different[:5]]


def _standing_together(
    rows: pd.DataFrame, columns: tuple[str, ...], groups: list[list[str]]
) -> set[str]:
    """The first spelling of each group whose members one rater met side by side."""
    usual = [per_value(rows[name], _usual(groups)) for name in columns]
    if columns == SIDES:
        return set(usual[0][(usual[0] == usual[1]) & (rows[SIDES[0]] != rows[SIDES[1]])])
    keys = [
        rows[name] for name in (*identity_of(rows), "rater") if name in rows and name not in columns
    ]
    spellings = rows[columns[0]].groupby([*keys, usual[0]]).transform("nunique")
    return set(usual[0][spellings > 1])
