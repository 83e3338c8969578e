"""Recompute `Progress` rows from submissions, so that every update is idempotent."""

from collections.abc import Collection, Iterable
from itertools import batched

from django.db import connection, transaction

from challenge.common.bulk import insert_rows
from challenge.common.exceptions import UserError
from challenge.common.sql import fetch_rows
from challenge.courses.models import Course, Enrolment
from challenge.submissions.models import Progress, Submission
from challenge.submissions.queries.progress import (
    PROGRESS_COLUMNS,
    aggregate_progress,
    compute_progress_rows,
)
from mining.marks import FULL_MARK

STUDENT_BATCH_SIZE = 500
PROGRESS_TABLE = Progress._meta.db_table
UPSERT_CLAUSE = f"""(enrolment_id, question_id) DO UPDATE SET
    submissions = excluded.submissions, failures = excluded.failures, passed = excluded.passed,
    last_at = excluded.last_at,
    mark = CASE WHEN {PROGRESS_TABLE}.overridden THEN {PROGRESS_TABLE}.mark ELSE excluded.mark END
"""
# `submitted_at` stays text, because it is only copied and parsing it dominated the run time.
QUESTION_SUBMISSIONS_SQL = """
    SELECT enrolment_id, question_id, passed, score, late, CAST(submitted_at AS TEXT) AS last_at
    FROM submissions_submission
    WHERE enrolment_id = %s AND question_id = %s AND passed IS NOT NULL
    ORDER BY submitted_at NULLS FIRST, id
"""


def lock_students(enrolment_ids: Collection[int]) -> None:
    """Lock the enrolment rows until commit. No-op on SQLite, which has a single writer."""
    if connection.features.has_select_for_update:
        enrolments = Enrolment.objects.filter(pk__in=enrolment_ids).select_for_update(no_key=True)
        list(enrolments.order_by("pk").values_list("pk"))


def recompute_progress(
    course: Course, enrolment_ids: Iterable[int], question_id: int | None = None
) -> None:
    for batch in batched(sorted(set(enrolment_ids)), STUDENT_BATCH_SIZE):
        submissions = Submission.objects.filter(enrolment_id__in=batch)
        if question_id is not None:
            submissions = submissions.filter(question_id=question_id)
        with transaction.atomic(savepoint=False):
            lock_students(batch)
            insert_rows(
                Progress,
                PROGRESS_COLUMNS,
                compute_progress_rows(course, submissions),
                UPSERT_CLAUSE,
            )


def recompute_question_progress(course: Course, enrolment_id: int, question_id: int) -> None:
    """Recompute one `Progress` row. The caller must hold the `lock_students` lock."""
    rows = fetch_rows(QUESTION_SUBMISSIONS_SQL, enrolment_id, question_id)
    insert_rows(Progress, PROGRESS_COLUMNS, list(aggregate_progress(course, rows)), UPSERT_CLAUSE)


@transaction.atomic
def override_mark(
    teacher: Enrolment, student: Enrolment, question_id: int, mark: float | None, reason: str
) -> None:
    """Override the student's mark. A `mark` of None restores the computed mark."""
    if not reason.strip():
        raise UserError("Give a reason for changing the mark.", "reason")
    if mark is not None and not 0 <= mark <= FULL_MARK:
        raise UserError(f"A mark is from 0 to {FULL_MARK}.", "mark")
    lock_students([student.pk])
    student.overrides.create(question_id=question_id, mark=mark, reason=reason, teacher=teacher)
    progress_fields = {"mark": mark, "overridden": mark is not None}
    student.progress.update_or_create(question_id=question_id, defaults=progress_fields)
    recompute_question_progress(student.course, student.pk, question_id)
