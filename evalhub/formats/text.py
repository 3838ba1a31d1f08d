"""Text files: any encoding, any line end, gzipped or not."""

import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats import limits

__all__ = ["FilePath", "TextFile", "read_lines"]

FilePath = str | PathLike[str]


def suffix_of(path: FilePath) -> str:
    """The suffix that tells the format: `.csv` for `A.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def locate(name: str, folder: Path, confined: bool) -> Path:
    """The path of a file that a campaign names. An upload may name only its own files."""
    path = folder / name.strip().replace("\\", "/")
    if "\0" in name or (confined and not path.resolve().is_relative_to(folder.resolve())):
        message = _("%(name)s is not among the uploaded files. Upload it, and name it alone.")
        raise InputError(message % {"name": name})
    return path


def unreadable(path: FilePath, error: BaseException) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(_("There is no such file. Check its name and its folder."), file=path)
    reason = getattr(error, "strerror", None) or str(error)
    message = _("The file cannot be read (%(reason)s). Save or copy it again.")
    return InputError(message % {"reason": reason}, file=path)


def _encoding_of(data: bytes) -> str | None:
    try:
        data.decode()
    except UnicodeError:
        from bs4 import UnicodeDammit  # Slow to import, and few files need it.

        return UnicodeDammit(data, user_encodings=["utf-8"]).original_encoding
    return "utf-8"


class TextFile:
    """A file whose encoding is found once, and whose lines can then be streamed again and again."""

    def __init__(self, path: FilePath, limit: int | None = None) -> None:
        self.path = Path(path)
        self._is_gzip = self.path.suffix.lower() == ".gz"
        data = self._bytes(limit or limits.FILE_BYTES)
        self.encoding = _encoding_of(data)
        self._has_line_feeds = b"\n" in data
        self.line_ends = data.count(b"\n" if self._has_line_feeds else b"\r")
        if self.line_ends > limits.ROWS:
            raise limits.too_many_rows(path)

    def _open(self, mode: str, **options: Any) -> IO[Any]:
        opener: Any = gzip.open if self._is_gzip else open
        return opener(self.path, mode, **options)

    def _bytes(self, limit: int) -> bytes:
        try:
            with self._open("rb") as stream:
                # Seeking unpacks gzip without keeping it, so a bomb is refused in little memory.
                stream.seek(limit)
                is_too_large = bool(stream.read(1))
                size = min(stream.tell(), limit if self._is_gzip else self.path.stat().st_size)
                stream.seek(0)
                data = b"" if is_too_large else stream.read(size)
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise unreadable(self.path, error) from error
        if is_too_large:
            raise limits.too_large(limit, self.path)
        return data

    def _split(self, newline: str) -> Iterator[str]:
        number = 0
        try:
            with self._open("rt", encoding=self.encoding, newline=newline) as stream:
                next_line = partial(stream.readline, limits.LINE_CHARACTERS + 1)
                for number, line in enumerate(iter(next_line, ""), 1):
                    if len(line) > limits.LINE_CHARACTERS:
                        raise limits.too_long(limits.LINE_CHARACTERS, self.path, number)
                    if number > limits.ROWS:
                        raise limits.too_many_rows(self.path)
                    # No database stores a NUL, which only pads fixed-width exports.
                    yield (line if number > 1 else line.removeprefix("\ufeff")).replace("\0", "")
        except UnicodeError as error:
            message = _("The file is damaged, or mixes encodings. Save it again as UTF-8.")
            raise InputError(message, file=self.path) from error

    def lines(self) -> Iterator[str]:
        """Lines without their ends. A stray carriage return or U+2028 stays inside its line."""
        return (line.rstrip("\r\n") for line in self._split("\n" if self._has_line_feeds else "\r"))

    def ended_lines(self) -> Iterator[str]:
        """Lines with their ends, for parsers of quoted cells. The file's usual end becomes LF."""
        usual = previous = ""
        for line in self._split(""):
            usual = usual or line[len(line.rstrip("\r\n")) :]
            if usual == "\n" or not line.endswith(("\r", "\n")):
                yield line
            # WMT's files end lines with CR CR LF, which is one end.
            elif not (line == "\r\n" and previous.endswith("\r")):
                yield line.rstrip("\r\n") + "\n"
            previous = line


def read_lines(path: FilePath) -> list[str]:
    """The lines of a text file. An empty line is a line."""
    return list(TextFile(path).lines())
