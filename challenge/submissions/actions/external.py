"""Store batches of submissions from an external site, atomically and idempotently by key."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction

from challenge.common.exceptions import UserError
from challenge.courses.actions.external_students import get_or_create_students
from challenge.courses.models import Course, Enrolment
from challenge.courses.queries.catalogue import QuestionSummary, get_question_by_slug
from challenge.submissions.actions import marks, submit_program
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Origin
from challenge.submissions.programs import source

MAX_CLOCK_SKEW = timedelta(minutes=10)
MIN_TIMESTAMP = datetime(1971, 1, 1, tzinfo=UTC)
MAX_JUDGED_PER_BATCH = 100
"""Prevents a backfill from delaying the live queue for long."""


class KeyConflictError(UserError):
    pass


class ExternalSubmission(NamedTuple):
    key: str
    student: str
    question: str
    passed: bool | None = None
    """None for a program that is to be judged here."""
    score: float | None = None
    code: str = ""
    time: datetime | None = None


class Receipt(NamedTuple):
    submission_id: int
    key: str
    is_new: bool


@transaction.atomic
def receive_submissions(
    course: Course, rows: Sequence[ExternalSubmission], now: datetime
) -> list[Receipt]:
    """Store `rows` and return their receipts. A `UserError` has the invalid row's `row_index`."""
    if sum(row.passed is None for row in rows) > MAX_JUDGED_PER_BATCH:
        raise UserError(f"At most {MAX_JUDGED_PER_BATCH} submissions in a list can be judged here.")
    students = get_or_create_students(course, [row.student for row in rows])
    marks.lock_students({student.pk for student in students})
    validated_rows: list[tuple[ExternalSubmission, Enrolment, QuestionSummary]] = []
    for row_index, (row, student) in enumerate(zip(rows, students, strict=True)):
        with _attach_row_index(row_index):
            validated_rows.append(
                (_normalize_row(row, now), student, get_question_by_slug(course, row.question))
            )

    keyed_submissions = course.submissions.exclude(key="").filter(key__in={row.key for row in rows})
    seen_keys = set(keyed_submissions.values_list("key", flat=True))
    marked_submissions: list[MarkedSubmission] = []
    is_new_flags = []
    for row_index, (row, student, question) in enumerate(validated_rows):
        is_new_flags.append(row.key not in seen_keys)
        seen_keys.add(row.key)
        if is_new_flags[-1] and row.passed is not None:
            optional_fields = (row.time or now, row.score, row.code, row.key)
            marked_submissions.append(
                MarkedSubmission(student.pk, question.id, row.passed, *optional_fields)
            )
        elif is_new_flags[-1]:
            with _attach_row_index(row_index):
                submit_program(student, question, row.code, key=row.key, arrived_at=row.time or now)
    record_marked_submissions(course, marked_submissions)

    # Comparing after the insert also detects keys duplicated in `rows` or by a concurrent request.
    columns = ("id", "key", "enrolment_id", "question_id", "origin", "passed", "score", "code")
    submissions_by_key = {
        submission.key: submission
        for submission in keyed_submissions.values_list(*columns, "submitted_at", named=True)
    }
    for row_index, (row, student, question) in enumerate(validated_rows):
        if field := _find_conflicting_field(row, student, question, submissions_by_key[row.key]):
            message = f'That key was already used for a submission with a different "{field}".'
            raise KeyConflictError(message, "key", row_index=row_index)
    return [
        Receipt(submissions_by_key[row.key].id, row.key, is_new)
        for row, is_new in zip(rows, is_new_flags, strict=True)
    ]


def validate_timestamp(time: datetime | None, now: datetime, row_index: int | None = None) -> None:
    if time and time > now + MAX_CLOCK_SKEW:
        raise UserError(
            f"That time is in the future: it is now {now:%Y-%m-%d %H:%M} UTC.",
            "time",
            row_index=row_index,
        )
    if time and time < MIN_TIMESTAMP:
        raise UserError(f"That time is before {MIN_TIMESTAMP.year}.", "time", row_index=row_index)


def _normalize_row(row: ExternalSubmission, now: datetime) -> ExternalSubmission:
    validate_timestamp(row.time, now)
    if row.passed is None and (row.score is not None or not row.code):
        message = 'Say whether it passed, or send "code" and no "score" to have it judged here.'
        raise UserError(message, "passed")
    score = float(row.passed) if row.score is None and row.passed is not None else row.score
    return row._replace(code=source.normalize_source(row.code), score=score)


def _find_conflicting_field(
    row: ExternalSubmission, student: Enrolment, question: QuestionSummary, stored_row: Any
) -> str | None:
    is_marked = stored_row.origin == Origin.MARKED
    matches_by_field = {
        "student": student.pk == stored_row.enrolment_id,
        "question": question.id == stored_row.question_id,
        "passed": row.passed == (stored_row.passed if is_marked else None),
        "score": row.score == (stored_row.score if is_marked else None),
        "code": row.code == stored_row.code,
        "time": row.time in (None, stored_row.submitted_at),
    }
    return next((field for field, is_match in matches_by_field.items() if not is_match), None)


@contextmanager
def _attach_row_index(row_index: int) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        error_type = KeyConflictError if error.field == "key" else UserError
        raise error_type(str(error), error.field, row_index=row_index) from None
    except IntegrityError:
        raise KeyConflictError(
            "Another request has just used that key.", "key", row_index=row_index
        ) from None
