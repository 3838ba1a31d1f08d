"""Documents that a reader has cut into segments, where every file must have cut them alike."""

from collections.abc import Callable, Iterable, Iterator

from evalhub.core.i18n import _
from evalhub.errors import InputError, Setting
from evalhub.formats.items.rows import Row


class ParagraphCounts:
    """One paragraph more or less would put all that follow beside the wrong source."""

    def __init__(self, missing: str | None, warn: Callable[[str], None]) -> None:
        self._missing, self._warn = missing, warn
        self._first: dict[str, tuple[str, str]] = {}

    def aligned(self, rows: Iterable[Row]) -> Iterator[Row]:
        """With `missing`, a document that was cut otherwise counts as a missing output."""
        told = set()
        for row in rows:
            if "segments" not in row.fields:
                yield row
                continue
            document, count = row.fields["document"], row.fields["segments"]
            expected, file = self._first.setdefault(document, (count, row.file))
            if count == expected:
                yield row
            elif document not in told:
                told.add(document)
                message = _("%(document)s has %(count)s paragraphs, but %(expected)s in %(file)s.")
                values = {"document": document, "count": count, "expected": expected, "file": file}
                self._refuse(row, message % values)

    def _refuse(self, row: Row, problem: str) -> None:
        if self._missing:
            self._warn(str(row.error(problem)))
            return
        fix = _("Align them, or let this translation count as missing.")
        settings = [Setting("missing", value="keep")]
        raise InputError(f"{problem} {fix}", file=row.file, line=row.line, settings=settings)
