"""Whether the columns that were taken for answers behave like answers."""

from evalhub.core.i18n import _
from evalhub.core.phrases import phrase
from evalhub.errors import Setting
from evalhub.formats.directions import known_direction
from evalhub.formats.judgments import vocabulary
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.answers import is_plain
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.judgments.proposal.item_fit import ENOUGH_ROWS
from evalhub.formats.judgments.sheet import listed
from evalhub.formats.judgments.vocabulary import holds_numbers


def check_answers(draft: Draft) -> None:
    """An id or a property of the items would be ranked like any score."""
    sheet, mapping = draft.sheet, draft.mapping
    if not draft.answers_are_fixed and mapping.each == "criterion" and len(sheet) >= ENOUGH_ROWS:
        for name in (name for name in mapping["value"] if holds_numbers(sheet, name)):
            _check_answer(draft, name)
    if mapping.each != "criterion" and not draft.found.layout:
        draft.found.layout = {
            "rater": phrase("a table with a column for each rater"),
            "system": phrase("a table with a column for each system"),
            "item": phrase("a table with a column for each item"),
        }[mapping.each]


def note_unread(draft: Draft) -> None:
    """Columns that could hold answers, and have no role in the end."""
    sheet = draft.sheet
    unread = [
        name
        for name in draft.free
        if contents.holds_a_scale(sheet, name)
        and sheet.distinct(name) > 1
        and not (contents.is_clerical(name) or contents.hints(name, "id"))
    ]
    if unread and draft.answers:
        draft.found.notes.append(
            phrase("Columns not read: %(columns)s.", columns=listed(unread, 20))
        )


def _check_answer(draft: Draft, name: str) -> None:
    sheet, item = draft.sheet, draft["item"]
    numbers, label = contents.numbers_in(sheet, name), draft.label(name)
    is_named = is_plain(draft, name) or draft.is_tools_pool
    is_whole = bool((numbers % 1 == 0).all())
    is_run = numbers.max() - numbers.min() + 1 == len(numbers)
    if is_whole and len(numbers) == len(sheet) and (not is_named or (is_run and len(sheet) > 20)):
        message = _("%(column)s has another number in every row, as an id would.")
        draft.doubt(message % {"column": name})
    rows = sheet.distinct(*item, *draft["system"], *([] if is_named else draft["rater"]))
    if (
        item
        and len(numbers) > 1
        and rows >= 2 * sheet.distinct(*item) >= 8
        and contents.determines(sheet, item, name)
    ):
        message = _(
            "%(column)s is the same in all the rows of an item, so it may not be an answer."
        )
        draft.doubt(message % {"column": name})
    is_rank = vocabulary.is_rank_name(label) and known_direction(label) is None
    if is_rank and draft["system"] and numbers.max() > max(5, sheet.distinct(*draft["system"])):
        message = _("%(column)s goes higher than there are systems, so it may not hold ranks.")
        draft.found.doubts.append(
            sheet.error(message % {"column": name}, None, Setting("level", label, "interval"))
        )
