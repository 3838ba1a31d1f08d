"""A table's first rows and how they would be read, for choosing columns before an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.items.files import StudyFiles
from evalhub.formats.items.mapped_table import DataFile, RequiredRoles
from evalhub.formats.output_mapping import OutputMapping
from evalhub.formats.table import read_table
from evalhub.formats.text import FilePath

__all__ = ["Preview", "preview_table"]

_ROWS = 5
_CELL_CHARACTERS = 200


@dataclass
class Preview:
    columns: list[str]
    rows: list[list[str]]
    roles: dict[str, str] = field(default_factory=dict)
    """The column that each role would get; the first, where it would get several."""
    mapping: dict[str, Any] = field(default_factory=dict)
    problem: str = ""
    """What stands in the way of reading the table like this, if anything does."""


def preview_table(
    path: FilePath,
    kind: Literal["items", "judgments"] = "items",
    columns: Mapping[str, str] | None = None,
) -> Preview:
    """Raises `InputError` only if the file is no table at all."""
    return (_of_items if kind == "items" else _of_judgments)(Path(path), columns or {})


def _of_items(path: Path, columns: Mapping[str, str]) -> Preview:
    table = read_table(path)
    top = islice(table.records if not table.has_keys else table.rows(), table.header_line + _ROWS)
    rows = [
        [as_text(cell)[:_CELL_CHARACTERS] for cell in cells[: len(table.columns)]]
        + [""] * (len(table.columns) - len(cells))
        for line, cells in top
        if line > table.header_line and any(cells)
    ]
    preview = Preview(table.columns, rows[:_ROWS])
    try:
        shared = OutputMapping.of({"columns": dict(columns)})
        [mapped] = StudyFiles([DataFile(path.name, path, "output")], shared, RequiredRoles()).tables
    except InputError as error:
        preview.problem = error.message
        return preview
    doubts = mapped.proposal.doubts
    found = mapped.mapping.columns
    preview.roles = {role: one[0] for role, one in found.items() if role not in doubts}
    preview.mapping = OutputMapping(columns=found).to_dict()
    preview.problem = " ".join(mapped.questions())
    return preview


def _of_judgments(path: Path, columns: Mapping[str, str]) -> Preview:
    # This loads pandas, which a campaign's set-up does not need.
    from evalhub.formats.judgments import interpret

    reading = interpret(path, columns=columns)
    mapping, problems = reading.whole_mapping, filter(None, [*reading.found.doubts, reading.error])
    return Preview(
        reading.sample.columns,
        reading.sample.rows,
        {role: names[0] for role, names in mapping.columns.items() if names},
        mapping.to_dict(),
        " ".join(problem.message for problem in problems),
    )
