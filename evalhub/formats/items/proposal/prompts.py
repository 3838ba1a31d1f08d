"""Which columns hold the prompt or source."""

from evalhub.core.i18n import _
from evalhub.formats.items.columns import Column
from evalhub.formats.items.names import (
    REFERENCE_WORD,
    rank_of,
    words_in,
)
from evalhub.formats.items.proposal.draft import SHOWN_ROLES, Doubt, Proposal, listed, longest
from evalhub.formats.names import plain_name


def find_source(proposal: Proposal) -> None:
    found = [] if "source" in proposal.columns else proposal.named("source")
    found = [one for one in found if not one.is_empty] or found[:1]
    texts = [one for one in found if not _is_label(proposal, one)] or found
    if not texts:
        return
    first, *others = texts
    proposal.take("source", first)
    # A translation's prompt is a template around its source.
    is_source = _is_called_source(first) and first.is_prose
    rivals = [
        one
        for one in others
        if one.holds_records or not (first.holds(one) or (is_source and one.holds(first)))
    ]
    if rivals:
        prose = [one for one in [first, *rivals] if one.is_prose] or [first, *rivals]
        whole = [one for one in prose if all(map(one.holds, prose))]
        proposal.compete("source", [first, *rivals], proposal.in_order(whole[:1] or prose))


def _is_label(proposal: Proposal, column: Column) -> bool:
    """`source` is often the name of the data set that a prompt came from."""
    is_phrase = column.is_long if _is_called_source(column) else column.is_prose
    return proposal.repeats(column) and not is_phrase


def guess_source(proposal: Proposal) -> None:
    if "source" in proposal.given or "source" in proposal.doubts:
        return
    known = [proposal.sample[name] for name in proposal.columns.get("source", ())]
    if not all(map(proposal.repeats, known)):
        return
    if not known and proposal.has(*SHOWN_ROLES):
        return
    reference = proposal.guesses["reference"].likely if "reference" in proposal.guesses else None
    found = [one for one in proposal.unexplained() if could_be_prompt(proposal, one)]
    found = [one for one in found if not REFERENCE_WORD.search(words_in(one.name))]
    found = [one for one in found if (one.name,) != reference] or found
    if known and known[0].is_long:
        found = [one for one in found if one.name in proposal.sample.table.columns]
    by_name = [one for one in found if rank_of(one.name.split(".")[-1], "source") is not None]
    likely = longest(by_name or found) or ()
    if known and (likely or not known[0].is_prose):
        message = _("Many items share each value of %(column)s, so it may not be the prompt.")
        kept = (known[0].name,) if known[0].is_long else ()
        text = message % {"column": listed([known[0].name])}
        proposal.doubt(Doubt("source", text, (*kept, *likely)))
    elif likely:
        message = _("No column is named as the prompt or source, but %(column)s may be it.")
        proposal.guesses["source"] = Doubt("source", message % {"column": listed(likely)}, likely)


def could_be_prompt(proposal: Proposal, column: Column) -> bool:
    if column.holds_dialogues:
        return True
    if (
        not proposal.varies(column)
        or column.is_figure
        or 2 * len(column.filled) < len(column.texts)
    ):
        return False
    item = proposal.columns.get("item", ())
    if item and len(set(proposal.sample.keys(*item, column.name))) > proposal.item_count():
        return False
    outputs = proposal.columns.get("output", ())
    if any(column.is_copy_of(proposal.sample[name]) for name in outputs):
        return False
    is_a_word_each = column.distinct >= max(3, proposal.item_count())
    return column.is_prose or (is_a_word_each and all(map(str.isalpha, column.filled)))


def _is_called_source(column: Column) -> bool:
    return plain_name(column.name).startswith(("source", "src", "quelle"))
