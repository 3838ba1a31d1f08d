"""A choice between two outputs, which is stored as two ranks but never shown as such."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from evalhub.core.known_answers import expected_range
from evalhub.protocols import Protocol
from evalhub.protocols.questions import Rank

FIRST, TIE, SECOND = (1, 2), (1, 1), (2, 1)


def pair_questions(protocol: Protocol) -> dict[str, Rank]:
    """By the name of their criterion."""
    pairs = (one for one in protocol.questions if isinstance(one, Rank) and one.style == "pair")
    return {question.criteria()[0].name: question for question in pairs}


def pair_in_words(ranks: Sequence[object]) -> str:
    """The label of the button that gives these ranks; "" if they allow more than one."""
    bounds = [expected_range(rank) for rank in ranks]
    points = [one[0] for one in bounds if one and one[0] == one[1]]
    if len(points) != 2:
        return ""
    if points[0] == points[1]:
        return _("About the same")
    return _("{name} is better").format(name="A" if points[0] < points[1] else "B")
