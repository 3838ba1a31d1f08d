"""What a screen that shows a whole document can ask."""

from collections.abc import Sequence

from evalhub.core.i18n import _
from evalhub.core.items import Screen
from evalhub.protocols.questions import Question

MOST_COLUMNS = 4
_TYPES = ("spans", "edit", "slider", "scale", "choice", "yes_no", "text")
_PREFIX = "document-"
WHOLE_DOCUMENT = "document:"
"""Before its name, as the `item` of an answer about a whole document."""


def document_keys(screen: Screen) -> list[str]:
    """The keys of the answers about each column's whole document. Its last segment has them."""
    count = len(screen.columns) if screen.ends_document else 0
    return [f"{_PREFIX}{number}" for number in range(1, count + 1)]


def column_of(key: str) -> int | None:
    """From 0, for one of those keys."""
    return int(key.removeprefix(_PREFIX)) - 1 if key.startswith(_PREFIX) else None


def check_screen(questions: Sequence[Question], columns: int, *, shows_documents: bool) -> None:
    is_whole = {question.name: question.about == "document" for question in questions}
    if not shows_documents:
        if any(is_whole.values()):
            raise ValueError(_("`about: document` needs `screen: document`."))
        return
    if columns > MOST_COLUMNS:
        raise ValueError(_("A document is shown for at most four systems side by side."))
    if not any(one.required and one.criteria() and not is_whole[one.name] for one in questions):
        raise ValueError(_("At least one required question must be about each segment."))
    for question in questions:
        if question.type not in _TYPES or getattr(question, "each", None):
            problem = _(
                "This cannot be asked with `screen: document`. Use one of these: %(types)s."
            )
            raise ValueError(f"{question.name}: {problem % {'types': ', '.join(_TYPES)}}")
        if any(is_whole[name] != is_whole[question.name] for name in question.show_if):
            problem = _("`show_if` cannot link a question about a document to one about a segment.")
            raise ValueError(f"{question.name}: {problem}")
