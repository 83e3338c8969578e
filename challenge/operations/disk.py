"""Tests whether the site's disks accept writes, without taking a database lock."""

import tempfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction

PROBE_BYTES = 2**20


def probe_local_disks() -> None:
    """Raise `OSError` unless the home directory and the SQLite files can grow by `PROBE_BYTES`."""
    _write_probe_file(settings.HOME, offset=0)
    if connection.vendor == "sqlite":
        database_path = Path(connection.settings_dict["NAME"]).absolute()
        file_size = max(map(_get_file_size, (database_path, Path(f"{database_path}-wal"))))
        _write_probe_file(database_path.parent, offset=file_size)


def probe_postgresql_disk() -> None:
    """Write a temporary file on the PostgreSQL server. A full disk raises a Django error caused by
    `DiskFull`.
    """
    with transaction.atomic(), connection.cursor() as cursor:
        # The rows exceed work_mem, so the server writes them to its data directory.
        cursor.execute("SET LOCAL work_mem = '64kB'")
        cursor.execute("SELECT count(*) FROM generate_series(1, 10000)")


def _write_probe_file(directory: Path, offset: int) -> None:
    """Write `PROBE_BYTES` at `offset`. Unlike statvfs, this detects quotas and size limits."""
    with tempfile.TemporaryFile(dir=directory) as probe_file:
        probe_file.seek(offset)
        probe_file.write(bytes(PROBE_BYTES))


def _get_file_size(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0
