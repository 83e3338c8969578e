"""Compares this version's migrations with those applied to the database."""

from pathlib import Path

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

import challenge
from challenge.common.exceptions import UserError

DJANGO_APPS = ("auth", "contenttypes", "sessions")
NEWER_DATABASE_MESSAGE = (
    "A later version of Hintwise has upgraded this database, and this version could damage it. "
    "Install the later version again, or restore an earlier backup into an empty site."
)


def has_pending_migrations() -> bool:
    """Return whether a migration is unapplied. Raise `UserError` if an applied one is unknown."""
    # Comparing file names is faster than building Django's migration plan.
    migration_paths = Path(challenge.__file__).parent.glob("*/migrations/[0-9]*.py")
    available_migrations = {
        (migration_path.parents[1].name, migration_path.stem) for migration_path in migration_paths
    }
    recorded_migrations = MigrationRecorder(connection).applied_migrations()
    applied_migrations = {
        (app_label, migration_name)
        for app_label, migration_name in recorded_migrations
        if app_label not in DJANGO_APPS
    }
    if applied_migrations - available_migrations:
        raise UserError(NEWER_DATABASE_MESSAGE)
    return applied_migrations != available_migrations
