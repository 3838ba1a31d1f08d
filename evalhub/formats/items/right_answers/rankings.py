"""Lists of ids: TREC's runs and judgments, DSTC9's snippets, and chosen sentences."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.cells import as_number, as_text
from evalhub.formats.items.reader import Candidate, Fields, Reader
from evalhub.formats.text import TextFile

_TREC_SUFFIXES = ("", ".txt", ".tsv", ".run", ".trec", ".qrels", ".qrel", ".res")
_GIVEN = ("selected", "ranking", "ranked", "retrieved")
_RIGHT = ("gold", "relevant")
_LINES_TO_KNOW_BY = 20


def _one_a_line(ids: Iterable[Any]) -> str:
    return "".join(f"{as_text(one)}\n" for one in ids)


def _cell(file: Candidate, ids: Iterable[Any]) -> Fields:
    text = _one_a_line(ids)
    return {"output": text} if file.role == "output" else {"reference": [text]}


def _trec_lines(file: Candidate) -> Iterator[tuple[int, list[str]]]:
    numbered = enumerate(map(str.split, TextFile(file.path).lines()), 1)
    return ((line, cells) for line, cells in numbered if cells)


def _trec_value(file: Candidate, cells: list[str]) -> float | None:
    """A result's score in a run, and its relevance among the judgments."""
    width, place, marks = (6, 4, ("Q0",)) if file.role == "output" else (4, 3, ("0", "Q0"))
    return as_number(cells[place]) if len(cells) == width and cells[1].upper() in marks else None


def _is_trec(file: Candidate) -> bool:
    if file.suffix not in _TREC_SUFFIXES or file.role not in ("output", "reference", ""):
        return False
    top = [cells for _line, cells in islice(_trec_lines(file), _LINES_TO_KNOW_BY)]
    fitting = sum(_trec_value(file, cells) is not None for cells in top)
    # Four numbers a line may be anything, so the judgments must also say what they are.
    is_plain = file.role == "output" or "qrel" in file.path.name.lower()
    return is_plain and 2 * fitting > len(top)


def _trec(file: Candidate) -> list[Fields]:
    """As trec_eval: a run is ordered by score and then by id, both falling, whatever its ranks."""
    values: dict[str, dict[str, float]] = defaultdict(dict)
    lines: dict[str, int] = {}
    for line, cells in _trec_lines(file):
        value = _trec_value(file, cells)
        if value is None or not math.isfinite(value):
            message = _("Write each line like this: %(example)s")
            example = "q1 Q0 doc7 1 12.5 run" if file.role == "output" else "q1 0 doc7 1"
            raise InputError(message % {"example": example}, file=file.path, line=line)
        lines.setdefault(cells[0], line)
        values[cells[0]][cells[2]] = value
    rows = []
    for query, found in values.items():
        ranked = sorted(((value, name) for name, value in found.items()), reverse=True)
        ids = (name for value, name in ranked if file.role == "output" or value > 0)
        rows.append({"item": query, "line": lines[query], **_cell(file, ids)})
    return rows


def _is_dstc9(file: Candidate) -> bool:
    if not isinstance(file.first.get("target"), bool):
        return False
    return any(isinstance(record.get("knowledge"), list) for _line, record in file.records())


def _dstc9(file: Candidate) -> Iterator[Fields]:
    for number, (line, turn) in enumerate(file.records(), 1):
        try:
            snippets = turn["knowledge"] if turn["target"] else []
            ids = [f"{one['domain']}/{one['entity_id']}/{one['doc_id']}" for one in snippets]
        except (KeyError, TypeError):
            message = _("A turn needs target, and if true knowledge: domain, entity_id and doc_id.")
            raise InputError(message, file=file.path, line=line) from None
        yield {"item": number, "line": line, "subset": turn.get("source"), **_cell(file, ids)}


def _list_key(file: Candidate, names: tuple[str, ...]) -> str:
    values = ((name, file.first.get(name)) for name in names)
    lists = ((name, value) for name, value in values if isinstance(value, list))
    return next((name for name, ids in lists if all(type(one) in (str, int) for one in ids)), "")


def _is_lists(file: Candidate) -> bool:
    is_judged = "system" in file.first or "rater" in file.first
    has_ids = any(name in file.first for name in ("item", "id", "qid"))
    return file.role == "output" and has_ids and not is_judged and bool(_list_key(file, _GIVEN))


def _lists(file: Candidate) -> Iterator[Fields]:
    given, right = _list_key(file, _GIVEN), _list_key(file, _RIGHT)
    key = next(name for name in ("item", "id", "qid") if name in file.first)
    seen: dict[str, int] = defaultdict(int)
    for line, record in file.records():
        if not all(isinstance(record.get(name), list) for name in (given, right) if name):
            message = _("This row needs a list of ids under %(names)s.")
            names = ", ".join(filter(None, (given, right)))
            raise InputError(message % {"names": names}, file=file.path, line=line)
        group = as_text(record.get("group"))
        name = "/".join(filter(None, (group, as_text(record.get(key)))))
        seen[name] += 1
        yield {
            "item": f"{name}-{seen[name]}" if group and seen[name] > 1 else name,
            "document": group or None,
            "output": _one_a_line(record[given]),
            "reference": [_one_a_line(record[right])] if right else None,
            "line": line,
            "record": {k: v for k, v in record.items() if k not in (key, "group")},
        }


READERS = (
    Reader("TREC", _is_trec, _trec),
    Reader("DSTC9", _is_dstc9, _dstc9),
    Reader("lists of ids", _is_lists, _lists),
)
