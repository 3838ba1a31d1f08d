"""Which system each log of a folder is, where one model may have a log for each task."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from evalhub.formats.items.logs.harness import FILE_NAME
from evalhub.formats.items.mapped_table import MappedTable


def name_by_logs(tables: Sequence[MappedTable]) -> None:
    """Files keep the names from their paths unless their models and tasks tell them all apart."""
    found = [one for one in tables if one.file.is_named_by_path]
    runs = [(model_of(one), task_of(one)) for one in found]
    if all(model for model, _task in runs) and len(set(runs)) == len(runs):
        for table, (model, _task) in zip(found, runs, strict=True):
            table.file = replace(table.file, system=model, may_name_systems=False)
    systems = [one.file.system for one in tables if one.file.system]
    if len(set(systems)) < len(systems):
        # Each task numbers its samples anew.
        for table in filter(task_of, tables):
            table.proposal.columns["item"] = ("dataset", *table.columns.get("item", ()))


def model_of(table: MappedTable) -> str:
    """The one model that a log names, or else nothing."""
    if not table.known or table.names_systems:
        return ""
    path = PurePosixPath(table.file.name)
    return path.parent.name if FILE_NAME.fullmatch(path.name) else _first(table, "system")


def task_of(table: MappedTable) -> str:
    return _first(table, "dataset") if table.known and "item" in table.columns else ""


def _first(table: MappedTable, column: str) -> str:
    return next(iter(table.sample[column].filled), "")
