"""Minimizes the time for which web and worker processes hold SQLite's write lock."""

import gc
import os
import sys
from contextlib import nullcontext, suppress

from django.db import IntegrityError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.models import Model


def configure_server_process() -> None:
    """Stop commits from waiting for fsync. Call `sync_to_disk` before acknowledging one.

    Workers need not sync: a job whose commit is lost in a power failure is requeued.
    """
    connection_created.connect(_disable_commit_sync)
    # A thread inside a transaction waits this long for the GIL after every query.
    sys.setswitchinterval(0.001)
    # Requests and uploads make many short-lived objects, so collect garbage less often.
    gc.set_threshold(20_000)


def sync_to_disk() -> None:
    """Call fsync on SQLite's WAL file to make commits durable without holding the write lock."""
    if connection.vendor != "sqlite":
        return
    # Without a WAL file, all commits are checkpointed. SQLite holds no lock on this file.
    with suppress(FileNotFoundError):
        wal_descriptor = os.open(f"{connection.settings_dict['NAME']}-wal", os.O_RDONLY)
        try:
            os.fsync(wal_descriptor)
        finally:
            os.close(wal_descriptor)


def insert_if_valid(instance: Model) -> bool:
    """Insert `instance` and return True, or return False on IntegrityError.

    Start no new transaction, which would acquire the write lock early.
    """
    try:
        with transaction.atomic() if connection.in_atomic_block else nullcontext():
            instance.save(force_insert=True)
    except IntegrityError:
        return False
    return True


def _disable_commit_sync(connection: BaseDatabaseWrapper, **kwargs: object) -> None:
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA synchronous=NORMAL")
