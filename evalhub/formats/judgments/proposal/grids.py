"""A survey's grid: a row for each respondent, and a column for each item."""

import re
from collections import Counter

from evalhub.core.i18n import _
from evalhub.formats.judgments.patterns import PLACEHOLDER
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.headers import pattern_for
from evalhub.formats.judgments.reshape import ROW
from evalhub.formats.judgments.sheet import listed
from evalhub.formats.judgments.vocabulary import holds_numbers


def rows_are_people(draft: Draft, candidates: list[str]) -> bool:
    sheet = draft.sheet
    if (
        draft.has("system")
        or draft.has("criterion")
        or len(candidates) < 3
        or "item" in draft.stated.columns
    ):
        return False
    if draft.has("rater"):
        return (
            len(sheet) > 1 and sheet.distinct(*draft["rater"]) == len(sheet) and not draft["source"]
        )
    is_survey = sum(len(name.split()) > 3 or name.endswith("]") for name in candidates) * 2 > len(
        candidates
    )
    is_wide = len(candidates) * (20 if is_survey else 1) > len(sheet)
    return is_wide and not (draft["source"] or draft["text"])


def read_grid(draft: Draft, candidates: list[str]) -> None:
    """A row for each respondent, and a column for each item, or for each item and system."""
    names = sharing_answers(draft, candidates)
    for feature in (lambda name: name.endswith("]"), lambda name: bool(re.search("[0-9]", name))):
        if len(usual := list(filter(feature, names))) >= 0.7 * len(names):
            names = usual
    draft.assign("item")
    if draft.lacks("rater"):
        people = (
            name for name in draft.free if contents.hints(name, "rater") and name not in candidates
        )
        draft.assign(
            "rater", next((n for n in people if draft.sheet.distinct(n) == len(draft.sheet)), ROW)
        )
    pattern = (
        pattern_for(names, draft.free, ["item", "system"])
        if names[1:] and names[0] in draft.original
        else None
    )
    if pattern and not PLACEHOLDER.fullmatch(pattern):
        draft.assign("value", pattern)
    else:
        draft.assign("value", *names)
        draft.change(each="item")
    draft.fixed |= {"item", "system", "rater", "value"}
    draft.reshape(draft.answers)
    message = _("Each row seems to be one person, who answered about many items: %(columns)s.")
    draft.doubt(message % {"columns": listed(names, 3)})


def sharing_answers(draft: Draft, names: list[str]) -> list[str]:
    """The largest group of columns that offer the same answers."""
    sheet = draft.sheet
    usual = Counter(answer for name in names[::-1] for answer in sheet.answers(name).index)
    seed = next(
        name for name in names[::-1] if usual.most_common(1)[0][0] in sheet.answers(name).index
    )
    if holds_numbers(sheet, seed):
        return [name for name in names if holds_numbers(sheet, name)]
    known = {
        answer
        for name in names
        if not sheet.answers(name).index.intersection(sheet.answers(seed).index).empty
        for answer in sheet.answers(name).index
    }
    return [name for name in names if known >= set(sheet.answers(name).index)]
