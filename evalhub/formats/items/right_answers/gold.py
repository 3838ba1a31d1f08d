"""A campaign's gold: as the right answers of a test, or as people's own attempt at one."""

from collections import defaultdict

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.cells import as_text
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.own_export import unguarded

_SIGNATURE = {"item", "system", "criterion", "value", "confidence", "n", "method"}


def _is_gold(file: Candidate) -> bool:
    if file.role not in ("output", "reference"):
        return False
    try:
        is_table = file.suffix in (".csv", ".tsv", ".xlsx", ".jsonl")
        columns = set(file.tables[0].columns) if is_table else set()
    except InputError:
        return False
    # Without a file for each system, what people wrote is read as any table of outputs.
    return columns >= _SIGNATURE and (file.role == "reference" or file.is_one_system)


def _gold(file: Candidate) -> list[Fields]:
    table = file.tables[0]
    rows = [
        (line, dict(zip(table.columns, map(as_text, cells), strict=True)))
        for line, cells in table.rows()
    ]
    answers = defaultdict(list)
    first: dict[str, tuple[int, dict[str, str]]] = {}
    for line, row in rows:
        earlier = first.setdefault(row["item"], (line, row))[1]
        if row["criterion"] != rows[0][1]["criterion"] or row["system"] != earlier["system"]:
            message = _(
                "To stand for right answers, a gold needs one criterion, and one system for each "
                "item. Remove the other rows."
            )
            raise InputError(message, file=file.path, line=line)
        value = unguarded(row["value"]) if file.suffix in (".csv", ".tsv") else row["value"]
        answers[row["item"]].append(value)
    # Of several written answers all are right, while a baseline is what one person gave.
    return [
        {"item": item, "line": first[item][0], file.role: own[0] if file.role == "output" else own}
        for item, own in answers.items()
    ]


READER = Reader("EvalHub's gold", _is_gold, _gold)
