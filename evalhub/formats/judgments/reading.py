"""From whatever the caller holds to one study for each group."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from os.path import abspath, commonpath, relpath
from typing import Any

import pandas as pd

from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.judgments.choices import (
    Choices,
    Columns,
    as_list,
    columns_by_role,
    file_stem,
    is_same_name,
)
from evalhub.formats.judgments.companions import Companions, scores_of_pair
from evalhub.formats.judgments.criteria import no_judgments, settle_criteria
from evalhub.formats.judgments.layouts import (
    appraise,
    comparisons,
    general,
    headerless,
    huse,
    mqm,
    mturk,
    own,
    pearmut,
    wmt,
)
from evalhub.formats.judgments.roles import FILE
from evalhub.formats.judgments.sheet import Found, Sheet, joined, per_value
from evalhub.formats.judgments.studies import build_study, check_ids
from evalhub.formats.names import plain_name
from evalhub.formats.scores import read_scores
from evalhub.formats.table import Table, read_table, table_of
from evalhub.formats.text import FilePath
from evalhub.i18n import _
from evalhub.progress import Progress, no_progress
from evalhub.protocols import load_protocol
from evalhub.study import Study

_WITH_HEADER = (
    own.read,
    mturk.read,
    wmt.read_ratings,
    wmt.read_system_scores,
    comparisons.read_rankings,
    comparisons.read_pairs,
    mqm.read,
    huse.read_means,
)
_GROUP = "_group"
_MOST_GROUPS = 500


def read_judgments(
    source: Any,
    *,
    protocol: str | None = None,
    columns: Columns = None,
    by: str | Sequence[str] | None = None,
    method: str = "default",
    metrics: Sequence[str] = (),
    scores: Sequence[FilePath] = (),
    truth: FilePath | None = None,
    progress: Progress = no_progress,
) -> dict[str, Study]:
    """A study for each language pair and each group of `by`; a single one has the key "".

    `source` is a path, several paths, rows or a data frame. `metrics` names its columns of metric
    scores, `scores` are files of more, and `truth` is a file of known answers.
    """
    choices = Choices(
        protocol and load_protocol(protocol).name, columns_by_role(columns), as_list(by)
    )
    if metrics:
        choices.columns.setdefault("metric", []).extend(as_list(metrics))
    companions = Companions(scores=[score for path in scores for score in read_scores(path)])
    if truth:
        companions.add_truth(truth)
    found, rows = _merged(_found_in(source, choices, companions, progress), choices)
    found.notes += companions.add_to(rows)
    if "domain" in rows and "domain" not in found.tags and not found.design:
        found.tags.append("domain")
    if not found.design:
        check_ids(rows)
    design = replace(settle_criteria(rows, found, choices), method=method)
    studies = {}
    for name, group in _groups(rows):
        pair = group["pair"].iloc[0] if "pair" in group else ""
        own_scores = scores_of_pair(companions.scores, pair)
        studies[name] = build_study(group, design, own_scores, choices, not found.design)
    _check_directions(choices, found, studies)
    return studies


def _check_directions(choices: Choices, found: Found, studies: dict[str, Study]) -> None:
    """A misspelt `lower=NAME` would leave the ranking upside down."""
    names = [one.name for study in studies.values() for one in study.design.criteria]
    names += [one.name for study in studies.values() for one in study.metrics]
    known = [*names, *found.headers, *found.headers.values()]
    for role in ("lower", "higher"):
        for said in choices.columns.get(role, ()):
            if not any(is_same_name(said, name) for name in known):
                message = _("--column %(flag)s: Name a criterion or a metric, one of: %(names)s.")
                listed = ", ".join(dict.fromkeys(names))
                raise InputError(message % {"flag": f"{role}={said}", "names": listed})


def find_layout(table: Table, choices: Choices, progress: Progress = no_progress) -> Found:
    if found := pearmut.read(table) or appraise.read(table):
        return found
    if headerless.has_no_header(table):
        return headerless.read(table, choices)
    return _in_sheet(Sheet.read(table, progress), choices)


def _in_sheet(sheet: Sheet, choices: Choices) -> Found:
    if not len(sheet):
        raise no_judgments(sheet.file)
    layouts = (read(sheet, choices) for read in _WITH_HEADER)
    return next(filter(None, layouts), None) or general.read(sheet, choices)


def _found_in(
    source: Any, choices: Choices, companions: Companions, progress: Progress
) -> Iterator[Found]:
    if isinstance(source, pd.DataFrame):
        yield _in_frame(source, choices)
        return
    given: list[Any] = [source] if isinstance(source, str | PathLike) else list(source)
    if not given:
        raise no_judgments(None)
    if not all(isinstance(path, str | PathLike) for path in given):
        yield find_layout(table_of(given), choices, progress)
        return
    tables = (read_table(path) for path in given if not companions.take_file(path))
    judged = [table for table in tables if not companions.take_table(table)]
    choices.several_files = len(judged) > 1
    files = {table.file for table in judged}
    if len(set(map(file_stem, files))) < len(files):
        # As in ana/ratings.csv and bo/ratings.csv, which are not one rater.
        shared = commonpath(list(map(abspath, files)))
        choices.file_labels = {file: relpath(file, shared).replace("\\", "/") for file in files}
    for table in judged:
        found = find_layout(table, choices, progress)
        found.warnings += table.notes
        yield found


def _in_frame(frame: pd.DataFrame, choices: Choices) -> Found:
    name = "data frame"
    if frame.empty:
        raise no_judgments(name)
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    if any(frame.index.names):
        frame = frame.reset_index()
    texts = pd.concat([_texts(column) for _name, column in frame.items()], axis="columns")
    if not has_header:
        return find_layout(Table(name, list(enumerate(texts.to_numpy().tolist(), 1))), choices)
    table = Table(name, [], [str(column) or " " for column in frame.columns])
    texts = texts.iloc[:, : len(table.columns)].set_axis(range(1, len(frame) + 1))
    return _in_sheet(Sheet(table, texts), choices)


def _texts(column: pd.Series) -> pd.Series:
    cells = column.reset_index(drop=True).astype(object)
    cells = cells.where(cells.notna(), None)
    # Cells of a column of objects may be lists, which cannot be told apart by hashing.
    return (
        cells.map(as_text).astype(object) if column.dtype == object else per_value(cells, as_text)
    )


def _merged(files: Iterator[Found], choices: Choices) -> tuple[Found, pd.DataFrame]:
    """The rows of all files, and what the files say together."""
    first, frames = None, []
    for found in files:
        frames.append(_placed_rows(found, choices))
        if first:
            _spell_criteria_alike(frames[-1], found, first)
        # Only the rows are needed from here on, and a large sheet should not outlive them.
        found.sheet.release()
        found.rows = pd.DataFrame()
        if first is None:
            first = found
            continue
        for name in ("tags", "notes", "warnings"):
            setattr(first, name, list(dict.fromkeys(getattr(first, name) + getattr(found, name))))
        first.criteria = found.criteria | first.criteria
        first.headers = found.headers | first.headers
    if first is None:
        raise no_judgments(None)
    rows = pd.concat(frames, ignore_index=True)
    for name in rows.columns.difference(["seconds", "_line"]):
        if rows[name].dtype != object or rows[name].hasnans:
            rows[name] = rows[name].astype(object).fillna("")
    return first, rows


def _spell_criteria_alike(rows: pd.DataFrame, found: Found, first: Found) -> None:
    """One file's column `Score` is another's `score`."""
    earlier = {plain_name(name): name for name in first.headers if name not in found.headers}
    same = {name: earlier[key] for name in found.headers if (key := plain_name(name)) in earlier}
    if same:
        rows["criterion"] = per_value(rows["criterion"], lambda name: same.get(name, name))
        found.headers = {same.get(name, name): header for name, header in found.headers.items()}


def _placed_rows(found: Found, choices: Choices) -> pd.DataFrame:
    """The rows with their file, line and group."""
    rows, sheet = found.rows, found.sheet
    if found.design is None:
        rows = rows[rows["value"] != ""] if (rows["value"] == "").any() else rows
    if rows.empty:
        raise no_judgments(sheet.file)
    rows = rows.assign(_file=sheet.file, _line=sheet.lines[rows.index])
    if found.design:
        languages = (found.design.source_language, found.design.language)
        rows["_source_language"], rows["_language"] = languages
        rows["pair"] = "-".join(filter(None, languages))
    else:
        roles = {"source_language", "language"} - set(found.tags)
        rows = rows.rename(columns={role: f"_{role}" for role in roles})
    groups = {
        f"{_GROUP}{n}": _group_values(name, rows, sheet, choices)
        for n, name in enumerate(choices.by)
    }
    return rows.assign(**groups)


def _group_values(name: str, rows: pd.DataFrame, sheet: Sheet, choices: Choices) -> Any:
    own_name = next((column for column in rows if plain_name(column) == plain_name(name)), None)
    column = sheet.named(name)
    if own_name and (not column or own_name in ("system", "document")):
        return rows[own_name].to_numpy()
    if name == FILE and not column:
        return choices.file_label(sheet.file)
    return sheet[column or sheet.table.column(name)].to_numpy()[rows.index]


def _groups(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    chosen = [name for name in rows if name.startswith(_GROUP)]
    keys = chosen
    if "pair" in rows and rows["pair"].nunique() > 1:
        pairs_in_group = rows.groupby(chosen)["pair"].nunique().max() if chosen else 2
        keys = ["pair", *chosen] if pairs_in_group > 1 else chosen
    if not keys:
        yield "", rows
        return
    names = joined(rows, keys).replace("", "–")
    if names.nunique() > _MOST_GROUPS:
        message = _("This would make more than %(limit)s reports. Group by another column.")
        raise InputError(message % {"limit": _MOST_GROUPS})
    yield from rows.drop(columns=chosen).groupby(names)
