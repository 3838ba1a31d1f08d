"""Plain SQL takes a shorter way on SQLite unless queries are logged. Both ways must agree."""

from datetime import UTC, datetime

import pytest
from django.db import IntegrityError, connections, transaction

from annotations.database import execute, select, stamp


@pytest.fixture(params=[False, True], ids=["unlogged", "logged"], autouse=True)
def table(request, db, monkeypatch):
    monkeypatch.setattr(connections["default"], "force_debug_cursor", request.param)
    execute("CREATE TABLE notes (id integer PRIMARY KEY, text text, at timestamp)")


def test_values_come_back_as_they_went_in():
    text, now = "100% %s ? 好", datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert execute("INSERT INTO notes VALUES (%s, %s, %s), (8, '', NULL)", 7, text, stamp(now)) == 2
    rows = select("SELECT id %% 4, text, at FROM notes WHERE text LIKE '100%%' AND id > %s", 0)
    assert rows == [(3, text, now.replace(tzinfo=None))]


def test_errors_are_djangos_and_end_the_transaction():
    with pytest.raises(IntegrityError), transaction.atomic():
        execute("INSERT INTO notes (id) VALUES (1), (1)")
    with transaction.atomic():
        transaction.set_rollback(True)
        with pytest.raises(transaction.TransactionManagementError):
            select("SELECT 1")
