"""Doubts about a plainly named prompt: whether it is the prompt, and the whole of it."""

from collections import defaultdict
from collections.abc import Sequence

from evalhub.core.i18n import _
from evalhub.formats.items.columns import Column
from evalhub.formats.items.mapped_table import MappedTable
from evalhub.formats.items.names import OUTPUT_WORD, REFERENCE_WORD, rank_of, words_in
from evalhub.formats.items.proposal import Doubt, Proposal, could_be_prompt, listed

_WEIGHED_ELSEWHERE = ("source", "system", "loose reference")


def doubt_named_prompt(table: MappedTable, peers: Sequence[MappedTable]) -> None:
    """`peers` are the tables that hold the same items for other systems, and this one."""
    proposal = table.proposal
    is_settled = "source" in {*proposal.given, *proposal.doubts}
    if is_settled or not proposal.has("source"):
        return
    prompt = table.sample[table.columns["source"][0]]
    if not prompt.filled or prompt.holds_dialogues:
        return
    others = [one for one in _other_texts(proposal, prompt) if _is_the_items(one.name, peers)]
    if prompt.is_prose:
        others = [one for one in others if one.is_wordy]
    values = {"column": listed([prompt.name]), "others": listed(one.name for one in others)}
    if prompt.holds_addresses:
        message = _("The column %(column)s holds addresses, so it may not be the prompt.")
        proposal.doubt(Doubt("source", message % values, proposal.in_order(others)))
    elif others:
        message = _(
            "The text in %(others)s may belong to the prompt, beside %(column)s. Name every "
            "column of the prompt; raters do not see the others."
        )
        proposal.doubt(Doubt("source", message % values, proposal.in_order([prompt, *others])))


def _other_texts(proposal: Proposal, prompt: Column) -> list[Column]:
    """Texts without a role that are no part of the prompt, nor a template around it."""
    return [
        one
        for one in proposal.unexplained()
        if one.name in proposal.sample.table.columns
        and one.is_prose
        and one.distinct > 1
        and all(rank_of(one.name, role) is None for role in _WEIGHED_ELSEWHERE)
        and not any(word.search(words_in(one.name)) for word in (OUTPUT_WORD, REFERENCE_WORD))
        and could_be_prompt(proposal, one)
        and not (prompt.holds(one) or (prompt.is_prose and one.holds(prompt)))
    ]


def _is_the_items(name: str, peers: Sequence[MappedTable]) -> bool:
    """Whether the systems that answer one prompt have the same text in this column."""
    if any(name in table.columns.get("output", ()) for table in peers):
        return False
    texts: dict[tuple[str, ...], dict[object, set[str]]] = defaultdict(lambda: defaultdict(set))
    for table in peers:
        if not table.proposal.has("source"):
            continue
        sample, columns = table.sample, table.columns
        # A table that has been asked about already proposes more than its named column.
        prompt = [one for one in columns["source"] if rank_of(one, "source") is not None]
        rows = (sample.keys(*prompt), sample.keys(*columns.get("system", ())), sample[name].texts)
        for key, system, text in zip(*rows, strict=True):
            texts[key][table.file.name, system].add(text)
    shared = [list(own.values()) for own in texts.values() if len(own) > 1]
    return 2 * sum(bool(set.intersection(*own)) for own in shared) >= len(shared)
