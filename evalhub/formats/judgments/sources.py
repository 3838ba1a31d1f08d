"""Whatever the caller holds, as plain tables. Files and sheets of one layout become one table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from os import PathLike
from os.path import abspath, commonpath, relpath
from pathlib import Path
from typing import Any

import pandas as pd

from evalhub.core.i18n import _
from evalhub.core.progress import Progress
from evalhub.errors import InputError, Setting
from evalhub.formats.cells import as_number, as_text
from evalhub.formats.json_rows import COLUMNS
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings, no_judgments
from evalhub.formats.judgments.reshape import FILE, SHEET
from evalhub.formats.judgments.sheet import Sheet, listed, numbers, per_value
from evalhub.formats.judgments.side_files import SideFiles
from evalhub.formats.judgments.tools import appraise_xml, decode_sheet, decode_table
from evalhub.formats.names import columns_named, is_usual_name, plain_name
from evalhub.formats.table import Table, read_tables, table_of
from evalhub.formats.text import FilePath, suffix_of


class Sources:
    def __init__(
        self, stated: JudgmentMapping, side_files: SideFiles, found: Findings, progress: Progress
    ) -> None:
        self.stated = stated
        """With `rows`, once that has been found."""
        self.side_files = side_files
        self.found = found
        self.progress = progress
        self.sheets: list[str] = []
        self.several_files = False

    def read(self, source: Any) -> list[Decoded]:
        if isinstance(source, pd.DataFrame):
            return [self._of_frame(source)]
        given: list[Any] = [source] if isinstance(source, str | PathLike) else list(source)
        if given and not all(isinstance(path, str | PathLike) for path in given):
            return [self._decoded(table_of(given))]
        paths = [path for path in dict.fromkeys(given) if not self.side_files.take_file(path)]
        parts = {str(path): own for path in paths if (own := list(self._of_file(path)))}
        if not parts:
            raise no_judgments(str(given[0]) if given else None)
        self.several_files = len(parts) > 1
        labels = _labels(list(parts))
        return _stacked([_with(part, FILE, labels[file]) for file in parts for part in parts[file]])

    def _of_file(self, path: FilePath) -> Iterator[Decoded]:
        if suffix_of(path) == ".xml":
            yield appraise_xml.read(path, self.found)
            return
        tables = read_tables(path, rows=self.stated.rows, sheets=self.stated.sheets)
        for table in tables if self.stated.sheets else self._likeliest_sheets(path, tables):
            if not self.side_files.take_table(table):
                decoded = self._decoded(table)
                self.found.warnings += table.notes
                self.sheets = self.sheets or sorted(
                    filter(None, [table.sheet, *table.other_sheets])
                )
                yield _with(decoded, SHEET, table.sheet) if table.sheet else decoded

    def _likeliest_sheets(self, path: FilePath, tables: list[Table]) -> list[Table]:
        """Sheets of another layout are notes, unless they hold as many numbers as data would."""
        read = [table.sheet for table in tables]
        unread = [title for title in tables[0].other_sheets if title not in read]
        if not unread:
            return tables
        others = read_tables(path, sheets=unread)
        if all(_are_alike(tables[0].columns, table.columns) for table in others):
            tables[0].notes = []
            return [*tables, *others]
        sizes = {table.sheet: _numbers_in(table) for table in (*tables, *others)}
        if max(map(sizes.__getitem__, unread)) * 5 <= sizes[read[0]]:
            return tables
        largest = max((*tables, *others), key=lambda table: sizes[table.sheet])
        is_plain = sum(map(is_usual_name, tables[0].header)) > 2
        first = tables[0] if is_plain and sizes[read[0]] else largest
        chosen = [table for table in (*tables, *others) if _are_alike(table.columns, first.columns)]
        message = _("The sheets %(sheets)s differ in their columns. Not all can be read at once.")
        settings = [Setting("sheet", value=table.sheet) for table in chosen]
        cause = message % {"sheets": listed(sizes)}
        self.found.doubts.append(InputError(cause, file=path, settings=settings))
        return chosen

    def _decoded(self, table: Table) -> Decoded:
        if decoded := decode_table(table, self.stated, self.found):
            if not len(decoded.sheet):
                raise no_judgments(table.file)
            return decoded
        if not self.stated.rows and Path(table.file).is_file() and (rows := self._find_rows(table)):
            self.stated = self.stated.changed(rows=rows)
            [table] = read_tables(table.file, rows=rows)
        return decode_sheet(Sheet.read(table, self.progress), table.file, self.stated, self.found)

    def _find_rows(self, table: Table) -> str:
        """Where the records are in a file that is one JSON object."""
        top = list(islice(table.rows(), 2)) if table.has_keys else []
        if len(top) != 1:
            return ""
        cells = dict(zip(table.columns, top[0][1], strict=True))
        document = {
            key: cell
            for key, cell in cells.items()
            if not isinstance(cells.get(key.rpartition(".")[0]), dict)
        }
        paths = _paths_to_records(document)
        if len(paths) > 1:
            message = _("The records could be under any of: %(paths)s.") % {
                "paths": ", ".join(paths)
            }
            self.found.doubts.append(
                InputError(message, file=table.file, settings=[Setting("rows", value=paths[0])])
            )
        return paths[0] if paths else ""

    def _of_frame(self, frame: pd.DataFrame) -> Decoded:
        name = "data frame"
        if frame.empty:
            raise no_judgments(name)
        has_header = not isinstance(frame.columns, pd.RangeIndex)
        if any(frame.index.names):
            frame = frame.reset_index()
        texts = pd.concat([_texts(column) for _name, column in frame.items()], axis="columns")
        if not has_header:
            return self._decoded(Table(name, list(enumerate(texts.to_numpy().tolist(), 1))))
        table = Table(name, [], [str(column) or " " for column in frame.columns])
        texts = texts.iloc[:, : len(table.columns)].set_axis(range(1, len(frame) + 1))
        return decode_sheet(Sheet.of_frame(table, texts), name, self.stated, self.found)


def _numbers_in(table: Table) -> int:
    return sum(as_number(cell) is not None for _line, cells in table.records for cell in cells)


def _paths_to_records(document: dict[str, Any], depth: int = 0) -> list[str]:
    """The largest first."""
    values = list(document.values())
    if len(values) > 1 and all(
        isinstance(one, dict | list) and type(one) is type(values[0]) for one in values
    ):
        inner = [
            cell for one in values[:50] for cell in (one.values() if isinstance(one, dict) else one)
        ]
        keys = [key for one in values[:50] if isinstance(one, dict) for key in one]
        is_even = len({len(one) for one in values}) == 1
        if is_even and all(map(str.isdigit, keys)) and any(map(is_usual_name, document)):
            return [COLUMNS]
        records = [cell for cell in inner if isinstance(cell, dict)]
        fields = {key for one in records for key in one}
        are_alike = len(records) == len(inner) and all(
            len(one) * 2 > len(fields) for one in records
        )
        if (not keys and are_alike) or (len(set(keys)) * 1.5 <= len(keys) and len(set(keys)) <= 40):
            return ["*"]
        if are_alike and keys:
            return ["*.*"]
        if len(values) > 10:
            return ["*"]
    inner_paths = {
        tuple(_paths_to_records(one, depth + 1)) if isinstance(one, dict) and depth < 3 else ()
        for one in values
    }
    if len(values) > 1 and len(inner_paths) == 1 and min(inner_paths):
        return [f"*.{min(inner_paths)[0]}"]
    found = {}
    for key, cell in document.items():
        if isinstance(cell, list) and len(cell) > 1 and isinstance(cell[0], dict):
            found[key] = len(cell)
        elif isinstance(cell, dict) and depth < 3:
            found |= {f"{key}.{path}": len(cell) for path in _paths_to_records(cell, depth + 1)}
    return sorted(
        (path for path in found if found[path] * 10 >= max(found.values())),
        key=lambda path: -found[path],
    )


def _texts(column: pd.Series) -> pd.Series:
    cells = column.reset_index(drop=True).astype(object)
    cells = cells.where(cells.notna(), None)
    # Cells of a column of objects may be lists, which cannot be told apart by hashing.
    return (
        cells.map(as_text).astype(object) if column.dtype == object else per_value(cells, as_text)
    )


def _labels(files: list[str]) -> dict[str, str]:
    """What each file is called where it stands for a rater, a system or a group."""
    stems = {file: Path(Path(file).name.removesuffix(".gz")).stem for file in files}
    if len(set(stems.values())) == len(files):
        return stems
    # As in ana/ratings.csv and bo/ratings.csv, which are not one rater.
    shared = commonpath(list(map(abspath, files)))
    paths = {file: Path(relpath(file, shared)) for file in files}
    is_one_name = len({path.name for path in paths.values()}) == 1
    return {file: (path.parent if is_one_name else path).as_posix() for file, path in paths.items()}


def _with(decoded: Decoded, column: str, text: str) -> Decoded:
    if decoded.sheet.named(column):
        return decoded
    return replace(decoded, sheet=decoded.sheet.with_columns({column: text}, unnamed=True))


def _stacked(parts: list[Decoded]) -> list[Decoded]:
    groups: list[list[Decoded]] = []
    for part in parts:
        part = _with_names_of(part, parts[0])
        own = next((group for group in groups if _go_together(group[0], part)), None)
        if own is None:
            groups.append(own := [])
        own.append(part)
    return [
        replace(
            group[0],
            sheet=Sheet.stacked([part.sheet for part in group]),
            answers=list(dict.fromkeys(name for part in group for name in part.answers)),
        )
        for group in groups
    ]


def _with_names_of(part: Decoded, first: Decoded) -> Decoded:
    """One file's `annotator` is another's `rater`, and one mapping must serve both."""
    renamed: dict[str, str] = {}
    for role in ("item", "system", "rater", "value"):
        ours, theirs = (columns_named(role, one.sheet.columns) for one in (part, first))
        if len(ours) == len(theirs) == 1 and theirs[0] not in part.sheet:
            sheets = ((part.sheet, ours[0]), (first.sheet, theirs[0]))
            are_short = {
                role != "value" or numbers(sheet[name]).max() <= 10 for sheet, name in sheets
            }
            renamed |= {ours[0]: theirs[0]} if len(are_short) == 1 else {}
    if part.tool or first.tool or not renamed:
        return part
    return replace(part, sheet=part.sheet.reshaped(part.sheet.frame.rename(columns=renamed)))


def _go_together(first: Decoded, second: Decoded) -> bool:
    is_alike = _are_alike(first.sheet.columns, second.sheet.columns)
    is_same_tool = (first.tool, first.columns) == (second.tool, second.columns)
    return is_same_tool and not first.is_whole and (is_alike or bool(first.answers))


def _are_alike(first: list[str], second: list[str]) -> bool:
    """The same columns, or more of no known role on one side, such as remarks."""
    ours, theirs = (set(map(plain_name, names)) for names in (first, second))
    return (ours <= theirs or theirs <= ours) and not any(map(is_usual_name, ours ^ theirs))
