"""Line-aligned files: line n of each is about item n."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.text import FilePath, TextFile

__all__ = ["AlignedFiles"]


class AlignedFiles:
    """Files of one length. Iterating gives a tuple for each line, in the order of the paths."""

    def __init__(self, paths: Sequence[FilePath], warn: Callable[[str], None] | None = None):
        self.files = [TextFile(path) for path in paths]
        counts, filled = zip(*map(_count, self.files), strict=True)
        # Editors leave empty lines at the end. They are items only where some file has text.
        self.length: int = max(filled)
        if min(counts) < self.length:
            self._refuse(counts)
        if len(set(counts)) > 1 and warn:
            message = _("Empty lines after line %(line)s were left out: no file has text there.")
            warn(message % {"line": self.length})

    def _refuse(self, counts: Sequence[int]) -> None:
        odd = next(index for index, count in enumerate(counts) if count != counts[0])
        message = _(
            "This file has %(count)s lines, but %(other)s has %(expected)s. "
            "Give every file one line for each item, with an empty line for an empty output."
        )
        values = {"count": counts[odd], "other": self.files[0].path.name, "expected": counts[0]}
        raise InputError(message % values, file=self.files[odd].path)

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return zip(*(islice(file.lines(), self.length) for file in self.files), strict=True)


def _count(file: TextFile) -> tuple[int, int]:
    """The number of lines, and that of the last line with text."""
    count = filled = 0
    for count, line in enumerate(file.lines(), 1):
        if line.strip():
            filled = count
    return count, filled
