"""On SQLite, answers that wait at the same time share a commit."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Group, User
from django.db import IntegrityError, connection

from annotations import database
from tests.support.servers import eventually

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL shares commits itself"),
]


def write_at_once(changes):
    """What each writer is told: None, or an error."""

    def write(change):
        try:
            database.write_together(change)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(changes)) as threads, database.writing():
        writers = [threads.submit(write, change) for change in changes]
        eventually(lambda: len(database._waiting) == len(changes))
    return [writer.exception() for writer in writers]


def add(name):
    return lambda: Group.objects.create(name=name)


def stored():
    return sorted(Group.objects.values_list("name", flat=True))


def test_waiting_changes_are_made_once_and_on_one_connection():
    threads = []

    def change():
        threads.append(threading.get_ident())
        Group.objects.create(name=len(threads))

    assert write_at_once([change] * 3) == [None] * 3
    assert stored() == ["1", "2", "3"]
    assert len(set(threads)) == 1


def refused_halfway():
    Group.objects.create(name="half")
    raise ValueError


def refused_at_the_commit():
    User.groups.through.objects.create(user_id=404, group=Group.objects.create(name="half"))


@pytest.mark.parametrize(
    ("failing", "error"), [(refused_halfway, ValueError), (refused_at_the_commit, IntegrityError)]
)
def test_a_failure_reaches_its_own_writer_alone(failing, error):
    first, second, third = write_at_once([add("a"), failing, add("b")])

    assert (first, third) == (None, None)
    assert isinstance(second, error)
    assert stored() == ["a", "b"]
