"""Argilla's records, flattened or nested. Only responses that were submitted count."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from evalhub.core.phrases import phrase
from evalhub.formats.judgment_mapping import JudgmentMapping
from evalhub.formats.judgments.parsed import Decoded, Findings
from evalhub.formats.judgments.tools.decoding import (
    Row,
    as_object,
    as_objects,
    objects_of,
    sheet_of,
)
from evalhub.formats.material import structured
from evalhub.formats.table import Table

_ANSWERS, _USERS, _STATUS = ".responses", ".responses.users", ".responses.status"
_OWN = ("_server_id", "status", "responses", "suggestions", "vectors", "inserted_at", "updated_at")

Response = tuple[str, Any, Any, Any]
"""The question, the user, the value and the status."""


def read(table: Table, stated: JudgmentMapping, found: Findings) -> Decoded | None:
    is_flat = any(name.endswith(_USERS) for name in table.columns)
    top = islice(objects_of(table), 50) if table.has_keys else ()
    if not is_flat and not any(any(_responses(row)) for _line, row in top):
        return None
    questions: dict[str, None] = {}
    rows, left_out = [], 0
    for line, record in objects_of(table):
        by_user: dict[Any, Row] = defaultdict(dict)
        for question, user, value, status in _responses(record):
            questions[question] = None
            if status in ("discarded", "draft"):
                left_out += 1
            else:
                by_user[str(user)] |= {question: value, question + _ANSWERS: value}
        rows += [(line, record, user, answers) for user, answers in by_user.items()]
    found.layout = phrase("Argilla's records")
    if left_out:
        found.notes.append(phrase("Discarded and draft responses left out: %(n)s.", n=left_out))
    shown = [name for name in table.columns if _was_shown(name, questions)]
    users = [question + _USERS for question in questions]
    sheet = sheet_of(
        table.file,
        (
            (line, {name: record[name] for name in shown} | dict.fromkeys(users, user) | answers)
            for line, record, user, answers in rows
        ),
    )
    # These keep the names that the file has, for those who give them.
    sheet.unnamed |= {*users, *(question + _ANSWERS for question in questions)}
    return Decoded(sheet, {"rater": tuple(users[:1])}, list(questions))


def _was_shown(name: str, questions: dict[str, None]) -> bool:
    start = name.split(".")[0]
    is_about_a_question = any(
        name == one or name.startswith((f"{one}.", f"{one}-")) for one in questions
    )
    return start not in _OWN and not is_about_a_question


def _responses(record: Row) -> Iterator[Response]:
    for name, cell in record.items():
        if name.endswith(_USERS):
            question = name.removesuffix(_USERS)
            lists = (structured(record.get(question + end)) for end in (_USERS, _ANSWERS, _STATUS))
            parallel = zip_longest(*(own if isinstance(own, list) else [] for own in lists))
            yield from ((question, user, value, status) for user, value, status in parallel)
        elif name == "responses" and "fields" in record:
            for question, own in as_object(cell).items():
                yield from _of_objects(question, own, {"user_id", "value"})
        elif not name.startswith("responses."):
            yield from _of_objects(name, cell, {"user_id", "value", "status"})


def _of_objects(question: str, cell: Any, keys: set[str]) -> Iterator[Response]:
    for response in as_objects(cell):
        if response.keys() >= keys:
            yield question, response["user_id"], response["value"], response.get("status")
