"""Writes backups: zip archives with one JSON Lines file per table, for either database."""

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import msgspec
from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.models import Course

FORMAT_VERSION = 1
MANIFEST_FILENAME = "manifest.json"
BATCH_SIZE = 5000

ReportProgress = Callable[[int, int], None]


@dataclass(frozen=True)
class Table:
    model: str
    columns: list[str]
    rows: int


@dataclass(frozen=True)
class FormatHeader:
    format: int


@dataclass(frozen=True)
class Manifest(FormatHeader):
    migrations: list[tuple[str, str]]
    """Each app's leaf migration, from which a newer version rebuilds and upgrades the schema."""
    tables: list[Table]
    secret_key: str
    """Pseudonyms in exports depend on it."""


def create_backup(path: Path, report_progress: ReportProgress) -> Manifest:
    """Write a backup to `path` atomically, with mode 0600. The site may be running."""
    if path.exists():
        raise UserError(f"{path} already exists. Choose a new name for the backup.")
    if not has_site_data():
        # A scheduled backup with the wrong settings would otherwise succeed every night.
        raise UserError("This site is empty. Check HINTWISE_HOME and DATABASE_URL.")
    if not path.parent.is_dir():
        raise UserError(f"There is no directory {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as directory:
        temporary_path = Path(directory, path.name)
        temporary_path.touch(mode=0o600)
        with temporary_path.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _write_archive(archive, report_progress)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    return manifest


def has_site_data() -> bool:
    return User.objects.exists() or Course.objects.exists()


def list_project_models() -> list[type[models.Model]]:
    all_models = apps.get_models(include_auto_created=True)
    return [model for model in all_models if model._meta.app_config.name.startswith("challenge.")]


def _write_archive(archive: zipfile.ZipFile, report_progress: ReportProgress) -> Manifest:
    project_models = list_project_models()
    leaf_migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
    with _open_read_snapshot():
        tables = [
            Table(
                model._meta.label_lower,
                [field.attname for field in model._meta.concrete_fields],
                model._base_manager.count(),
            )
            for model in project_models
        ]
        completed_count, total_count = 0, sum(table.rows for table in tables)
        for model, table in zip(project_models, tables, strict=True):
            rows = model._base_manager.order_by("pk").values_list(*table.columns).iterator()
            with archive.open(f"{table.model}.jsonl", "w", force_zip64=True) as file:
                for batch in batched(rows, BATCH_SIZE):
                    file.write(msgspec.json.Encoder().encode_lines(batch))
                    report_progress(completed_count := completed_count + len(batch), total_count)
    app_labels = {model._meta.app_label for model in project_models}
    migrations = [leaf for leaf in leaf_migrations if leaf[0] in app_labels]
    manifest = Manifest(FORMAT_VERSION, migrations, tables, settings.SECRET_KEY)
    archive.writestr(MANIFEST_FILENAME, msgspec.json.encode(manifest))
    return manifest


@contextmanager
def _open_read_snapshot() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    # `transaction.atomic` would acquire SQLite's write lock and block submissions.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
