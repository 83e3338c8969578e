"""Separate a log's new rows from those that are already stored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import groupby

from challenge.logs.queries.submissions import StoredRow
from challenge.submissions.actions.recording import MarkedSubmission
from challenge.submissions.programs import source

type RowKey = tuple[int, bool, datetime | None, str]
"""The question id, the mark, the time and the code's digest."""


def select_new_rows(
    rows: list[MarkedSubmission], stored_rows: Sequence[StoredRow]
) -> list[MarkedSubmission]:
    """Return the `rows` that are not in `stored_rows`.

    Both lists belong to one student and are sorted oldest first. Untimed `rows` precede timed ones.
    """
    if not stored_rows:
        return rows
    compare_code = any(row.code for row in rows) and any(row.digest for row in stored_rows)
    keys = [
        _build_key(row, source.compute_source_digest(row.code) if compare_code else "")
        for row in rows
    ]
    stored_keys = [_build_key(row, row.digest if compare_code else "") for row in stored_rows]

    untimed_count = sum(row.submitted_at is None for row in rows)
    untimed_pairs = [
        pair for pair in zip(stored_rows, stored_keys, strict=True) if not pair[0].submitted_at
    ]
    keys_per_import = (
        [key for _, key in pairs]
        for _, pairs in groupby(untimed_pairs, lambda pair: pair[0].import_id)
    )
    new_rows = rows[
        _get_stored_prefix_length(keys[:untimed_count], keys_per_import) : untimed_count
    ]

    # Multiset difference: duplicates within one file are all retained.
    unmatched_counts = Counter(stored_keys)
    for row, key in zip(rows[untimed_count:], keys[untimed_count:], strict=True):
        unmatched_counts[key] -= 1
        if unmatched_counts[key] < 0:
            new_rows.append(row)
    return new_rows


def _get_stored_prefix_length(
    history: list[RowKey], keys_per_import: Iterable[list[RowKey]]
) -> int:
    """Return the number of leading rows of an untimed `history` that are already stored.

    Untimed failures have equal keys, so rows match only if one history is a prefix of the other. A
    stored history spans from the start of an earlier file to the last stored row.
    `keys_per_import` holds the row keys that each import added; imports that share no question
    with `history` are ignored.
    """
    question_ids = {key[0] for key in history}
    stored_histories: list[list[RowKey]] = []
    for added_keys in keys_per_import:
        if question_ids.isdisjoint(key[0] for key in added_keys):
            continue
        # Rows that prefix an earlier history would have matched it, so they are a file's suffix.
        is_suffix = any(
            _get_prefix_length(added_keys, earlier_history) for earlier_history in stored_histories
        )
        for earlier_history in stored_histories:
            earlier_history.extend(added_keys)
        if not is_suffix:
            stored_histories.append(added_keys)
    return max(
        (_get_prefix_length(history, stored_history) for stored_history in stored_histories),
        default=0,
    )


def _get_prefix_length(keys: list[RowKey], other_keys: list[RowKey]) -> int:
    """Return the shorter length if `keys` or `other_keys` is a prefix of the other, otherwise 0."""
    length = min(len(keys), len(other_keys))
    return length if keys[:length] == other_keys[:length] else 0


def _build_key(row: MarkedSubmission | StoredRow, digest: str) -> RowKey:
    # Convert to UTC: ambiguous times at the end of DST never compare equal across time zones.
    instant = row.submitted_at and row.submitted_at.astimezone(UTC)
    return row.question_id, row.passed, instant, digest
