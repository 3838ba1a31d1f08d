"""A release where a campaign file is expected."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats import limits
from evalhub.formats.workbook import check_zip

CAMPAIGN_FILE = "campaign.yaml"


@contextmanager
def campaign_file_of(path: Path) -> Iterator[Path]:
    """That of a folder or a zip, which stays unpacked meanwhile. Any other file is its own."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield _within(path, path) if path.is_dir() else path
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                check_zip(archive, limits.UNZIPPED_BYTES, path)
                archive.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            message = _("The archive cannot be unpacked. Make an ordinary zip, with no password.")
            raise InputError(message, file=path) from None
        yield _within(Path(scratch), path)


def _within(folder: Path, given: Path) -> Path:
    found = [*folder.glob(CAMPAIGN_FILE)] or [*folder.glob(f"*/{CAMPAIGN_FILE}")]
    if len(found) != 1:
        message = _("Give a campaign file, or a release that holds one as campaign.yaml.")
        raise InputError(message, file=given)
    return found[0]
