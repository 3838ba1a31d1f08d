"""The backup archive: a zip of every table as JSON Lines, the stored files and the secret key.

It names the migrations that its tables were made by. A restore builds that schema, fills it, and
migrates on from there, so an archive opens in any later release and on either database.
"""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from annotations.crowd.accounts import reseal_keys
from annotations.database import batches, execute, marks
from evalhub.core.progress import Progress
from evalhub.core.version import __version__
from evalhub.errors import InputError

FORMAT = 1
Migration = tuple[str, str]


def write_archive(path: Path, progress: Progress) -> None:
    migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
    manifest = {"format": FORMAT, "version": __version__, "migrations": migrations}
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.touch(mode=0o600)
    try:
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            archive.writestr("manifest.json", json.dumps(manifest))
            archive.writestr("secret-key", settings.SECRET_KEY)
            with _snapshot():
                for model in _models(migrations):
                    _write_table(archive, model, progress)
            # After the tables, so that every file that they name is there.
            root = Path(settings.MEDIA_ROOT)
            for file in sorted(filter(Path.is_file, root.rglob("*"))):
                archive.write(file, Path("files", file.relative_to(root)))
        with unfinished.open("rb+") as written:
            os.fsync(written.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def restore_archive(path: Path, progress: Progress) -> None:
    """Replace everything. If anything fails, the database stays as it was."""
    try:
        with zipfile.ZipFile(path) as archive:
            migrations = _migrations_of(json.loads(archive.read("manifest.json")), path)
            key = archive.read("secret-key")
            for name in archive.namelist():
                if name.startswith("files/"):
                    archive.extract(name, settings.EVALHUB_HOME)
            with connection.constraint_checks_disabled(), transaction.atomic():
                _drop_tables()
                MigrationExecutor(connection).migrate(migrations)
                _read_tables(archive, _models(migrations), progress)
                executor = MigrationExecutor(connection)
                executor.migrate(executor.loader.graph.leaf_nodes())
                # A migration seals with this process's secret key, and the next may have another.
                coming = os.environ.get("EVALHUB_SECRET_KEY") or key.decode()
                reseal_keys([key.decode(), settings.SECRET_KEY], coming)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        message = (
            f"this is no backup, or it is damaged ({error}). Use one made by `evalhub backup`."
        )
        raise InputError(message, file=path) from error
    key_file = settings.EVALHUB_HOME / "secret-key"
    key_file.touch(mode=0o600)
    key_file.write_bytes(key)


def _migrations_of(manifest: dict[str, Any], path: Path) -> list[Migration]:
    migrations = [(app, name) for app, name in manifest["migrations"]]
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest["format"] != FORMAT or any(migration not in known for migration in migrations):
        message = f"EvalHub {manifest['version']} made this backup. Upgrade to restore it."
        raise InputError(message, file=path)
    return migrations


def _models(migrations: list[Migration]) -> list[type[Model]]:
    state = MigrationExecutor(connection).loader.project_state(migrations)
    return list(state.apps.get_models(include_auto_created=True))


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment of the database, without holding up anyone who writes."""
    postgresql = connection.vendor == "postgresql"
    execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgresql else "BEGIN DEFERRED")
    try:
        yield
    finally:
        execute("ROLLBACK")


def _member(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"


def _write_table(archive: zipfile.ZipFile, model: type[Model], progress: Progress) -> None:
    names = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk").values_list(*names).iterator()
    with archive.open(_member(model), "w", force_zip64=True) as member:
        member.write(f"{json.dumps(names)}\n".encode())
        written = 0
        for batch in batches(rows, 2000):
            member.write("".join(f"{json.dumps(row, default=str)}\n" for row in batch).encode())
            written += len(batch)
            progress(f"Saving rows of {model._meta.db_table}", written, 0)


def _drop_tables() -> None:
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    ours = {*connection.introspection.django_table_names(only_existing=True), "django_migrations"}
    for table in ours:
        execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _read_tables(archive: zipfile.ZipFile, models: list[type[Model]], progress: Progress) -> None:
    quote = connection.ops.quote_name
    if connection.vendor == "postgresql":
        execute("SET CONSTRAINTS ALL DEFERRED")  # Migrations leave some immediate.
    for model in models:
        by_name = {field.attname: field for field in model._meta.concrete_fields}
        with io.TextIOWrapper(archive.open(_member(model))) as lines, connection.cursor() as cursor:
            fields = [by_name[name] for name in json.loads(next(lines))]
            columns = ", ".join(quote(str(field.column)) for field in fields)
            sql = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks(fields)})"
            restored = 0
            for batch in batches(map(json.loads, lines), 2000):
                cursor.executemany(sql, [_prepared(fields, row) for row in batch])
                restored += len(batch)
                progress(f"Restoring rows of {model._meta.db_table}", restored, 0)
    connection.check_constraints()
    for statement in connection.ops.sequence_reset_sql(no_style(), models):
        execute(statement)


def _prepared(fields: list[Any], row: list[Any]) -> list[Any]:
    return [
        field.get_db_prep_save(field.to_python(value), connection)
        for field, value in zip(fields, row, strict=True)
    ]
