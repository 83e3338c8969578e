"""Count authentication attempts in the database, which is shared and survives a Redis restart."""

from collections.abc import Collection
from datetime import timedelta

from django.db import connection
from django.db.models import F
from django.utils import timezone

from challenge.accounts.models import AttemptCounter
from challenge.common.sql import fetch_rows

INCREMENT_SQL = """
    INSERT INTO accounts_attemptcounter (key, attempt_count, expires_at) VALUES (%s, 1, %s)
    ON CONFLICT (key) DO UPDATE SET attempt_count = accounts_attemptcounter.attempt_count + 1
    RETURNING attempt_count
"""


def record_attempt(key: str, window_seconds: int) -> int:
    """Return the count for `key`, including this attempt."""
    expires_at = timezone.now() + timedelta(seconds=window_seconds)
    [(attempt_count,)] = fetch_rows(
        INCREMENT_SQL, key, connection.ops.adapt_datetimefield_value(expires_at)
    )
    return int(attempt_count)


def refund_attempt(keys: Collection[str]) -> None:
    # Update one row per statement, so that no row lock is held while waiting for another.
    for key in keys:
        AttemptCounter.objects.filter(key=key).update(attempt_count=F("attempt_count") - 1)


def delete_expired_counters() -> None:
    AttemptCounter.objects.filter(expires_at__lt=timezone.now()).delete()
