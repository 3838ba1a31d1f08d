"""Makes the database ready before a command uses it."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotations.database import execute
from evalhub.errors import InputError


def prepare() -> None:
    try:
        with FileLock(settings.EVALHUB_HOME / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
                if connection.vendor == "sqlite":
                    # Until then the file holds what a migration replaced, such as a plain key.
                    execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except OperationalError as error:
        raise InputError(
            f"the database cannot be opened ({error}). Check DATABASE_URL and EVALHUB_HOME."
        ) from error
