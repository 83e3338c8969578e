"""Restores a backup into an empty site, and migrates it to the current schema."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from challenge.common.exceptions import UserError
from challenge.operations.backups import (
    BATCH_SIZE,
    FORMAT_VERSION,
    MANIFEST_FILENAME,
    FormatHeader,
    Manifest,
    ReportProgress,
    has_site_data,
    list_project_models,
)
from challenge.operations.rows import store_rows

NEWER_BACKUP_MESSAGE = "This backup was made by a later version of Hintwise. Upgrade first."
# zipfile raises a different exception type for each corrupt header.
CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
)


def restore_backup(path: Path, report_progress: ReportProgress) -> Manifest:
    """Restore the backup at `path` in one transaction. Reject a site that already has data."""
    if has_site_data():
        raise UserError(
            "This site already holds data. Restore into a new HINTWISE_HOME or an empty database."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive)
            with _use_backup_schema(manifest) as get_model, transaction.atomic():
                _load_tables(archive, manifest, get_model, report_progress)
    except CORRUPTION_ERRORS as error:
        raise UserError(f"{path} is damaged, or is not a Hintwise backup: {error}") from None
    except (DataError, IntegrityError) as error:
        raise UserError(f"The database rejected a row, so nothing was restored: {error}") from None
    (settings.HOME / "secret_key").touch(mode=0o600)
    (settings.HOME / "secret_key").write_text(manifest.secret_key)
    return manifest


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    raw_manifest = archive.read(MANIFEST_FILENAME)
    # Decode the format version first, because a newer manifest may have a different schema.
    if msgspec.json.decode(raw_manifest, type=FormatHeader).format > FORMAT_VERSION:
        raise UserError(NEWER_BACKUP_MESSAGE)
    return msgspec.json.decode(raw_manifest, type=Manifest)


@contextmanager
def _use_backup_schema(manifest: Manifest) -> Iterator[Callable[[str], type[models.Model]]]:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if any(migration not in graph.nodes for migration in manifest.migrations):
        raise UserError(NEWER_BACKUP_MESSAGE)
    backup_migrations = dict(manifest.migrations)
    app_labels = {model._meta.app_label for model in list_project_models()}
    migration_targets: Any = [
        (app_label, backup_migrations.get(app_label)) for app_label in sorted(app_labels)
    ]
    executor.migrate(migration_targets)
    try:
        yield executor.loader.project_state(manifest.migrations).apps.get_model
    finally:
        MigrationExecutor(connection).migrate(graph.leaf_nodes())


def _load_tables(
    archive: zipfile.ZipFile,
    manifest: Manifest,
    get_model: Callable[[str], type[models.Model]],
    report_progress: ReportProgress,
) -> None:
    completed_count, total_count = 0, sum(table.rows for table in manifest.tables)
    for table in manifest.tables:
        model, stored_count = get_model(table.model), 0
        fields_by_name = {field.attname: field for field in model._meta.concrete_fields}
        fields = [fields_by_name[name] for name in table.columns]
        with archive.open(f"{table.model}.jsonl") as file:
            for rows in batched(map(msgspec.json.decode, file), BATCH_SIZE):
                stored_count += store_rows(model, fields, rows)
                report_progress(completed_count := completed_count + len(rows), total_count)
        if stored_count != table.rows:
            raise UserError(
                f"The backup has {stored_count} of the {table.rows} rows of {table.model}."
            )
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
                cursor.execute(statement)
            if connection.vendor == "postgresql":
                # Without statistics, the query planner assumes that the table is small.
                cursor.execute(f"ANALYZE {connection.ops.quote_name(model._meta.db_table)}")
