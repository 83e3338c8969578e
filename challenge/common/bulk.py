"""Bulk inserts that build no model instances, in batches that let other writers proceed."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import batched, chain, groupby
from typing import Any

from django.db import connection, models, transaction

MAX_STATEMENT_PARAMETERS = 999
# The cache is in KiB when negative. `temp_store` holds the statement journal.
BULK_WRITE_PRAGMAS = {"cache_size": -64_000, "temp_store": "MEMORY"}

_next_batch_at = ContextVar("next_batch_at", default=0.0)


def insert_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    on_conflict: str = "DO NOTHING",
) -> int:
    """Insert `rows` into `columns` of the `model` table, and return the number of rows written.

    Pass datetimes through `adapt_datetimefield_value`. Each statement holds many rows, so an
    updating `on_conflict` requires distinct keys in `rows`.
    """
    quote_name = connection.ops.quote_name
    target_clause = f"{quote_name(model._meta.db_table)} ({', '.join(map(quote_name, columns))})"
    row_placeholder = f"({', '.join(['%s'] * len(columns))})"
    row_count = 0
    with connection.cursor() as cursor:
        for batch_size, batches in groupby(
            batched(rows, MAX_STATEMENT_PARAMETERS // len(columns)), len
        ):
            placeholders = ", ".join([row_placeholder] * batch_size)
            cursor.executemany(
                f"INSERT INTO {target_clause} VALUES {placeholders} ON CONFLICT {on_conflict}",
                [list(chain.from_iterable(batch)) for batch in batches],
            )
            row_count += cursor.rowcount
    return row_count


@contextmanager
def enable_bulk_write_pragmas() -> Iterator[None]:
    """Apply `BULK_WRITE_PRAGMAS` for the block. SQLite allows that only outside a transaction."""
    if not _is_sqlite_autocommit():
        yield
        return
    with connection.cursor() as cursor:
        original_pragmas = {
            name: cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in BULK_WRITE_PRAGMAS
        }
    _set_pragmas(BULK_WRITE_PRAGMAS)
    try:
        yield
    finally:
        _set_pragmas(original_pragmas)


def _set_pragmas(values_by_pragma: Mapping[str, object]) -> None:
    for name, value in values_by_pragma.items():
        connection.connection.execute(f"PRAGMA {name}={value}")


@contextmanager
def open_batch_transaction() -> Iterator[None]:
    """Open one of a series of transactions, after a pause in which other writers can take the lock.

    SQLite does not queue waiting writers. They poll every 25 ms at first and later every 100 ms,
    so a longer transaction needs a longer pause. Time spent between batches counts towards it.
    """
    must_pause = _is_sqlite_autocommit()
    if must_pause:
        time.sleep(max(_next_batch_at.get() - time.monotonic(), 0))
    with transaction.atomic():
        start_time = time.monotonic()
        yield
    if must_pause:
        end_time = time.monotonic()
        _next_batch_at.set(end_time + min(max((end_time - start_time) / 3, 0.03), 0.11))


def _is_sqlite_autocommit() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block
