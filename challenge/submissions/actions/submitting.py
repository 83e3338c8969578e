"""Student actions on a question: save a draft, start a run and submit a program."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.common.rate_limits import RateLimit
from challenge.common.sql import fetch_instance, fetch_rows
from challenge.courses.models import Enrolment
from challenge.courses.permissions import can_open_question
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.courses.queries.deadlines import get_deadline
from challenge.submissions.actions.marks import lock_students
from challenge.submissions.models import Draft, Origin, Run, Status, Submission
from challenge.submissions.programs import jobs, source
from challenge.submissions.queries.submissions import count_remaining_attempts

# Per student, so that one student's infinite loops cannot fill the queue.
MAX_PENDING_SUBMISSIONS = 3
PROGRAM_RATE_LIMIT = RateLimit("programs", 60, 60)
RUN_REPLACEABLE_AFTER = timedelta(seconds=30)
"""A new run may replace an unfinished one of this age."""
PENDING_LIMIT_MESSAGE = "Your earlier programs are still being checked. Try again in a moment."

PENDING_SUBMISSIONS_SQL = """
    SELECT id FROM submissions_submission
    WHERE enrolment_id = %s AND status IN ('queued', 'judging')
"""


def save_draft(
    enrolment: Enrolment, question: QuestionSummary, code: str, *previous_versions: str
) -> None:
    """Create the draft, or update it if its code is one of `previous_versions`.

    A draft with other code was saved from another browser tab, and is left unchanged.
    """
    draft = Draft(enrolment=enrolment, question_id=question.id, code=source.normalize_source(code))
    if previous_versions:
        expected_versions = [source.normalize_source(text) for text in previous_versions]
        if enrolment.drafts.filter(question_id=question.id, code__in=expected_versions).update(
            code=draft.code
        ):
            return
    Draft.objects.bulk_create([draft], ignore_conflicts=True)


@transaction.atomic
def submit_program(
    enrolment: Enrolment,
    question: QuestionSummary,
    code: str,
    *,
    key: str = "",
    arrived_at: datetime | None = None,
) -> Submission:
    """Store and queue `code`. If `key` was already used, return the existing submission."""
    arrived_at = arrived_at or timezone.now()
    lock_students([enrolment.pk])
    if key and (existing_submission := _find_submission_by_key(enrolment, question, key)):
        return existing_submission
    code = _validate_program(enrolment, question, code, arrived_at)
    if not get_catalogue(enrolment.course).get_body(question.id).spec.cases:
        raise UserError("This question has no cases here, so it cannot be judged here.", "question")

    deadline = get_deadline(enrolment, question)
    is_late = deadline is not None and arrived_at > deadline
    if question.exam and not enrolment.is_teacher:
        if is_late:
            raise UserError("This exam has closed.", "question")
        if count_remaining_attempts(enrolment, question) == 0:
            raise UserError("You have used all your attempts on this exam question.", "question")

    submission = Submission.objects.create(
        course_id=enrolment.course_id,
        enrolment=enrolment,
        question_id=question.id,
        code=code,
        digest=source.compute_source_digest(code),
        key=key,
        origin=Origin.SITE,
        submitted_at=arrived_at,
        late=is_late,
        status=Status.QUEUED,
    )
    jobs.LIVE_SUBMISSION_JOB.enqueue_job(submission.pk)
    return submission


@transaction.atomic
def submit_from_editor(
    enrolment: Enrolment,
    question: QuestionSummary,
    code: str,
    arrived_at: datetime,
    last_seen_id: int | None = None,
) -> Submission:
    """Submit `code`. `last_seen_id` is the last submission whose verdict the page showed.

    A newer submission with the same code is a double click or a retry, and is returned without
    consuming an attempt.
    """
    lock_students([enrolment.pk])
    if last_seen_id is not None:
        condition = "enrolment_id = %s AND question_id = %s AND id > %s ORDER BY id DESC"
        latest_submission = fetch_instance(
            Submission, condition, enrolment.pk, question.id, last_seen_id
        )
        if (
            latest_submission
            and latest_submission.status != Status.FAULT
            and latest_submission.code == source.normalize_source(code)
        ):
            return latest_submission
    if len(fetch_rows(PENDING_SUBMISSIONS_SQL, enrolment.pk)) >= MAX_PENDING_SUBMISSIONS:
        raise UserError(PENDING_LIMIT_MESSAGE)
    _enforce_rate_limit(enrolment)
    save_draft(enrolment, question, code)
    return submit_program(enrolment, question, code, arrived_at=arrived_at)


@transaction.atomic
def start_run(enrolment: Enrolment, question: QuestionSummary, code: str, input_text: str) -> Run:
    lock_students([enrolment.pk])
    code = _validate_program(enrolment, question, code, timezone.now())
    input_text = source.normalize_source(input_text, "given")
    now = timezone.now()
    recent_runs = enrolment.runs.filter(
        created_at__range=(now - RUN_REPLACEABLE_AFTER, now + RUN_REPLACEABLE_AFTER)
    )
    if recent_runs.filter(status__in=[Status.QUEUED, Status.JUDGING]).exists():
        raise UserError(PENDING_LIMIT_MESSAGE)
    _enforce_rate_limit(enrolment)
    save_draft(enrolment, question, code)
    enrolment.runs.all().delete()
    run = Run.objects.create(
        enrolment=enrolment, question_id=question.id, code=code, given=input_text
    )
    jobs.LIVE_RUN_JOB.enqueue_job(run.pk)
    return run


def _enforce_rate_limit(enrolment: Enrolment) -> None:
    if not PROGRAM_RATE_LIMIT.record_hit(enrolment.pk):
        raise UserError(
            f"That is {PROGRAM_RATE_LIMIT.max_hits} programs in a minute. Please wait a little."
        )


def _find_submission_by_key(
    enrolment: Enrolment, question: QuestionSummary, key: str
) -> Submission | None:
    keyed_submissions = Submission.objects.filter(course_id=enrolment.course_id).exclude(key="")
    existing_submission = keyed_submissions.filter(key=key).first()
    if existing_submission and (
        existing_submission.enrolment_id,
        existing_submission.question_id,
    ) != (enrolment.pk, question.id):
        raise UserError("That key was used for another student or question.", "key")
    return existing_submission


def _validate_program(
    enrolment: Enrolment, question: QuestionSummary, code: str, now: datetime
) -> str:
    if not can_open_question(enrolment, question, now):
        raise UserError("This question is not open.", "question")
    if not code.strip():
        raise UserError("Write some code first.", "code")
    return source.normalize_source(code)
