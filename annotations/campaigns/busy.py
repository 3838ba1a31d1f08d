"""Locks for work that takes many transactions. They end with the process that holds them."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connection, connections
from filelock import FileLock, Timeout

from annotations.campaigns.models import Campaign

_POLL_SECONDS = 0.05


@contextmanager
def claimed(name: str, *, patience: float = 0) -> Iterator[bool]:
    """Hold the lock of this name. Gives False if someone else still has it after `patience`."""
    digest = hashlib.blake2b(name.encode(), digest_size=7).hexdigest()
    attempt = _in_postgresql if connection.vendor == "postgresql" else _beside_sqlite
    deadline = time.monotonic() + patience
    while True:
        with ExitStack() as held:
            is_mine = attempt(digest, held)
            if is_mine or time.monotonic() >= deadline:
                yield is_mine
                return
        time.sleep(_POLL_SECONDS)


def is_claimed(name: str) -> bool:
    # Someone else who only looks holds the lock for a moment too.
    with claimed(name, patience=0.1) as is_mine:
        return not is_mine


def import_lock(campaign: Campaign) -> str:
    """The language pairs of one file are imported together."""
    return f"import {campaign.group or campaign.join_code}"


def change_lock(campaign: Campaign) -> str:
    return f"change {campaign.pk}"


def _in_postgresql(digest: str, held: ExitStack) -> bool:
    # On a connection of its own, whose transaction outlasts those of the work.
    own = held.enter_context(closing(connections.create_connection(DEFAULT_DB_ALIAS)))
    held.enter_context(own.wrap_database_errors)
    own.ensure_connection()
    held.enter_context(own.connection.transaction())
    locking = own.connection.execute("SELECT pg_try_advisory_xact_lock(%s)", [int(digest, 16)])
    return locking.fetchone()[0]


def _beside_sqlite(digest: str, held: ExitStack) -> bool:
    folder = Path(connection.settings_dict["NAME"]).parent / "locks"
    try:
        held.enter_context(FileLock(folder / digest, blocking=False))
    except Timeout:
        return False
    return True
