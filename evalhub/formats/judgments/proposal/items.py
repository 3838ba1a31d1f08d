"""Which column names the items, and whether the data agrees.

Every interval and test counts items, so an id of rows or of pairs in their place finds
differences that are not there.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.judgment_mapping import SIDES
from evalhub.formats.judgments.patterns import SLOT
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.item_fit import (
    ENOUGH_ROWS,
    agrees,
    conflict,
    count_repeats,
    is_shared,
    looks_like_an_input,
)
from evalhub.formats.judgments.proposal.repeats import propose_role
from evalhub.formats.judgments.reshape import FILE, LINE, ROW, SHEET
from evalhub.formats.judgments.sheet import listed
from evalhub.formats.judgments.vocabulary import holds_numbers
from evalhub.formats.names import plain_name

_GENERIC = ("id", "uid", "idx", "index", "no", "nr", "number", "nummer", "序号", "编号")
_TOOLS_IDS = ("unitid", "instanceid")
_TASKS = ("task", "taskid", "hitid", "assignment", "assignmentid")
_ID = re.compile(r"[!-~]+")


def _is_generic(draft: Draft, item: list[str]) -> bool:
    """Whether the name leaves open what the id counts: rows, tasks, outputs or inputs."""
    return (
        plain_name(draft.label(item[0])) in (*_GENERIC, *_TOOLS_IDS, *_TASKS)
        or item == draft["text"]
    )


def named_items(draft: Draft) -> list[list[str]]:
    """The columns that could be the item by their names, the likeliest first."""
    sheet = draft.sheet
    free = dict.fromkeys([*draft.free, *draft.mapping["item"]])
    ids = [
        [name]
        for name in draft.named("item", free)
        if name not in draft.pool and not contents.holds_records(sheet, name)
    ]
    ids += [
        [n]
        for n in free
        if plain_name(draft.label(n)) in ("sentence", "sent", "句子")
        and not contents.holds_texts(sheet, n)
    ]
    tasks = [[name] for name in free if plain_name(draft.label(name)) in _TASKS]
    # Without a rater, `assignment` numbers an output's votes.
    tasks = [own for own in tasks if draft.has("rater") or "assignment" not in own[0].lower()]
    specific = [own for own in ids if not _is_generic(draft, own)]
    generic = [own for own in ids if own not in specific]
    ordered = [*specific, *generic, draft["source"], draft["document"], *tasks]
    # The keys of a JSON object are a question, but a better one than the texts.
    ordered += [] if draft.mapping.rows.endswith("*") else [draft["text"]]
    return [_with_slot(draft, own) for own in ordered if own]


def _with_slot(draft: Draft, item: list[str]) -> list[str]:
    """Where slots are no systems and no raters, each holds an item of its own."""
    sheet = draft.sheet
    in_slots = [
        name for role in ("system", "rater", "criterion") for name in draft[role] if SLOT in name
    ]
    is_own = any(SLOT in name for name in (*draft["source"], *draft[SIDES[0]])) or not in_slots
    if SLOT in sheet and is_own and not any(SLOT in name for name in item):
        return [*item, SLOT]
    return item


def find_item(draft: Draft) -> None:
    if (
        "item" in draft.fixed
        or draft.mapping.each == "item"
        or "{item}" in draft.sheet
        or not draft.answers
    ):
        return
    named = [_qualified(draft, own) for own in named_items(draft)]
    named = [own for own in named if (draft.sheet[own[0]] != "").mean() > 0.9]
    if not named:
        draft.assign("item")
        _find_unnamed_item(draft)
        return
    item = named[0]
    if _is_generic(draft, item):
        # `id` is the item only if no other plain column says more.
        agreeing = [own for own in named if not conflict(draft, own)[0]] or named
        inputs = [
            own for own in agreeing if own == draft["source"] and _groups(draft, own, agreeing[0])
        ]
        shared = [own for own in agreeing if is_shared(draft, own) and agrees(draft, own)]
        item = (inputs or shared or agreeing)[0]
        item = [*draft["source"], *item] if item == draft["text"] else item
    draft.assign("item", *item)
    if item == draft["document"]:
        draft.assign("document")
    _check_item(draft, item)
    if draft["item"] == draft["source"] and all(map(_ID.fullmatch, draft.sheet[item[0]].head(50))):
        draft.assign("source")


def _groups(draft: Draft, wider: list[str], item: list[str]) -> bool:
    """Whether `wider` gathers these items as a shared input gathers its outputs."""
    sheet = draft.sheet
    is_wider = sheet.distinct(*wider) <= 0.75 * sheet.distinct(*item)
    is_paired = draft.has("system") and not draft.is_comparison and is_shared(draft, item)
    if draft.is_comparison:
        # The same two systems may have answered one input more than once.
        outputs = (name for name in draft.free if contents.mentions_an_output(name))
        keys = [*wider, *draft.judged]
        return is_wider and all(contents.determines(sheet, keys, name) for name in outputs)
    return is_wider and not is_paired and (not draft.has("rater") or agrees(draft, wider))


def _qualified(draft: Draft, item: list[str]) -> list[str]:
    """Lengthen ids that start again in each document or test set."""
    sheet = draft.sheet
    scope = [name for role in ("pair", "source_language", "language") for name in draft[role]]
    corpus = [name for name in draft.free if plain_name(name) in ("dataset", "testset", "corpus")]
    wider_ones = [*draft["document"], *corpus[:1]]
    if item in (draft["source"], draft["text"]):
        # A text is one item anywhere, unless it is one of a few that two test sets happen to share.
        are_sets = sheet.distinct(*corpus[:1], *item) < 1.5 * sheet.distinct(*item)
        scope = [*draft.judged, *draft["rater"]]
        wider_ones = corpus[:1] if draft["system"] and are_sets else []
    for wider in wider_ones:
        if not contents.determines(sheet, [*scope, *item], wider):
            item = [wider, *item]
    return item


def _candidates(draft: Draft) -> list[str]:
    """The columns that could name inputs, whatever they are called."""
    sheet = draft.sheet
    first = [
        name for name in sheet.columns[:1] if name in sheet.unnamed and name not in (FILE, SHEET)
    ]
    return [
        name
        for name in dict.fromkeys([*draft.free, *draft["source"], *draft["document"], *first])
        if name not in draft.pool
        and sheet.distinct(name) > 1
        and (sheet[name] != "").mean() > 0.9
        and not contents.holds_times(sheet, name)
        and not (contents.is_clerical(draft.label(name)) and not _could_be_all(draft, name))
        and not (holds_numbers(sheet, name) and (contents.numbers_in(sheet, name) % 1 != 0).any())
        and not any(
            contents.determines(sheet, own, name)
            for own in (draft["system"], draft["rater"])
            if own and sheet.distinct(*own) * 2 <= len(sheet)
        )
    ]


def _could_be_all(draft: Draft, name: str) -> bool:
    """Where nothing else is the item, a `session` that each system went through once may be."""
    is_crossed = draft.sheet.distinct(name, *draft["system"]) > 1.9 * draft.sheet.distinct(name)
    return not draft["item"] and is_crossed and not count_repeats(draft, [name])


def _find_unnamed_item(draft: Draft) -> None:
    sheet = draft.sheet
    names = [
        name
        for name in _candidates(draft)
        if looks_like_an_input(draft, name)
        or contents.holds_ids(sheet, name)
        or (sheet.answers(name).nunique() == 1 and not contents.hints(draft.label(name), "tag"))
        or (draft.has("rater") and not count_repeats(draft, [name]))
    ]
    if not any(is_shared(draft, [name]) for name in names) and _split_ids(draft, names):
        return
    names.sort(
        key=lambda n: (
            not agrees(draft, [n]),
            not is_shared(draft, [n]),
            count_repeats(draft, [n]) > 0,
            sheet.distinct(n),
        )
    )
    if names:
        draft.assign("item", *_with_slot(draft, names[:1]))
    elif set(draft["rater"]) & {FILE, SHEET} & sheet.unnamed:
        draft.assign("item", LINE)
        draft.reshape(draft.answers)
        draft.doubt(
            _("No column is named as the item. Each rater may have the same one in a line.")
        )
        return
    elif SLOT in sheet and _with_slot(draft, [ROW]) != [ROW]:
        draft.assign("item", ROW, SLOT)
        draft.reshape(draft.answers)
    # A column that numbers the rows says no more than the rows do.
    is_plain = all(sheet.distinct(name) == len(sheet) for name in names)
    is_plain &= draft.has("system") or draft.is_comparison or draft.mapping.each == "rater"
    if names and not is_plain:
        message = _("No column is named as the item. It may be %(column)s.")
        draft.doubt(message % {"column": names[0]})
    elif not is_plain:
        draft.doubt(_("No column is named as the item, so each row would count as its own."))


def _split_ids(draft: Draft, names: list[str]) -> bool:
    """An id such as `17#oak#elm` may hold the item beside what tells its outputs apart."""
    sheet, before = draft.sheet, draft.mapping
    if not (draft.has("system") or draft.is_comparison):
        return False
    for name in (name for name in names if name in sheet and not contents.holds_texts(sheet, name)):
        for pattern in _ways_to_split(draft, name):
            draft.change(
                split=before.split | {name: pattern}, columns=before.columns | {"item": ()}
            )
            with suppress(InputError):
                draft.reshape(draft.answers)
                is_many = draft.sheet.distinct("{item}") >= 5
                if is_many and is_shared(draft, ["{item}"]) and agrees(draft, ["{item}"]):
                    draft.fixed.add("item")
                    message = _(
                        "A part of %(column)s is the same for several systems, and may be the item."
                    )
                    draft.doubt(message % {"column": name})
                    return True
    draft.mapping, draft.sheet = before, sheet
    return False


def _ways_to_split(draft: Draft, name: str) -> Iterator[str]:
    cells = draft.sheet.answers(name).index
    for joint in (joint for joint in "#|_-:/" if all(joint in cell for cell in cells)):
        for other in ["{system}", "{*}"] if len(draft["system"]) == 1 else ["{*}"]:
            yield from (f"{{item}}{joint}{other}", f"{other}{joint}{{item}}")


def _check_item(draft: Draft, item: list[str]) -> None:
    sheet = draft.sheet
    column, rows = conflict(draft, item)
    is_source = bool(draft["source"]) and draft["source"] in (item, item[1:])
    is_sampled = is_source and draft.has("system") and column in draft["text"]
    if column:
        splitting = [
            n
            for n in draft.free
            if contents.holds_labels(sheet, n)
            and not holds_numbers(sheet, n)
            and not contents.is_clerical(n)
        ]
        splitting = [
            n
            for n in splitting
            if not conflict(draft, [*item, n])[0] and sheet.distinct(n) * 2 <= len(sheet)
        ]
        if splitting and column in draft["source"]:
            draft.assign("item", splitting[0], *item)
        elif splitting:
            propose_role(draft, splitting[0])
        elif not is_sampled and not draft.has("system") and column in draft["text"]:
            # Outputs without a system's name are still outputs of their own.
            draft.assign("item", *item, column)
            draft.assign("document", *draft["document"] or item)
            is_sampled = item == draft["source"]
        elif not is_sampled and column in draft["source"]:
            draft.assign("item", *draft["source"])
        if splitting or not is_sampled:
            message = _(
                "Rows with the same %(item)s and system have different texts in %(column)s."
            )
            draft.doubt(message % {"item": listed(item), "column": column}, int(rows[0]))
        return
    if len(sheet) >= ENOUGH_ROWS and "document" not in draft.fixed:
        _check_wider_columns(draft, item)


def _check_wider_columns(draft: Draft, item: list[str]) -> None:
    """A text or an id that several items share may be the true item, or their document."""
    sheet = draft.sheet
    is_paired = not draft.is_comparison and is_shared(draft, item) and draft.has("system")
    is_paired |= draft.is_comparison and is_shared(draft, item) and not _is_generic(draft, item)
    names = [name for name in _candidates(draft) if name not in item]
    wider = [
        name
        for name in names
        if sheet.distinct(name) <= 0.75 * sheet.distinct(*item)
        and sheet.distinct(*item, name) <= 1.02 * sheet.distinct(*item)
        and not (
            draft["document"]
            and contents.determines(sheet, draft["document"], name)
            and (is_paired or name not in draft["document"])
        )
    ]
    inputs = [
        name
        for name in wider
        if (looks_like_an_input(draft, name) and not contents.hints(draft.label(name), "tag"))
        or name in draft["source"]
    ]
    if not is_paired:
        are_apart = (
            draft.has("system") or draft.is_comparison or sheet.distinct(*item) == len(sheet)
        )
        fitting = [n for n in wider if are_apart and is_shared(draft, [n]) and agrees(draft, [n])]
        fitting = [
            n
            for n in fitting
            if n in inputs
            or (not count_repeats(draft, [n]) and (draft.has("rater") or draft.has("system")))
        ]
        if fitting:
            draft.assign(
                "item", max(fitting, key=lambda name: (name in inputs, sheet.distinct(name)))
            )
            if draft["item"] == draft["document"]:
                draft.assign("document")
            message = _(
                "Several values of %(item)s share one %(column)s, which may be the true item."
            )
            draft.doubt(message % {"item": listed(item), "column": draft["item"][0]})
            return
        if _split_ids(draft, [*item, *names]):
            return
    if inputs := [
        name for name in inputs if name not in draft["document"] and sheet.distinct(name) > 2
    ]:
        draft.assign("document", max(inputs, key=sheet.distinct))
        message = _(
            "Several items share one %(column)s. It may be their document, or the true item."
        )
        draft.doubt(message % {"column": draft["document"][0]})
