"""Gives each queued submission exactly one verdict, a bounded slice of work at a time."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from challenge.common.sql import update_rows
from challenge.courses.queries.catalogue import QuestionBody
from challenge.jobs import Queue, enqueue_task
from challenge.jobs.leases import Lease
from challenge.jobs.models import LeasedJob
from challenge.submissions.actions import marks
from challenge.submissions.models import Status, Submission
from challenge.submissions.programs import jobs
from challenge.submissions.programs.sandbox import get_shared_judge
from challenge.submissions.queries.submissions import (
    get_next_queue_position,
    get_submission_question,
)
from judge import Budget, Checkpoint, JudgeFault, JudgeUnavailable, Verdict

logger = logging.getLogger(__name__)


def judge_submission(submission_id: int) -> None:
    """Claim `submission_id` from the live queue and judge its first slice."""
    if lease := jobs.LIVE_SUBMISSION_JOB.claim_job(submission_id):
        judge_leased_submission(lease, jobs.LIVE_BUDGET)


def judge_leased_submission(lease: Lease[Submission], budget: Budget) -> None:
    submission = lease.job
    with hold_judging_lease(lease):
        question = get_submission_question(submission)
        result = judge_from_checkpoint(submission, question, budget)
        if isinstance(result, Checkpoint):
            _move_to_slow_queue(lease, result, question)
            return
        columns = build_verdict_columns(result, question)
        with transaction.atomic():
            marks.lock_students([submission.enrolment_id])
            # A worker whose lease has expired may still finish. Keep the first verdict.
            if update_rows(Submission, columns, "id = %s AND passed IS NULL", submission.pk):
                propagate_verdict(submission, result)


@contextmanager
def hold_judging_lease[M: LeasedJob](lease: Lease[M]) -> Iterator[None]:
    """Hold `lease` for the block. Log a `JudgeFault` and release the job for a retry."""
    try:
        with lease:
            yield
    except JudgeFault as error:
        logger.error("Could not judge %s: %s", lease.job, error)
        # Retry JudgeUnavailable immediately, because waiting for the resend would not clear it.
        if isinstance(error, JudgeUnavailable):
            lease.job_type.enqueue_job(lease.job.pk)


def judge_from_checkpoint(
    submission: Submission, question: QuestionBody, budget: Budget
) -> Verdict | Checkpoint:
    """Judge one slice, resuming from the stored checkpoint if its `spec_digest` is current."""
    stored_checkpoint = submission.checkpoint
    is_current = (
        stored_checkpoint is not None and stored_checkpoint["spec_digest"] == question.spec_digest
    )
    checkpoint = msgspec.convert(stored_checkpoint, Checkpoint) if is_current else None
    return get_shared_judge().judge_slice(submission.code, question.spec, budget, checkpoint)


def serialize_checkpoint(checkpoint: Checkpoint, question: QuestionBody) -> dict[str, Any]:
    return {"spec_digest": question.spec_digest, **msgspec.to_builtins(checkpoint)}


def build_verdict_columns(verdict: Verdict, question: QuestionBody) -> dict[str, Any]:
    return {
        "status": Status.JUDGED,
        "heartbeat_at": timezone.now(),
        "passed": verdict.passed,
        "score": verdict.cases_passed / max(verdict.case_count, 1),
        "stored_verdict": msgspec.to_builtins(verdict),
        "spec_digest": question.spec_digest,
        "checkpoint": None,
    }


def propagate_verdict(submission: Submission, verdict: Verdict) -> None:
    """Update the student's mark and queue a diagnosis. The caller has locked the student."""
    marks.recompute_question_progress(
        submission.course, submission.enrolment_id, submission.question_id
    )
    if not verdict.passed:
        enqueue_task("submissions.diagnose", submission.pk, queue=Queue.DIAGNOSIS)


def _move_to_slow_queue(
    lease: Lease[Submission], checkpoint: Checkpoint, question: QuestionBody
) -> None:
    submission, queue_position = lease.job, get_next_queue_position()
    completed_fraction = len(checkpoint.outcomes) / len(question.spec.cases)
    skips_short_slice = 0 < completed_fraction < jobs.MIN_PROGRESS_FOR_SHORT_SLICE
    lease.requeue_job(
        jobs.SLOW_SUBMISSION_JOB,
        is_slow=True,
        slice_count=submission.slice_count + (submission.is_slow or skips_short_slice),
        queue_position=queue_position,
        checkpoint=serialize_checkpoint(checkpoint, question),
    )
    if not submission.is_slow:
        _move_backlog_to_slow_queue(submission.enrolment_id, queue_position)


def _move_backlog_to_slow_queue(enrolment_id: int, queue_position: int) -> None:
    """Move queued submissions of `enrolment_id` to `queue_position` in the slow queue.

    The newest submission stays in the live queue, because it is most likely the corrected program.
    """
    backlog = jobs.LIVE_SUBMISSION_JOB.filter_jobs(Status.QUEUED).filter(enrolment=enrolment_id)
    if older_ids := list(backlog.order_by("-pk").values_list("pk", flat=True)[1:]):
        backlog.filter(pk__in=older_ids).update(is_slow=True, queue_position=queue_position)
    for submission_id in older_ids:
        jobs.SLOW_SUBMISSION_JOB.enqueue_job(submission_id)
