"""Reports on judgment files from elsewhere, kept beside their upload.

The readers and the report are imported late: the web server starts faster without pandas.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from django.http import Http404
from django.utils.translation import gettext as _

from annotations.studio.uploads import Upload
from evalhub.core.phrases import translated
from evalhub.core.progress import Progress, no_progress
from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.export import write_table

if TYPE_CHECKING:
    from evalhub.core.study import Study
    from evalhub.formats.judgments import Reading

GOLD_FORMATS = ("csv", "jsonl")
_PREVIEW_ROWS = 8
_PREVIEWED_BYTES = 8 * 1024 * 1024


class ShownCriterion(TypedDict):
    name: str
    level: str
    better: str
    """`higher`, `lower`, empty where it is unknown, or `none` for labels."""


class Preview(TypedDict):
    """How an upload was read, as the page shows it. It is kept in the upload's notes."""

    mapping: dict[str, Any]
    whole_mapping: str
    columns: list[str]
    rows: list[list[str]]
    choices: list[str]
    sheets: list[str]
    doubts: list[str]
    error: str
    unread_answers: list[str]
    criteria: list[ShownCriterion]
    judgments: list[list[str]]
    metrics: list[str]
    """A judge of several criteria is named once."""
    is_ranked: bool
    counts: dict[str, int]


def can_preview(upload: Upload) -> bool:
    """Whether the files are small enough to be read while a request waits."""
    return size_of(upload) <= _PREVIEWED_BYTES


def size_of(upload: Upload) -> int:
    return sum(path.stat().st_size for path in _paths(upload) + _paths(upload, "scores"))


def preview_upload(upload: Upload, options: dict[str, Any]) -> Preview:
    return _preview(_read(upload, options, no_progress))


def analyze_upload(upload: Upload, options: dict[str, Any], progress: Progress) -> None:
    from evalhub.formats.judgments import Question
    from evalhub.report.analysis import combined_gold, combined_report, with_gold

    upload.note(preview=None)
    reading = _read(upload, options, progress)
    upload.note(preview=_preview(reading))
    try:
        studies = with_gold(reading.checked(), options.get("gold", "auto"))
    except Question as question:
        # Only scripts see a failed job's words. The page shows the doubts beside its form.
        advice = _("If this reading is right, send it as the mapping: %(mapping)s")
        proposal = json.dumps(question.proposal.to_dict(), ensure_ascii=False)
        causes = " ".join(map(_placed, question.doubts))
        raise InputError(f"{causes} " + advice % {"mapping": proposal}) from None
    report = combined_report(studies, progress).to_dict()
    (upload.folder / "report.json").write_text(json.dumps(report), "ascii")
    gold = combined_gold(studies)
    for format in GOLD_FORMATS:
        rows = (dict(zip(gold.columns, row, strict=True)) for row in gold.itertuples(index=False))
        with (upload.folder / f"gold.{format}").open("wb") as file:
            file.writelines(write_table(rows, list(gold.columns), format))


def studies_of(upload: Upload, options: dict[str, Any], progress: Progress) -> dict[str, "Study"]:
    """What a finished analysis with these options was computed from, by group."""
    from evalhub.report.analysis import with_gold

    return with_gold(_read(upload, options, progress).checked(), options.get("gold", "auto"))


def groups_of(upload: Upload) -> list[str]:
    return list(report_of(upload).get("groups") or ())


def _paths(upload: Upload, kind: str = "names") -> list[Path]:
    return [upload.files / name for name in upload.notes.get(kind, ())]


def _read(upload: Upload, options: dict[str, Any], progress: Progress) -> "Reading":
    from evalhub.formats.judgments import interpret

    given = {name: options[name] for name in options.keys() - {"gold", "from_form"}}
    with upload.reading():
        scores = _paths(upload, "scores")
        reading = interpret(_paths(upload), scores=scores, progress=progress, **given)
    if options.get("from_form"):
        # The form may still hold the fields of a criterion that its columns no longer give.
        reading.forget_unknown_names()
    return reading


def _placed(error: InputError) -> str:
    file = Path(error.file).name if error.file and error.line else None
    return str(InputError(error.message, file=file, line=error.line))


def _preview(reading: "Reading") -> Preview:
    sample, studies = reading.sample, reading.studies.values()
    settings = reading.error.settings if reading.error else ()
    criteria = {
        one.name: ShownCriterion(name=one.name, level=one.level, better=reading.better(one))
        for study in studies
        for one in study.design.criteria
        if one.name in reading.adjustable
    }
    columns = ["item", "system", "rater", "criterion", "value"]
    first = [study.observations[columns].head(_PREVIEW_ROWS) for study in studies][:1]
    return Preview(
        mapping=reading.mapping.to_dict(),
        whole_mapping=reading.whole_mapping.to_yaml(),
        columns=sample.columns,
        rows=sample.rows,
        choices=sample.choices,
        sheets=sample.sheets,
        doubts=list(map(_placed, reading.found.doubts)),
        error=_placed(reading.error) if reading.error else "",
        unread_answers=[one.key for one in settings if one.name == "answer"],
        criteria=list(criteria.values()),
        judgments=[
            [as_text(cell)[:200] for cell in row] for own in first for row in own.to_numpy()
        ],
        metrics=list(dict.fromkeys(_score_names(reading))),
        is_ranked=all(one.level == "rank" for study in studies for one in study.design.criteria),
        counts={
            name: len({cell for one in studies for cell in one.observations[name].unique() if cell})
            for name in columns[:4]
        },
    )


def _score_names(reading: "Reading") -> Iterator[str]:
    criteria = {one.name for study in reading.studies.values() for one in study.design.criteria}
    for whole in reading.found.score_names:
        name, _colon, criterion = whole.rpartition(":")
        yield name if name and criterion in criteria else whole


def report_of(upload: Upload) -> dict[str, Any]:
    return json.loads(b"".join(_lines(upload, "report.json")))


def notes_of(data: dict[str, Any]) -> list[str]:
    """How a report's files were read, in the reader's language."""
    from evalhub.report.model import Report

    report = Report.from_dict(data)
    notes = (
        note for one in (report, *report.groups.values()) for note in one.design.get("notes", ())
    )
    return list(dict.fromkeys(map(translated, notes)))


def gold_of(upload: Upload, format: str) -> Iterator[bytes]:
    return _lines(upload, f"gold.{format}")


def _lines(upload: Upload, name: str) -> Iterator[bytes]:
    if not (upload.folder / name).exists():
        raise Http404
    with (upload.folder / name).open("rb") as file:
        yield from file
