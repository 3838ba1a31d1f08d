"""Rows that hold many judgments: in records, in numbered slots, or in a column for each option."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from evalhub.core.i18n import _
from evalhub.formats.cells import as_number, as_truth
from evalhub.formats.judgment_mapping import ANSWER_ROLES
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.patterns import PLACEHOLDER, SLOT, is_ticked, matches
from evalhub.formats.judgments.proposal import contents, records
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.reshape import ROW
from evalhub.formats.judgments.sheet import listed
from evalhub.formats.judgments.winners import side_of
from evalhub.formats.names import columns_named

SLOT_IN_NAME = re.compile(r"[0-9]+|(?<![A-Za-z])[A-Ha-h](?![A-Za-z])|(?<=[a-z])[A-H](?![A-Za-z])")
_TICKS = ("x", "on", "✓", "✔", "√")


def families(
    columns: Iterable[str], slot: re.Pattern[str] = SLOT_IN_NAME
) -> dict[str, dict[str, str]]:
    """Columns that differ only in a number or a letter: each pattern's columns, by their slots."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name in columns:
        for match in slot.finditer(name[:300]):
            found[name[: match.start()] + SLOT + name[match.end() :]][match[0]] = name
    return {pattern: slots for pattern, slots in found.items() if len(slots) > 1}


def find_shape(draft: Draft) -> None:
    if draft.answers_are_fixed:
        _follow_what_is_stated(draft)
        return
    draft.reshape([])
    if not (_open_records(draft) or _fold_slots(draft)):
        _join_options(draft)


def _follow_what_is_stated(draft: Draft) -> None:
    """Stated columns may be slots, or hold lists. What lies beside them is opened too."""
    sheet, mapping = draft.sheet, draft.mapping
    values, systems = families(mapping["value"]), families(mapping["system"])
    for pattern, slots in systems.items():
        own = {name: one for name, one in values.items() if one.keys() == slots.keys()}
        if len(slots) == len(mapping["system"]) and len(slots) * len(own) == len(mapping["value"]):
            draft.assign("system", pattern)
            draft.assign("value", *own)
    nested = [name for name in sheet.columns if contents.holds_records(sheet, name)]
    leaves = records.leaves_of(draft, nested)
    lists = {leaf.path.removesuffix("[]") for leaf in leaves if leaf.lists}
    if lists >= set(draft.answers) and lists >= set(mapping["rater"]):
        for role in (*ANSWER_ROLES, "rater"):
            if draft.mapping[role]:
                draft.assign(role, *(f"{name}[]" for name in draft.mapping[role]))
    first = draft.answers[:1]
    beside = [
        path
        for leaf in leaves
        if leaf.path in first
        for path in records.reachable(leaves, leaf.within)
    ]
    for pattern in (name for name in first if SLOT in name):
        used = {name for names in draft.mapping.columns.values() for name in names}
        numbers = {texts.get("n") for texts in matches(pattern, sheet.columns).values()}
        beside += [
            name
            for name, own in families(sheet.columns).items()
            if own.keys() == numbers and name not in used
        ]
    draft.reshape(draft.answers, beside)


def _open_records(draft: Draft) -> bool:
    sheet = draft.sheet
    nested = [name for name in draft.free if contents.holds_records(sheet, name)]
    flat = [name for name in draft.pool or draft.free if name not in nested]
    named = [*draft.named("value", flat), *draft.named("winner", flat)]
    named += [name for name in flat if vocabulary.is_criterion_name(draft.label(name))]
    if not nested or any(contents.holds_a_scale(sheet, name) for name in named):
        return False
    outer = [name for name in nested if name.rpartition(".")[0] not in nested]
    leaves = [leaf for leaf in records.leaves_of(draft, outer) if leaf.path not in sheet]
    if ordering := next(filter(records.is_ordering, leaves), None):
        path = ordering.path.removesuffix("[]") + "[{rank}]"
        draft.assign("system", path)
        draft.reshape([], [path])
        draft.assign("value", "{rank}")
        draft.fixed |= {"system", "value"}
        message = _("The lists in %(column)s may rank the systems, the best first.")
        draft.doubt(message % {"column": ordering.name})
        return True
    groups: Counter[tuple[str, ...]] = Counter()
    for leaf in leaves:
        # Beside a rater's name, a list of words is one answer with several labels.
        is_label_set = leaf.lists and isinstance(leaf.values[0], str) and len(leaf.within) == 1
        if not (is_label_set and (draft.has("rater") or draft.named("rater", flat))):
            groups[leaf.within] += records.promise(leaf)
    # Each rater's own answers go before the means that were made from them.
    for within in {leaf.within for leaf in leaves if columns_named("rater", [leaf.name])}:
        groups[within] *= 3
    if not +groups or (draft.pool and flat) or (max(groups.values()) < 4 and named):
        return False
    [(within, _promise)] = groups.most_common(1)
    draft.pool = [leaf.path for leaf in leaves if leaf.within == within and records.promise(leaf)]
    draft.is_tools_pool = False
    beside = records.reachable(leaves, within)
    if parts := records.list_of_parts(leaves, within):
        numbered = parts.removesuffix("[]") + "[{part}]"
        draft.pool, beside = (
            [n.replace(parts, numbered) for n in own] for own in (draft.pool, beside)
        )
    draft.reshape(draft.pool, beside)
    if "{item}" in draft.sheet and "item" not in draft.fixed:
        # The keys count within each record.
        draft.assign("item", ROW)
        draft.fixed.add("item")
        draft.reshape(draft.pool)
    message = _("The cells hold records, and the answers seem to be at: %(paths)s.")
    draft.doubt(message % {"paths": listed(draft.pool)})
    if not within:
        # The keys of one object may be numbered slots.
        paths, draft.compound = draft.compound, []
        if not _fold_slots(draft):
            draft.compound = paths
    return True


def _fold_slots(draft: Draft) -> bool:
    sheet = draft.sheet
    found = families(name for name in sheet.columns if name not in sheet.unnamed)

    def holds_answers(pattern: str) -> bool:
        name, columns = pattern.replace(SLOT, ""), found[pattern].values()
        if draft.pool:
            return set(columns) <= set(draft.pool)
        is_other = contents.hints(name, "id") or contents.hints(name, "rater")
        is_choice = contents.hints(name, "winner") or vocabulary.is_label_name(name.strip("_ "))
        holds = contents.holds_options if is_choice else contents.holds_a_scale
        holds = vocabulary.holds_numbers if vocabulary.is_criterion_name(name) else holds
        is_system = contents.hints(name, "system") and not vocabulary.is_rank_name(name)
        is_system &= not any(word in name.lower() for word in ("score", "rating"))
        return not (is_other or is_system) and any(
            holds(sheet, one) or contents.holds_a_scale(sheet, one) for one in columns
        )

    answers = list(filter(holds_answers, found))
    shown = [
        pattern
        for pattern in found
        if pattern not in answers
        and not contents.is_clerical(pattern.replace(SLOT, ""))
        and not set(found[pattern].values()) & set(draft.pool)
    ]
    matched = [one for one in answers if any(found[one].keys() <= found[o].keys() for o in shown)]
    if not matched:
        return False
    slots = max((found[pattern].keys() for pattern in matched), key=len)
    leading = [pattern for pattern in matched if found[pattern].keys() == slots]
    beside = [pattern for pattern in shown if found[pattern].keys() >= slots]
    if len(slots) == 2 and _has_a_winner(
        draft, {n for own in found.values() for n in own.values()}
    ):
        return False
    is_certain = (
        draft.is_tools_pool and len(slots) > 2 and any(found[o].keys() == slots for o in beside)
    )
    draft.pool = leading
    draft.reshape(leading, beside)
    if not is_certain:
        message = _(
            "Each row seems to hold %(n)s judgments, in columns that go together: %(columns)s."
        )
        draft.doubt(message % {"n": len(slots), "columns": listed([*beside, *leading])})
    return True


def _has_a_winner(draft: Draft, in_slots: set[str]) -> bool:
    """Two outputs side by side may have ratings of their own, and also one verdict."""
    return any(
        contents.hints(name, "winner") and contents.holds_labels(draft.sheet, name, 12)
        for name in draft.pool or draft.free
        if name not in in_slots
    )


def _join_options(draft: Draft) -> None:
    """`winner_a`, `winner_b` and `winner_tie`, of which each row ticks one."""
    sheet = draft.sheet
    groups = defaultdict(list)
    for name in draft.pool or draft.free:
        cells = sheet.answers(name).index
        if all(
            as_number(c) in (0, 1) or as_truth(c) is not None or c.lower() in _TICKS for c in cells
        ):
            groups[re.split(r"(?<=[\W_])", name)[0]].append(name)
    for start, names in groups.items():
        pattern = start + "{value}"
        if (
            len(names) < 2
            or PLACEHOLDER.search(start)
            or list(matches(pattern, sheet.columns)) != names
        ):
            continue
        ticks = sheet.frame[names].map(is_ticked).sum(axis="columns")
        if ticks.max() == 1 and ticks.mean() > 0.9:
            draft.pool = (
                [*(name for name in draft.pool if name not in names), pattern] if draft.pool else []
            )
            draft.reshape([*(name for name in draft.compound if "{value}" in name), pattern])
            if not all(side_of(name.removeprefix(start)) for name in names):
                message = _(
                    "Each row ticks one of %(columns)s, so they may be the options of one question."
                )
                draft.doubt(message % {"columns": listed(names)})
