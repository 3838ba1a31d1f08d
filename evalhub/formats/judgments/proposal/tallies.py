"""Columns that say how much a row counts: not at all, or for many votes."""

from evalhub.core.i18n import _
from evalhub.formats.cells import as_number, as_truth
from evalhub.formats.judgments.proposal import contents
from evalhub.formats.judgments.proposal.draft import Draft
from evalhub.formats.names import plain_name

_COUNTS = (
    "count",
    "counts",
    "votes",
    "nvotes",
    "numvotes",
    "n",
    "freq",
    "frequency",
    "票数",
    "人数",
)


def find_exclusions(draft: Draft) -> None:
    sheet = draft.sheet
    for name in draft.free if draft.lacks("excluded") and not draft.stated["item"] else ():
        cells = sheet.answers(name).index
        are_ticks = all(as_truth(cell) is not None or as_number(cell) in (0, 1) for cell in cells)
        is_marked = are_ticks and contents.hints(draft.label(name), "control")
        is_marked &= name not in draft.pool and sheet.distinct(name) > 1
        if is_marked or (
            len(cells) <= 5
            and "rejected" in map(str.lower, cells)
            and name not in draft.pool
            and contents.hints(name, "clerical")
        ):
            draft.assign("excluded", name)
            message = _("%(column)s may mark rows that should not count.")
            draft.doubt(message % {"column": name})
            return


def find_counts(draft: Draft) -> None:
    """A tally has a row for each answer that was given, and no raters."""
    sheet = draft.sheet
    answers = [name for name in draft.answers if name in sheet]
    if (
        not draft.lacks("count")
        or draft.has("rater")
        or draft.answers_are_fixed
        or len(answers) != 1
    ):
        return
    keys = [*draft["item"], *draft.judged]
    is_tally = sheet.distinct(*keys) < sheet.distinct(*keys, *answers) == len(sheet)
    for name in (name for name in draft.free if plain_name(name) in _COUNTS):
        if (is_tally or draft.is_comparison) and contents.numbers_in(sheet, name).max() > 1:
            draft.assign("count", name)
            message = _("%(column)s may be the number of votes that each row stands for.")
            draft.doubt(message % {"column": name})
            return
