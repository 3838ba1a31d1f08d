"""The list of free texts, as a researcher has marked it in a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.own_export import unguarded
from evalhub.formats.table import read_table
from evalhub.release.disclosure import Decision, FreeText, decision_on

REVIEW_COLUMNS = ("id", "kind", "release", "text")
_MARKS = {
    **dict.fromkeys(("yes", "y", "true", "1", "是"), True),
    **dict.fromkeys(("no", "n", "false", "0", "否"), False),
}


def read_decisions(path: Path, texts: Sequence[FreeText]) -> dict[str, Decision]:
    """A row without a mark decides nothing."""
    table, by_id, decisions = read_table(path), {text.id: text for text in texts}, {}
    columns = [name.lower() for name in table.columns]
    if not {"id", "release"} <= set(columns):
        message = _("The list needs its columns id and release. Write a new one.")
        raise InputError(message, file=path)
    for line, cells in table.rows():
        row = dict(zip(columns, map(as_text, cells), strict=True))
        id_, mark = row["id"].strip(), row["release"].strip().lower()
        if mark and mark not in _MARKS:
            raise InputError(_("Under release, write yes or no."), file=path, line=line)
        if mark and id_ not in by_id:
            message = _("The release has no text with the id %(id)s.") % {"id": id_}
            raise InputError(message, file=path, line=line)
        if mark:
            text = unguarded(row["text"]) if "text" in row else None
            decisions[id_] = decision_on(by_id[id_], _MARKS[mark], text)
    return decisions
