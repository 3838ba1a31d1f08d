"""Which column of one table has which role: what is certain, and a doubt about the rest.

A role is certain when it was given, when a known tool fixes it, or when one column is plainly
named for it, no other competes, and the cells agree.
"""

from collections.abc import Collection, Mapping

from evalhub.core.i18n import _
from evalhub.formats.items.columns import Column, Sample
from evalhub.formats.items.proposal.draft import (
    SHOWN_ROLES,
    Doubt,
    Names,
    Proposal,
    listed,
    longest,
)
from evalhub.formats.items.proposal.outputs import find_output
from evalhub.formats.items.proposal.prompts import could_be_prompt, find_source, guess_source
from evalhub.formats.items.proposal.references import find_reference, guess_reference
from evalhub.formats.names import bare_name, plain_name
from evalhub.formats.output_mapping import CHECKED_ROLES, ITEM_ROLES

__all__ = ["SHOWN_ROLES", "Doubt", "Names", "Proposal", "could_be_prompt", "listed", "propose"]

_WEIGHED_ROLES = ("output", "source", "reference", "trial")
_NAME_ROLES = ("item", "system", "document", "pair")


def propose(
    sample: Sample,
    given: Mapping[str, Names],
    holds: str,
    shown: Collection[str],
    unused: Collection[str],
) -> Proposal:
    """`holds` is the role that the file was given for, or empty for a table of items.

    `unused` are roles that only a given column takes.
    """
    proposal = Proposal(sample, given, shown)
    _find_by_name_alone(proposal, unused)
    _find_trial(proposal)
    find_source(proposal)
    find_reference(proposal)
    if holds == "output":
        find_output(proposal)
    elif holds:
        _find_only_role(proposal, holds)
    guess_reference(proposal)
    guess_source(proposal)
    if proposal.has("messages") and proposal.has("output"):
        proposal.columns["context"] = proposal.columns.pop("messages")
    return proposal


def _find_by_name_alone(proposal: Proposal, unused: Collection[str]) -> None:
    for role in ITEM_ROLES:
        if role in proposal.columns or role in (*_WEIGHED_ROLES, *unused):
            continue
        found = proposal.named(role)
        if role in _NAME_ROLES:
            # `system` may be a system prompt, and `document` the text that was summarised.
            found = [one for one in found if not (one.is_long or one.holds_records)]
        elif role == "messages":
            found = [one for one in found if one.holds_dialogues]
        elif role in CHECKED_ROLES:
            found = [one for one in found if one.holds_records or one.is_prose]
        if found:
            proposal.columns[role] = (found[0].name,)
        if len(found) > 1 and _same_name(found[:2]) and not found[0].is_copy_of(found[1]):
            proposal.compete(role, found[:2], (found[0].name,))
    if (
        "item" not in proposal.columns
        and proposal.has("document")
        and "document" not in proposal.given
    ):
        proposal.columns["item"] = proposal.columns.pop("document")


def _find_trial(proposal: Proposal) -> None:
    """Only where it is what tells a system's rows with one id apart."""
    if "trial" in proposal.columns or not proposal.has("item"):
        return
    keys = [name for role in ("system", "pair", "item") for name in proposal.columns.get(role, ())]
    for column in proposal.named("trial"):
        with_it = len(set(proposal.sample.keys(*keys, column.name)))
        if len(set(proposal.sample.keys(*keys))) < with_it == len(proposal.sample.rows):
            proposal.columns["trial"] = (column.name,)


def _find_only_role(proposal: Proposal, role: str) -> None:
    """A file of sources or references may call its one column of text anything."""
    if role in proposal.columns:
        return
    texts = [one for one in proposal.unexplained() if one.filled or one.holds_lists_of_texts]
    texts = [one for one in texts if one.is_prose or one.holds_lists_of_texts] or texts
    known = [
        one for one in texts if one in proposal.named("output") + proposal.named("loose output")
    ]
    if len(known or texts) == 1 and (known or proposal.has("item")):
        proposal.take(role, (known or texts)[0])
    else:
        message = _("No column is named as what this file was given for.")
        proposal.doubt(Doubt(role, message, longest(known or texts)))


def _same_name(columns: list[Column]) -> bool:
    return len({plain_name(bare_name(one.name)) for one in columns}) == 1
