"""Which columns hold the references."""

from evalhub.core.i18n import _
from evalhub.formats.items.names import (
    NUMBERED_REFERENCE,
    REFERENCE_WORD,
    words_in,
)
from evalhub.formats.items.proposal.draft import Doubt, Proposal, listed
from evalhub.formats.names import plain_name


def find_reference(proposal: Proposal) -> None:
    if "reference" not in proposal.columns and (found := proposal.named("reference")):
        proposal.take("reference", found[0])
    if proposal.columns.get("reference") != () and "reference" not in proposal.doubts:
        more = [name for name in proposal.free() if NUMBERED_REFERENCE.fullmatch(plain_name(name))]
        if more:
            proposal.columns["reference"] = (*proposal.columns.get("reference", ()), *more)


def guess_reference(proposal: Proposal) -> None:
    if "reference" in proposal.columns:
        return
    found = proposal.named("loose reference") + [
        one for one in proposal.unexplained() if REFERENCE_WORD.search(words_in(one.name))
    ]
    if found := [one for one in found if one.filled or one.holds_lists_of_texts]:
        likely = max(found, key=lambda one: one.is_prose)
        message = _("No column is named as the reference, but %(column)s may be it.")
        text = message % {"column": listed([likely.name])}
        proposal.guesses["reference"] = Doubt("reference", text, (likely.name,))
