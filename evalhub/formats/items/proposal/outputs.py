"""Which columns hold the outputs."""

import re

from evalhub.core.i18n import _
from evalhub.formats.items.columns import Column
from evalhub.formats.items.names import (
    OUTPUT_WORD,
    REFERENCE_WORD,
    rank_of,
    words_in,
)
from evalhub.formats.items.proposal.draft import (
    SHOWN_ROLES,
    Doubt,
    Names,
    Proposal,
    listed,
)
from evalhub.formats.names import bare_name
from evalhub.formats.output_mapping import MEDIA_ROLES


def find_output(proposal: Proposal) -> None:
    if "output" in proposal.columns or proposal.given.get("messages"):
        return
    plain, loose = (
        [one for one in proposal.named(names) if not one.is_empty]
        for names in ("output", "loose output")
    )
    if not (found := plain or loose or proposal.named("output")):
        if not proposal.has("messages", *MEDIA_ROLES) or _likely_outputs(proposal):
            _doubt_output(proposal)
        return
    first = found[0]
    rivals = [
        one
        for one in {one.name: one for one in [*found, *proposal.unexplained()]}.values()
        if one is not first
        and not one.name.startswith(f"{first.name}.")
        and (one in found or _could_be_output(proposal, one, first, bool(plain)))
        and not one.is_copy_of(first)
    ]
    proposal.take("output", first)
    if rivals and "output" not in proposal.doubts:
        rivals = [first, *rivals]
        # A loose name beside an unknown one is more often the right answer than the output.
        is_inner = rivals[1].name not in proposal.sample.table.columns
        is_kept = plain or rivals[1] in found or (is_inner and first.is_long)
        likely = first if is_kept else rivals[1]
        proposal.compete("output", rivals, _a_system_each(proposal, rivals) or (likely.name,))


def _could_be_output(proposal: Proposal, other: Column, named_one: Column, is_plain: bool) -> bool:
    words = words_in(other.name)
    if REFERENCE_WORD.search(words) or other.holds_dialogues or not other.filled:
        return False
    is_alike = (other.is_prose, other.is_figure) == (named_one.is_prose, named_one.is_figure)
    if is_plain:
        is_known = rank_of(other.name.split(".")[0], "loose reference") is not None
        return is_alike and not is_known and bool(OUTPUT_WORD.search(words))
    if other.is_prose:
        return proposal.varies(other)
    shares_values = 2 * len(set(other.filled) & set(named_one.filled)) >= other.distinct
    return is_alike and (shares_values or bool(OUTPUT_WORD.search(words)))


def _likely_outputs(proposal: Proposal) -> list[Column]:
    texts = [one for one in proposal.unexplained() if one.is_prose and not proposal.repeats(one)]
    texts = [one for one in texts if not REFERENCE_WORD.search(words_in(one.name))]
    if proposal.has("messages"):
        texts = [one for one in texts if OUTPUT_WORD.search(words_in(one.name))]
    return texts


def _doubt_output(proposal: Proposal) -> None:
    logs = [one.name for one in proposal.unexplained() if one.holds_dialogues]
    texts = _likely_outputs(proposal)
    if logs and all(one.name.startswith(f"{logs[0]}.") for one in texts):
        message = _("No column is named as the outputs, but %(column)s holds dialogues.")
        proposal.doubt(Doubt("messages", message % {"column": listed(logs[:1])}, (logs[0],)))
        return
    worded = [one for one in proposal.unexplained() if OUTPUT_WORD.search(words_in(one.name))]
    worded = [one for one in worded if not REFERENCE_WORD.search(words_in(one.name))]
    likely = [one for one in worded if one in texts] or texts or [w for w in worded if w.filled]
    if any(one.name not in proposal.sample.table.columns for one in likely):
        likely = likely[:1]
    elif likely is texts and not proposal.has(*SHOWN_ROLES):
        likely = texts[1:] or texts  # The prompt stands before what answers it.
    if len(likely) > 1 and proposal.has("system"):
        likely = [max(likely, key=lambda one: one.distinct)]
    message = _("No column is named as the outputs.")
    if len(likely) > 1:
        message = _("No column is named as the outputs. Each of several may be one system's.")
        _pair_with_systems(proposal, likely)
    names = proposal.in_order(likely)
    if not proposal.sample.table.has_keys and any(Column(one, [one]).is_long for one in names):
        names, message = (
            (),
            _(
                "The first row looks like texts and not like a header. Add a row that names "
                "the columns, or for one output a line, end the file's name in .txt."
            ),
        )
    if not names and proposal.has("reference") and "reference" not in proposal.given:
        names = proposal.columns.pop("reference")[:1]
    proposal.doubt(Doubt("output", message, names or None))


def _a_system_each(proposal: Proposal, rivals: list[Column]) -> Names:
    """`output_1` and `output_2`, or `Reply (A)` and `Reply (B)`."""
    stems = {re.sub(r"[\W_]+(\d+|\w)$|\d+$", "", bare_name(one.name)) for one in rivals}
    if len(stems) > 1 or proposal.has("system"):
        return ()
    return proposal.in_order(rivals)


def _pair_with_systems(proposal: Proposal, outputs: list[Column]) -> None:
    """`model_a` may name the system of `response_a`."""
    if proposal.has("system"):
        return
    names = []
    for output in proposal.in_order(outputs):
        ending = words_in(output).split()[-1:]
        names += [
            name
            for name in proposal.free()
            if words_in(name).split()[1:] == ending
            and rank_of(words_in(name).split()[0], "system") is not None
        ]
    if len(names) == len(outputs) == len(set(names)):
        message = _("The columns %(columns)s may name the system of each output.")
        proposal.doubt(Doubt("system", message % {"columns": listed(names)}, tuple(names)))
