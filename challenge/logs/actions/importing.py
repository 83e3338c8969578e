"""Import a log into a course atomically.

The whole log is validated before any write. A small log is stored in one transaction. A large log
is stored in batches, so that submissions are not blocked, and is rolled back on failure.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import batched

from django.db import IntegrityError, transaction

from challenge.accounts.actions import get_or_create_school_ids
from challenge.accounts.models import School
from challenge.common.bulk import enable_bulk_write_pragmas, open_batch_transaction
from challenge.common.exceptions import UserError
from challenge.courses.actions import ENROLMENT_BATCH_SIZE, ensure_students
from challenge.courses.course_format.values import is_slug
from challenge.courses.models import Course, Enrolment, Role
from challenge.jobs.leases import Lease
from challenge.jobs.models import JobStatus
from challenge.logs.actions import registration
from challenge.logs.actions.rollback import (
    IMPORT_JOB,
    roll_back_abandoned_imports,
    roll_back_import,
)
from challenge.logs.deduplication import select_new_rows
from challenge.logs.log import Log
from challenge.logs.models import LogImport
from challenge.logs.queries.submissions import get_stored_rows
from challenge.submissions.actions.recording import MarkedSubmission, SubmissionBatch
from challenge.submissions.programs import source

MAX_SINGLE_TRANSACTION_ROWS = 20_000
BATCH_SIZE = 8_000

Histories = dict[str, list[int]]


@dataclass(frozen=True)
class ImportSummary:
    imported: int
    skipped: int
    skipped_because: dict[str, int]
    without_code: int
    """The number of submissions stored without their code, which was too long or not text."""
    new_course: bool
    new_questions: int
    new_students: int


@dataclass(frozen=True)
class _ImportContext:
    lease: Lease[LogImport]
    question_ids: dict[str, int]
    school_ids_by_student: dict[str, int]


@enable_bulk_write_pragmas()
def import_log(
    log: Log,
    slug: str,
    timezone_name: str = "UTC",
    report_progress: Callable[[int, int], None] = lambda *_: None,
) -> ImportSummary:
    """Import `log` into the course `slug`. A new course is created with `timezone_name`."""
    if not is_slug(slug):
        raise UserError("A course's slug has up to 100 letters, digits, - and _.", "course")
    histories, skip_counts = _select_importable_rows(log, slug)
    if not histories:
        skip_reasons_text = "".join(
            f" Skipped {skip_count:,}: {reason}." for reason, skip_count in skip_counts.items()
        )
        raise UserError(f"The log has no marked submissions.{skip_reasons_text}")
    row_count = sum(map(len, histories.values()))
    question_names = log.sort_questions_by_first_attempt(histories.values())
    while _is_import_running(slug):
        time.sleep(0.5)

    counts: Counter[str] = Counter()
    with transaction.atomic() if row_count <= MAX_SINGLE_TRANSACTION_ROWS else nullcontext():
        context = _start_import(log, histories, question_names, slug, timezone_name)
        lease, log_import = context.lease, context.lease.job
        try:
            with lease:
                enrolment_ids = _enrol_students(histories, context)
                for batch in _split_into_batches(histories):
                    new_rows = _build_new_rows(log, batch, enrolment_ids, context, counts)
                    submission_batch = SubmissionBatch(log_import.course, new_rows, log_import.pk)
                    with open_batch_transaction():
                        _update_import(lease)
                        counts["added"] += submission_batch.save()
                    report_progress(counts["offered"], row_count)
                with open_batch_transaction():
                    registration.set_missing_schools(
                        log_import.course, context.school_ids_by_student
                    )
                    _update_import(lease, status=JobStatus.FINISHED)
        except BaseException:
            if row_count > MAX_SINGLE_TRANSACTION_ROWS:
                # If the database is unavailable, stale job recovery rolls back later.
                with suppress(Exception):
                    roll_back_import(log_import.pk)
            raise
    skip_counts += Counter({"already imported": row_count - counts["added"]})
    return ImportSummary(
        imported=counts["added"],
        skipped=skip_counts.total(),
        skipped_because=dict(skip_counts.most_common()),
        without_code=counts["without code"],
        new_course=log_import.created["course"],
        new_questions=len(log_import.created["questions"]),
        new_students=log_import.created_enrolments.count(),
    )


def _select_importable_rows(log: Log, slug: str) -> tuple[Histories, Counter[str]]:
    """Return the importable row indexes of `log` by student, and skip counts by reason.

    Students are in enrolment order, so that each batch appends to the per-student database indexes.
    """
    teachers = Enrolment.objects.filter(course__slug=slug, role=Role.TEACHER)
    teacher_ids = set(teachers.values_list("external_id", flat=True))
    histories, skip_counts = {}, log.skipped.copy()
    for external_id, row_indexes in sorted(log.build_histories().items()):
        if not external_id or external_id in teacher_ids:
            skip_counts["by a teacher of the course" if external_id else "no student"] += len(
                row_indexes
            )
            continue
        question_row_indexes = [row_index for row_index in row_indexes if log.question[row_index]]
        marked_row_indexes = [
            row_index for row_index in question_row_indexes if log.passed[row_index] is not None
        ]
        skip_counts["no question"] += len(row_indexes) - len(question_row_indexes)
        skip_counts["no mark"] += len(question_row_indexes) - len(marked_row_indexes)
        if marked_row_indexes:
            histories[external_id] = marked_row_indexes
    return histories, +skip_counts


def _is_import_running(slug: str) -> bool:
    roll_back_abandoned_imports(slug)
    return LogImport.objects.filter(course__slug=slug).exclude(status=JobStatus.FINISHED).exists()


@transaction.atomic
def _start_import(
    log: Log, external_ids: Iterable[str], question_names: list[str], slug: str, timezone_name: str
) -> _ImportContext:
    course, is_new = Course.objects.get_or_create(
        {"title": slug, "timezone": timezone_name}, slug=slug
    )
    try:
        lease = IMPORT_JOB.start_job(LogImport(course=course))
    except IntegrityError:
        raise UserError(f"Another import into {slug} has just begun. Try again after it.") from None
    log_import, existing_ids = lease.job, _get_row_ids(course)
    if is_new and log.syllabus:
        registration.apply_syllabus(course, log.syllabus)
    question_ids = registration.ensure_questions(
        course, {name: log.topics.get(name, ()) for name in question_names}
    )
    school_ids_by_name = get_or_create_school_ids(
        log.schools[external_id] for external_id in external_ids if external_id in log.schools
    )
    created_ids = {
        kind: sorted(ids - existing_ids[kind]) for kind, ids in _get_row_ids(course).items()
    }
    log_import.created = {"course": is_new, **created_ids}
    _update_import(lease, created=log_import.created)
    school_ids_by_student = {
        external_id: school_ids_by_name[name]
        for external_id, name in log.schools.items()
        if name in school_ids_by_name
    }
    return _ImportContext(lease, question_ids, school_ids_by_student)


def _get_row_ids(course: Course) -> dict[str, set[int]]:
    return {
        "questions": set(course.questions.values_list("pk", flat=True)),
        "topics": set(course.topics.values_list("pk", flat=True)),
        "schools": set(School.objects.values_list("pk", flat=True)),
    }


def _enrol_students(students: Iterable[str], context: _ImportContext) -> dict[str, int]:
    lease, log_import = context.lease, context.lease.job
    enrolment_ids: dict[str, int] = {}
    for batch in batched(students, ENROLMENT_BATCH_SIZE):
        with open_batch_transaction():
            _update_import(lease)
            enrolment_ids |= ensure_students(
                log_import.course,
                batch,
                schools=context.school_ids_by_student,
                joined_at=log_import.started_at,
            )
    return enrolment_ids


def _split_into_batches(histories: Histories) -> Iterator[Histories]:
    batch, row_count = {}, 0
    for external_id, row_indexes in histories.items():
        batch[external_id] = row_indexes
        row_count += len(row_indexes)
        if row_count >= BATCH_SIZE:
            yield batch
            batch, row_count = {}, 0
    if batch:
        yield batch


def _build_new_rows(
    log: Log,
    batch: Histories,
    enrolment_ids: dict[str, int],
    context: _ImportContext,
    counts: Counter[str],
) -> list[MarkedSubmission]:
    stored_rows = get_stored_rows([enrolment_ids[external_id] for external_id in batch])
    new_rows: list[MarkedSubmission] = []
    for external_id, row_indexes in batch.items():
        marked_rows = [
            MarkedSubmission(
                enrolment_ids[external_id],
                context.question_ids[log.question[row_index]],
                bool(log.passed[row_index]),
                submitted_at,
                log.score[row_index] if log.score else None,
                _normalize_program(log.code[row_index], counts),
                diagnosis=log.cause[row_index] if log.cause else None,
            )
            for row_index, submitted_at in zip(
                row_indexes, log.forward_fill_times(row_indexes), strict=True
            )
        ]
        new_rows += select_new_rows(marked_rows, stored_rows.get(enrolment_ids[external_id], ()))
        counts["offered"] += len(row_indexes)
    return new_rows


def _normalize_program(code: str, counts: Counter[str]) -> str:
    try:
        return source.normalize_source(code)
    except UserError:
        counts["without code"] += 1
        return ""


def _update_import(lease: Lease[LogImport], **changes: object) -> None:
    """Write `changes` and a heartbeat, or stop the import if its lease has expired."""
    if not lease.update_job(**changes):
        raise UserError("The import stalled for so long that it was undone. Run it again.")
