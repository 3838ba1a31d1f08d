"""The images, audio and video that a table names."""

import shutil
import zipfile
import zlib
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any

from evalhub.core.i18n import _
from evalhub.core.items import Media
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.text import locate, unreadable
from evalhub.formats.workbook import check_zip

# SVG is left out because it can carry scripts.
MEDIA_SUFFIXES = {
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif"),
    "audio": (".mp3", ".wav", ".ogg", ".oga", ".opus", ".m4a", ".flac", ".webm"),
    "video": (".mp4", ".webm", ".ogv", ".mov"),
}
_ZIP_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
_UTF8_NAME = 0x800


class MediaFiles:
    """Turns the names in a table into files: those in a folder, or unpacked from a zip."""

    def __init__(self, place: Path, scratch: Path, confined: bool, stack: ExitStack) -> None:
        self._place = place
        self._scratch = scratch
        self._confined = confined
        self._found: dict[str, Path | None] = {}
        self._archive: zipfile.ZipFile | None = None
        self._by_ending: dict[tuple[str, ...], list[zipfile.ZipInfo]] = defaultdict(list)
        if place.suffix.lower() == ".zip":
            self._open(stack)

    def _open(self, stack: ExitStack) -> None:
        try:
            self._archive = stack.enter_context(zipfile.ZipFile(self._place))
        except _ZIP_ERRORS as error:
            raise unreadable(self._place, error) from error
        check_zip(self._archive, limits.UNZIPPED_BYTES, self._place)
        for member in self._archive.infolist():
            parts = _parts(_member_name(member))
            # People zip a folder, or its contents, so a table's path may lack the first folders.
            for start in range(max(0, len(parts) - limits.NESTING), len(parts)):
                self._by_ending[parts[start:]].append(member)

    def get(self, kind: Any, name: str, file: str, line: int) -> Media:
        if "://" in name or not name.lower().endswith(MEDIA_SUFFIXES[kind]):
            message = _("%(name)s cannot be shown. Name a local file that ends in %(suffixes)s.")
            values = {"name": name[:200], "suffixes": ", ".join(MEDIA_SUFFIXES[kind])}
            raise InputError(message % values, file=file, line=line)
        if name not in self._found:
            self._found[name] = self._unpack(name) if self._archive else self._beside(name)
        if self._found[name] is None:
            message = _(
                "There is no single file %(name)s in %(place)s. Add it, or give its whole path."
            )
            values = {"name": name[:200], "place": self._place.name or "."}
            raise InputError(message % values, file=file, line=line)
        return Media(kind=kind, location=str(self._found[name]))

    def _beside(self, name: str) -> Path | None:
        try:
            path = locate(name, self._place, self._confined)
            return path.resolve() if path.is_file() else None
        except OSError:
            return None

    def _unpack(self, name: str) -> Path | None:
        members = self._by_ending.get(_parts(name), [])
        exact = [member for member in members if _parts(_member_name(member)) == _parts(name)]
        if self._archive is None or len(exact or members) != 1:
            return None
        member = (exact or members)[0]
        # The name in the archive never becomes a path, so it cannot lead out of the folder.
        target = self._scratch / f"{member.header_offset}{PurePosixPath(name).suffix.lower()}"
        try:
            with self._archive.open(member) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except _ZIP_ERRORS as error:
            raise unreadable(self._place, error) from error
        return target


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(name.replace("\\", "/")).parts


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS and `zip` write UTF-8 names without saying so, which Python reads as cp437."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    return member.filename.encode("cp437", "replace").decode("utf-8", "replace")
