"""Labels and names that people have typed in more than one way."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from evalhub.formats.cells import as_number, as_text, is_no_value
from evalhub.formats.judgments.sheet import per_value
from evalhub.i18n import gettext_noop
from evalhub.phrases import phrase

_GAPS_AMONG_WORDS = ("", "NA", "#N/A", "NaN")


def _loosely(text: str) -> str:
    """`Ham` and `ham.` are alike, and so are `1` and `1.0`, but not the codes `01` and `1`."""
    if (number := as_number(text)) is not None and not (text.isascii() and text.isdigit()):
        return as_text(number) if number.is_integer() else text
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _alike(texts: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[_loosely(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def tidy_labels(rows: pd.DataFrame, own: pd.Index) -> list[str]:
    """Empty the gaps, and give each label its commonest spelling, among known answers too."""
    counts = rows.loc[own, "value"].value_counts().sort_index()
    labels = list(counts.sort_values(ascending=False, kind="stable").index)
    words = [text for text in labels if as_number(text) is None]
    # Among numbers `none` is a gap, but among words it may be a label.
    gaps = words if all(map(is_no_value, words)) else _GAPS_AMONG_WORDS
    usual = {_loosely(text): "" if text in gaps else text for text in reversed(labels)}
    for column in {"value", "expected"} & set(rows):
        cells = rows.loc[own, column]
        rows.loc[own, column] = per_value(cells, lambda text: usual.get(_loosely(text), text))
    warnings: list[str] = [
        phrase("These were read as one label: %(labels)s.", labels=", ".join(group))
        for group in _alike(text for text in labels if text not in gaps)[:10]
    ]
    odd = [text for text in words if text not in gaps]
    if odd and counts[odd].sum() * 20 < counts.sum():
        message = gettext_noop(
            "Most labels are numbers, but these count as labels too: %(labels)s."
        )
        warnings.append(phrase(message, labels=", ".join(text[:40] for text in odd[:10])))
    return warnings


def look_alikes(rows: pd.DataFrame) -> list[str]:
    """Names stay what they are, since `a` and `A` can be two raters. The reader is told."""
    message = gettext_noop(
        "%(names)s look alike but count as different. If they are one, spell them alike."
    )
    return [
        phrase(message, names=", ".join(sorted(group)))
        for role in ("system", "rater", "criterion")
        if role in rows
        for group in _alike(rows[role].unique())[:5]
    ]
