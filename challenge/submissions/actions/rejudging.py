"""Judges a question's submissions again, a bounded slice at a time, behind live work."""

import logging
import time

from django.db import transaction
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.models import Question
from challenge.jobs.leases import Lease
from challenge.jobs.models import JobStatus
from challenge.submissions.actions import judging, marks
from challenge.submissions.models import Diagnosis, Rejudge, Submission
from challenge.submissions.programs import jobs
from challenge.submissions.queries.submissions import (
    filter_outdated_submissions,
    get_submission_question,
)
from judge import Checkpoint, JudgeFault

logger = logging.getLogger(__name__)

BATCH_SIZE = 20
BATCH_SECONDS = 2.0
"""After this long, no further submission is started and the job yields to the batch queue."""


@transaction.atomic
def start_rejudge(question: Question) -> Rejudge:
    if not question.spec.cases:
        raise UserError("This question has no cases to judge against.")
    question.rejudges.filter(finished_at=None).delete()
    rejudge = question.rejudges.create(total_count=filter_outdated_submissions(question).count())
    jobs.REJUDGE_JOB.enqueue_job(rejudge.pk)
    return rejudge


def continue_rejudge(rejudge_id: int) -> None:
    if lease := jobs.REJUDGE_JOB.claim_job(rejudge_id):
        with lease:
            _rejudge_batch(lease)


def _rejudge_batch(lease: Lease[Rejudge]) -> None:
    rejudge = lease.job
    outdated_submissions = filter_outdated_submissions(rejudge.question).select_related("course")
    submissions = outdated_submissions.filter(pk__gt=rejudge.last_submission_id).order_by("pk")[
        :BATCH_SIZE
    ]
    if not submissions or not rejudge.question.spec.cases:
        lease.update_job(
            status=JobStatus.FINISHED,
            finished_at=timezone.now(),
            total_count=rejudge.processed_count,
        )
        return
    deadline = time.monotonic() + BATCH_SECONDS
    for submission in submissions:
        try:
            passed = _rejudge_submission(submission)
            if passed is None:
                break
            rejudge.changed_count += passed != submission.passed
        except JudgeFault as error:
            logger.error("Could not rejudge submission %d: %s", submission.pk, error)
            rejudge.error_count += 1
        rejudge.processed_count += 1
        rejudge.last_submission_id = submission.pk
        if time.monotonic() > deadline:
            break
    lease.requeue_job(
        last_submission_id=rejudge.last_submission_id,
        processed_count=rejudge.processed_count,
        changed_count=rejudge.changed_count,
        error_count=rejudge.error_count,
    )


def _rejudge_submission(submission: Submission) -> bool | None:
    """Judge one slice of `submission`. Return the pass result, or None if cases remain."""
    question, submission_queryset = (
        get_submission_question(submission),
        Submission.objects.filter(pk=submission.pk),
    )
    result = judging.judge_from_checkpoint(submission, question, jobs.LONG_BUDGET)
    if isinstance(result, Checkpoint):
        submission_queryset.update(checkpoint=judging.serialize_checkpoint(result, question))
        return None
    with transaction.atomic():
        marks.lock_students([submission.enrolment_id])
        if submission_queryset.update(**judging.build_verdict_columns(result, question)):
            Diagnosis.objects.filter(submission=submission).delete()
            judging.propagate_verdict(submission, result)
    return result.passed
