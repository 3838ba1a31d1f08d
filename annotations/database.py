"""Transactions and plain SQL that SQLite and PostgreSQL both accept."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from contextvars import Context, copy_context
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import Model, QuerySet

T = TypeVar("T")
Row = TypeVar("Row", bound=Model)
_MOST_PARAMETERS = 30_000
PAUSE_AFTER_BULK_WRITE = 0.5
"""As a multiple of the time that the write took."""
# SQLite has one writer. Threads that queue here start at once; its own busy handler sleeps.
_sqlite_writer = threading.RLock()


@dataclass
class _Change:
    make: Callable[[], object]
    context: Context
    """Its own request's language."""
    tried: bool = False
    stored: bool = False


_waiting: deque[_Change] = deque()


def _must_queue() -> bool:
    # Inside a transaction SQLite's lock is held already, and a thread may be waiting for it.
    return connection.vendor == "sqlite" and not connection.in_atomic_block


@contextmanager
def writing() -> Iterator[None]:
    """A transaction."""
    with _sqlite_writer if _must_queue() else nullcontext(), transaction.atomic():
        yield


def write_together(make: Callable[[], object]) -> None:
    """Make a change in a transaction, and return once it is on disk.

    On SQLite, changes that wait at the same time share one commit. If any of them fails, all are
    rolled back and each is made again alone, so `make` must start by reading what it depends on.
    """
    if not _must_queue():
        with writing():
            make()
        return
    change = _Change(make, copy_context())
    _waiting.append(change)
    with _sqlite_writer:
        if not change.tried:
            _commit_waiting()
        if not change.stored:
            with writing():
                make()


def _commit_waiting() -> None:
    changes = [_waiting.popleft() for _ in range(len(_waiting))]
    for change in changes:
        change.tried = True
    if len(changes) == 1:
        return
    with suppress(Exception):  # It comes again in the thread that it belongs to.
        with transaction.atomic():
            for change in changes:
                change.context.run(change.make)
        for change in changes:
            change.stored = True


@contextmanager
def writing_in_bulk(pause: float = PAUSE_AFTER_BULK_WRITE) -> Iterator[None]:
    """One short transaction of many. Annotators then have `pause` times as long to write."""
    with writing():
        started = time.monotonic()
        yield
    if _must_queue():
        time.sleep((time.monotonic() - started) * pause)


def release_connection() -> None:
    """Before a long wait, so that many who wait do not use up PostgreSQL's pool."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


def batches(values: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(values)
    while batch := list(islice(iterator, size)):
        yield batch


def pages(rows: QuerySet[Row], size: int = 500) -> Iterator[list[Row]]:
    """Read by ascending id in short queries, so that no cursor stays open between pages."""
    last = 0
    while page := list(rows.filter(pk__gt=last).order_by("pk")[:size]):
        last = page[-1].pk
        yield page


@contextmanager
def _cursor_after(sql: str, parameters: Sequence[Any]) -> Iterator[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    is_watched = database.queries_logged or database.execute_wrappers
    if database.vendor == "sqlite" and database.connection and not is_watched:
        # On a short statement, Django's cursor takes longer than SQLite itself.
        database.validate_no_broken_transaction()
        with database.wrap_database_errors:
            yield database.connection.execute(sql % (("?",) * len(parameters)), parameters)
    else:
        with database.cursor() as cursor:
            cursor.execute(sql, parameters)
            yield cursor


def select(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with _cursor_after(sql, parameters) as cursor:
        return cursor.fetchall()


def execute(sql: str, *parameters: Any) -> int:
    """Run a statement, and return the number of rows that it changed."""
    with _cursor_after(sql, parameters) as cursor:
        return cursor.rowcount


def for_update() -> str:
    """What makes a SELECT lock its rows. A transaction on SQLite has locked everything."""
    return " FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""


def marks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def numbers(values: Iterable[int]) -> str:
    """Whole numbers as part of a statement, which is quicker than as many parameters."""
    return ", ".join([f"{value:d}" for value in values])


def stamp(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)


def insert(table: str, rows: Sequence[dict[str, Any]]) -> list[int]:
    """Insert rows with the same keys, several times as fast as the ORM, and return their ids."""
    if not rows:
        return []
    columns = list(rows[0])
    names = ", ".join(map(connection.ops.quote_name, columns))
    ids: list[int] = []
    for batch in batches(rows, _MOST_PARAMETERS // len(columns)):
        values = ", ".join([f"({marks(columns)})"] * len(batch))
        parameters = chain.from_iterable(row.values() for row in batch)
        returned = select(
            f"INSERT INTO {table} ({names}) VALUES {values} RETURNING id", *parameters
        )
        ids += sorted(row[0] for row in returned)
    return ids
