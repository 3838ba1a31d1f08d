"""The exports of all of a study's language pairs. Each has a design, and so a file, of its own."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.auth.models import User
from django.http import FileResponse
from django.utils.text import slugify

from annotations.campaigns.models import Campaign
from annotations.studio import downloads
from evalhub.formats.export import SUFFIXES

NamedChunks = Iterable[tuple[str, Iterable[bytes]]]


def series_files(
    campaigns: Sequence[Campaign],
    what: str,
    format: str,
    export: Callable[[Campaign], Iterable[bytes]],
) -> Iterator[tuple[str, Iterable[bytes]]]:
    for campaign in campaigns:
        yield f"{downloads.file_name(campaign, what)}{SUFFIXES[format]}", export(campaign)


def write_zip(files: NamedChunks, target: Path | IO[bytes]) -> None:
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for name, chunks in files:
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(chunks)


def write_folder(files: NamedChunks, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, chunks in files:
        with (folder / name).open("wb") as file:
            file.writelines(chunks)


def series_export(campaigns: Sequence[Campaign], user: User, **asked: Any) -> FileResponse:
    """`asked` is what one campaign's export takes, whose rights and log hold for each pair."""

    def export(campaign: Campaign) -> Iterator[bytes]:
        return cast(Iterator[bytes], downloads.export(campaign, user, **asked).streaming_content)

    archive = tempfile.TemporaryFile()  # noqa: SIM115 (closed by the response)
    write_zip(series_files(campaigns, asked["what"], asked["format"], export), archive)
    archive.seek(0)
    series = slugify(campaigns[0].spec.series, allow_unicode=True)[:60] or "series"
    return FileResponse(archive, as_attachment=True, filename=f"{series}-{asked['what']}.zip")
