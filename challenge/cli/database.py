"""Creates or upgrades the database before a command uses it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
lazy from filelock import FileLock

from challenge.common.exceptions import UserError
from challenge.operations.versions import has_pending_migrations

MIGRATION_LOCK_ID = 0x48494E54


def migrate_if_needed() -> None:
    try:
        _require_utf8_encoding()
        if _is_new_sqlite_file() or has_pending_migrations():
            _run_migrations()
    except (DatabaseError, MigrationSchemaMissing) as error:
        raise UserError(f"The database cannot be used: {error}") from error


def _require_utf8_encoding() -> None:
    """Raise `UserError` unless PostgreSQL's `server_encoding` is UTF8. A server without a locale
    has another default.
    """
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        if (encoding := connection.connection.info.parameter_status("server_encoding")) != "UTF8":
            raise UserError(
                f"The database's encoding is {encoding}, and Hintwise needs UTF8. "
                "Make one with `createdb --encoding UTF8 --template template0`."
            )


def _is_new_sqlite_file() -> bool:
    """Return whether the SQLite file is missing or empty, without connecting.

    The first connection enables WAL, which fails if another process does so concurrently.
    """
    database_path = Path(connection.settings_dict["NAME"])
    return connection.vendor == "sqlite" and not (
        database_path.exists() and database_path.stat().st_size
    )


def _run_migrations() -> None:
    with FileLock(settings.HOME / "migrate.lock"), _acquire_advisory_lock():
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def _acquire_advisory_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_ID])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK_ID])
