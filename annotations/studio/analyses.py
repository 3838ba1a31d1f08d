"""Reports on judgment files from elsewhere, kept beside their upload."""

import json
from collections.abc import Iterator
from typing import Any

from django.http import Http404

from annotations.studio.uploads import Upload
from evalhub.formats.export import write_table
from evalhub.progress import Progress

GOLD_FORMATS = ("csv", "jsonl")


def analyze_upload(upload: Upload, options: dict[str, Any], progress: Progress) -> None:
    # The web server imports this module too, and starts faster without pandas and scipy.
    from evalhub.report.analysis import combined_gold, combined_report, read_studies

    paths = [upload.files / name for name in upload.notes["names"]]
    studies = read_studies(paths, progress=progress, **options)
    report = combined_report(studies, progress).to_dict()
    (upload.folder / "report.json").write_text(json.dumps(upload.without_folder(report)), "ascii")
    gold = combined_gold(studies)
    for format in GOLD_FORMATS:
        rows = (dict(zip(gold.columns, row, strict=True)) for row in gold.itertuples(index=False))
        with (upload.folder / f"gold.{format}").open("wb") as file:
            file.writelines(write_table(rows, list(gold.columns), format))


def report_of(upload: Upload) -> dict[str, Any]:
    return json.loads(b"".join(_lines(upload, "report.json")))


def gold_of(upload: Upload, format: str) -> Iterator[bytes]:
    return _lines(upload, f"gold.{format}")


def _lines(upload: Upload, name: str) -> Iterator[bytes]:
    if not (upload.folder / name).exists():
        raise Http404
    with (upload.folder / name).open("rb") as file:
        yield from file
