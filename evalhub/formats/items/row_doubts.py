"""Doubts about which rows of a table are one item's, and which are one system's."""

from collections import Counter, defaultdict
from itertools import chain

from evalhub.core.i18n import _
from evalhub.formats.cells import as_text
from evalhub.formats.items.columns import Column, getter
from evalhub.formats.items.names import ID_WORD, REFERENCE_WORD, words_in
from evalhub.formats.items.proposal import SHOWN_ROLES, Doubt, Names, Proposal, listed

_GROUPS_FOLLOWED = 20
_ITEM_MARKS = ("item", *SHOWN_ROLES, "reference")
"""Rows that agree in one of these may be one item's."""
_SURE_MARKS = ("item", "source")
_ROWS_TO_RULE_OUT_CHANCE = 5


def doubt_one_system(proposal: Proposal) -> None:
    """For a table that names no system: a column may yet tell several systems' rows apart."""
    if "system" in proposal.columns or len(proposal.columns.get("output", ())) > 1:
        return
    columns = proposal.sample.table.columns
    free = [proposal.sample[name] for name in proposal.free() if name in columns]
    keys = {proposal.columns[role]: role for role in _ITEM_MARKS if proposal.has(role)}
    keys |= {(one.name,): "" for one in free if _may_mark_items(one)}
    for names, role in keys.items():
        groups = _rows_that_share(proposal, names)
        repeated = [rows for rows in groups if len(rows) > 1]
        if 3 * len(repeated) <= len(groups) or (len(repeated) < 2 and role not in _SURE_MARKS):
            continue
        for column in free:
            if column.is_long or column.name in names:
                continue
            index = columns.index(column.name)
            values = [[as_text(cells[index]) for cells in rows] for rows in repeated]
            if _tells_rows_apart(values, role):
                message = _("Items have several rows each, and %(column)s may be their system.")
                text = message % {"column": listed([column.name])}
                proposal.doubt(Doubt("system", text, (column.name,)))
                return


def _may_mark_items(column: Column) -> bool:
    """A prompt, a reference or an id under an unknown name."""
    is_named_so = any(word.search(words_in(column.name)) for word in (ID_WORD, REFERENCE_WORD))
    return column.distinct > 1 and (column.is_wordy or is_named_so)


def _tells_rows_apart(groups: list[list[str]], role: str) -> bool:
    """Whether the same few labels come back in group after group, once in each."""
    counts = [Counter(own) for own in groups]
    labels = len(set(chain(*groups)))
    if labels > 1.5 * max(map(len, counts)):
        return False
    if role not in _SURE_MARKS and 2 * labels > sum(map(len, groups)):
        return False
    # Items may share a text, as they do a class that is their reference. Each system then has it
    # equally often.
    even = [own for own in counts if len(own) > 1 and len(set(own.values())) == 1]
    if role == "reference" and len(even) == len(counts):
        return True
    return 2 * sum(len(own) == own.total() for own in even) > len(counts)


def _rows_that_share(proposal: Proposal, names: Names) -> list[list[list[object]]]:
    """The rows of the first few items. A table sorted by system has them far apart."""
    table = proposal.sample.table
    getters = [get for name in names if (get := getter(table, name))]
    groups: dict[tuple[str, ...], list[list[object]]] = defaultdict(list)
    for _line, cells in table.rows():
        key = tuple(as_text(get(cells)) for get in getters)
        if not any(key):
            continue
        if len(groups.get(key, ())) < 200 and (key in groups or len(groups) < _GROUPS_FOLLOWED):
            groups[key].append(cells)
    return list(groups.values())


def doubt_repeated_ids(proposal: Proposal) -> None:
    """Where one system has an id twice, other columns may complete it or be the real id."""
    item, within = proposal.columns.get("item", ()), proposal.columns.get("system", ())
    within += proposal.columns.get("pair", ()) + proposal.columns.get("trial", ())

    def is_unique(names: Names) -> bool:
        return len(set(proposal.sample.keys(*within, *names))) == len(proposal.sample.rows)

    if not item or "item" in proposal.given or is_unique(item):
        return
    ids = [name for name in proposal.free() if ID_WORD.search(words_in(name))]
    options = [(*proposal.columns.get("document", ()), *item), *((*item, name) for name in ids)]
    if likely := next(filter(is_unique, options), None):
        message = _("The column %(column)s has an id twice for one system.")
        proposal.doubt(Doubt("item", message % {"column": listed(item)}, likely))


def likely_id(proposal: Proposal) -> Names | None:
    ids = [name for name in proposal.free() if ID_WORD.search(words_in(name))]
    return next(((name,) for name in ids if proposal.sample[name].distinct > 1), None)


def row_numbers(proposal: Proposal) -> tuple[str, list[int]] | None:
    """A column that numbers the rows from 0 or 1, in another order than they now stand in.

    Where a column is named as the ids, only that one is looked at.
    """
    sample = proposal.sample
    ids = proposal.columns.get("item")
    for name in ids or proposal.free():
        texts = sample[name].texts
        is_index = ids or name in sample.table.unnamed or ID_WORD.search(words_in(name))
        if not (is_index or len(texts) >= _ROWS_TO_RULE_OUT_CHANCE):
            continue
        if not all(map(_is_count, texts)) or not (get := getter(sample.table, name)):
            continue
        texts = [as_text(get(cells)).strip() for _line, cells in sample.table.rows()]
        if not all(map(_is_count, texts)):
            continue
        numbers = list(map(int, texts))
        by_system = _by_system(proposal, numbers)
        is_complete = _counts_up(numbers) or all(map(_counts_up, by_system))
        if is_complete and any(own != sorted(own) for own in by_system):
            return name, numbers
    return None


def doubt_row_order(proposal: Proposal, name: str, numbers: list[int]) -> None:
    """For a table that would be matched with other files by the order of its rows."""
    message = _(
        "The column %(column)s numbers the rows in another order than they stand in. Say which "
        "column has the items' numbers, or use no ids if the other files are in this order too."
    )
    are_ids = all(map(_counts_up, _by_system(proposal, numbers)))
    text = message % {"column": listed([name])}
    proposal.doubt(Doubt("item", text, (name,) if are_ids else None))


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _counts_up(numbers: list[int]) -> bool:
    return any(sorted(numbers) == list(range(first, first + len(numbers))) for first in (0, 1))


def _by_system(proposal: Proposal, numbers: list[int]) -> list[list[int]]:
    table = proposal.sample.table
    is_wide = len(proposal.columns.get("output", ())) > 1
    names = () if is_wide else proposal.columns.get("system", ())
    getters = [get for name in names if (get := getter(table, name))]
    found = defaultdict(list)
    for number, (_line, cells) in zip(numbers, table.rows(), strict=True):
        found[tuple(as_text(get(cells)) for get in getters)].append(number)
    return list(found.values())
