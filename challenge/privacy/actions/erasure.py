"""Erase one student from a course, including all derived data."""

import logging
import time

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.models import Enrolment
from challenge.experiments import actions as experiments
from challenge.gradebook import actions as gradebook
from challenge.jobs.models import JobStatus
from challenge.nightly import actions as nightly
from challenge.privacy.actions.scrubbing import SCRUB_JOB, get_database_size, scrub_database
from challenge.privacy.models import Erasure

# VACUUM blocks every writer, so a request runs it inline only below this database size.
MAX_INLINE_VACUUM_BYTES = 200_000_000
SCRUB_PENDING_MESSAGE = (
    "Leftover copies in the database file will be cleared in the background, "
    "as soon as the site is quiet."
)
# Far below PostgreSQL's deadlock_timeout of 1 s, so that a deadlock aborts the erasure first.
LOCK_TIMEOUT_MS = 100
RETRY_TIMEOUT_SECONDS = 30
LOCK_CONFLICT_SQLSTATES = ("55P03", "40P01")
"""lock_not_available and deadlock_detected."""

logger = logging.getLogger(__name__)


def erase_student(student: Enrolment, *, force_vacuum: bool = False) -> bool:
    """Delete `student`, and their login unless it has another enrolment or a staff role.

    Return False if a background job has yet to scrub the SQLite file.
    """
    if student.is_teacher:
        raise UserError("Only a student can be erased.", "student")
    erasure = _retry_deletion(student)
    if erasure.status == JobStatus.FINISHED:
        return True
    can_vacuum_inline = force_vacuum or get_database_size() < MAX_INLINE_VACUUM_BYTES
    # VACUUM cannot run inside a transaction.
    if not can_vacuum_inline or connection.in_atomic_block:
        SCRUB_JOB.enqueue_job(erasure.pk)
        return False
    try:
        return scrub_database(erasure.pk)
    except OperationalError:
        logger.exception("Could not scrub the database after an erasure. It will be retried.")
        return False


def _retry_deletion(student: Enrolment) -> Erasure:
    session_keys = _find_session_keys(student.user_id) if student.user_id else []
    deadline = time.monotonic() + RETRY_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        try:
            return _delete_student(student, session_keys)
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) not in LOCK_CONFLICT_SQLSTATES:
                raise
    raise UserError("The course is busy, so nothing was erased. Try again in a minute.", "student")


@transaction.atomic
def _delete_student(student: Enrolment, session_keys: list[str]) -> Erasure:
    if connection.vendor == "postgresql":
        _lock_student_rows(student)
    nightly.erase_student(student)
    gradebook.erase_student(student)
    experiments.erase_student(student)
    Enrolment.objects.filter(pk=student.pk).delete()
    unused_users = _filter_login(student).filter(is_teacher=False, is_admin=False, enrolments=None)
    if user := unused_users.first():
        Session.objects.filter(pk__in=session_keys).delete()
        user.delete()
    status = JobStatus.QUEUED if connection.vendor == "sqlite" else JobStatus.FINISHED
    return Erasure.objects.create(status=status)


def _filter_login(student: Enrolment) -> QuerySet[User]:
    if student.user_id is None:
        return User.objects.none()
    return User.objects.filter(pk=student.user_id)


def _lock_student_rows(student: Enrolment) -> None:
    """Lock the rows of `student` that foreign keys reference, to block concurrent child inserts."""
    # This wait needs no timeout: a transaction that holds no lock cannot be part of a deadlock.
    list(Enrolment.objects.filter(pk=student.pk).select_for_update().values_list("pk"))
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL lock_timeout = {LOCK_TIMEOUT_MS}")
    for rows in (_filter_login(student), student.submissions, student.hints):
        list(rows.select_for_update().values_list("pk"))


def _find_session_keys(user_id: int) -> list[str]:
    decode_session = SessionStore().decode
    sessions = Session.objects.values_list("pk", "session_data").iterator()
    return [
        session_key
        for session_key, session_data in sessions
        if decode_session(session_data).get(SESSION_KEY) == str(user_id)
    ]
