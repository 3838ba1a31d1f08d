"""Columns without a role that tell rows about one output apart."""

import numpy as np
import pandas as pd

from evalhub.core.i18n import _
from evalhub.formats.cells import as_truth
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.item_fit import (
    ENOUGH_ROWS,
    conflict,
    count_repeats,
    looks_like_an_input,
)
from evalhub.formats.judgments.reshape import FILE, SHEET
from evalhub.formats.judgments.sheet import listed
from evalhub.formats.judgments.vocabulary import holds_numbers


def propose_role(draft: Draft, name: str) -> None:
    """The likeliest role of a column that tells rows about one output apart."""
    sheet, label = draft.sheet, draft.label(name)
    cells = list(sheet.answers(name).index)
    is_few = contents.holds_labels(sheet, name) and not contents.hints(label, "id")
    if (
        (name in sheet.unnamed and draft.has("system"))
        or _holds_settings(draft, name)
        or None not in map(as_truth, cells)
    ):
        draft.change(by=(*draft.mapping.by, name))
    elif (
        draft.lacks("criterion") and any(map(contents.mentions_a_criterion, cells[:50])) and is_few
    ):
        draft.assign("criterion", name)
    elif draft.lacks("rater") and (
        contents.hints(label, "rater")
        or not (
            (draft.lacks("system") and is_few)
            or contents.hints(label, "tag")
            or conflict(draft, draft["item"])[0]
        )
    ):
        draft.assign("rater", name)
    elif (
        draft.lacks("system")
        and (is_few or contents.hints(label, "system"))
        and not contents.hints(label, "tag")
    ):
        draft.assign("system", name)
    elif (
        is_few
        and "system" not in draft.fixed
        and draft["system"]
        and not contents.hints(label, "tag")
        and not holds_numbers(sheet, name)
    ):
        draft.assign("system", *draft["system"], name)
    elif is_few and not holds_numbers(sheet, name):
        draft.change(by=(*draft.mapping.by, name))
    else:
        draft.assign("item", *draft.mapping["item"], name)


def _holds_settings(draft: Draft, name: str) -> bool:
    """Fractions, such as temperatures, name no rater and no item."""
    numbers = contents.numbers_in(draft.sheet, name)
    return draft.has("system") and bool((numbers % 1 != 0).any())


def explain_repeats(draft: Draft) -> None:
    """Rows about the same item, system and rater may differ in a column that has no role yet."""
    sheet = draft.sheet
    for _round in range(3):
        # A system's several texts for one input are outputs of their own.
        item = draft["item"] and draft["item"] + (draft["text"] if draft.has("system") else [])
        roles = ("item", "rater", *([] if draft.is_comparison else ["system"]))
        is_open = any(
            role not in draft.fixed and role not in draft.stated.columns for role in roles
        )
        if not (item and is_open and draft.answers) or (
            repeats := count_repeats(draft, item)
        ) * 100 <= len(sheet):
            return
        if "item" in draft.fixed and not any(map(draft.lacks, ("system", "rater"))):
            return
        names = [
            name
            for name in (*draft.free, FILE, SHEET)
            if name in sheet and _may_explain(draft, name)
        ]
        left = {name: count_repeats(draft, item, name) for name in names}
        # With neither systems nor raters, each of the two explains only a part.
        share = 0.7 if draft.lacks("system") and draft.lacks("rater") else 0.1
        names = [name for name in names if left[name] <= share * repeats]
        if not names:
            break
        name = min(
            names,
            key=lambda n: (
                not any(contents.hints(n, h) for h in ("system", "rater")),
                contents.holds_a_scale(sheet, n),
                left[n],
                sheet.distinct(n),
            ),
        )
        propose_role(draft, name)
        message = _("Rows about the same item differ in %(column)s, whose role is not plain.")
        draft.doubt(message % {"column": name})
    item = draft["item"]
    is_sampled = bool(conflict(draft, item)[0])
    if (
        draft.has("rater")
        and count_repeats(draft, item) * 3 >= len(sheet) >= ENOUGH_ROWS
        and not (is_sampled or draft.is_comparison or "item" in draft.fixed)
    ):
        row = int(
            np.argmax(pd.Series(sheet.codes(*item, *draft.judged, *draft["rater"])).duplicated())
        )
        message = _("One rater often has several rows for one %(item)s and system. Is it the item?")
        draft.doubt(message % {"item": listed(item)}, row)


def _may_explain(draft: Draft, name: str) -> bool:
    sheet, label = draft.sheet, draft.label(name)
    if (
        name in draft.pool
        or name in draft["rater"]
        or name in draft.judged
        or not 1 < sheet.distinct(name) <= len(sheet) / 2
    ):
        return False
    if draft.is_comparison and draft.has("rater") and looks_like_an_input(draft, name):
        return False
    is_hinted = contents.hints(label, "rater") or contents.hints(label, "system")
    if not is_hinted and (contents.is_clerical(label) or contents.holds_times(sheet, name)):
        return False
    is_fraction = holds_numbers(sheet, name) and (contents.numbers_in(sheet, name) % 1 != 0).any()
    is_fraction &= sheet.distinct(name) > 5
    is_derived = any(
        one in sheet and contents.determines(sheet, [one], name) for one in draft.answers
    )
    return is_hinted or not (is_fraction or is_derived or vocabulary.is_criterion_name(label))
