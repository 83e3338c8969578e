from datetime import timedelta

import pytest
from django.utils import timezone

from challenge.courses.models import Question
from challenge.jobs import Queue, leases
from challenge.submissions.actions import judging, rejudging, submit_program
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Status, Submission
from challenge.submissions.programs.jobs import LIVE_SUBMISSION_JOB
from challenge.submissions.queries.submissions import count_remaining_attempts
from judge import Case, Judge, JudgeFault, Spec
from tests.fixtures import DOUBLE_SOLUTION, DOUBLE_WRONG_PROGRAM, create_question

pytestmark = pytest.mark.usefixtures("sandbox")


def test_judge_submission_is_idempotent(student, question, submit_and_judge):
    submission = submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    judging.judge_submission(submission.pk)
    assert (student.progress.get().submissions, Submission.objects.get().attempt_count) == (1, 1)


def test_requeue_stale_jobs_releases_only_expired_leases(student, question):
    stale_submission, active_submission = (
        submit_program(student, question, DOUBLE_SOLUTION),
        submit_program(student, question, DOUBLE_SOLUTION),
    )
    for submission, age_seconds in ((stale_submission, 60), (active_submission, 8)):
        Submission.objects.filter(pk=submission.pk).update(
            status=Status.JUDGING,
            attempt_count=1,
            heartbeat_at=timezone.now() - timedelta(seconds=age_seconds),
        )
    LIVE_SUBMISSION_JOB.requeue_stale_jobs()
    statuses = Submission.objects.order_by("pk").values_list("status", flat=True)
    assert list(statuses) == [Status.QUEUED, Status.JUDGING]


def test_judge_error_is_retried_and_consumes_no_exam_attempt(course, student, monkeypatch):
    def raise_judge_error(*arguments, **options):
        raise JudgeFault("the sandbox died")

    exam = create_question(course, "exam", exam=True, opened_by_staff=True, attempts=1)
    submission = submit_program(student, exam, DOUBLE_SOLUTION)
    monkeypatch.setattr(Judge, "judge_slice", raise_judge_error)
    for _ in range(LIVE_SUBMISSION_JOB.max_attempts + 3):
        judging.judge_submission(submission.pk)
    submission.refresh_from_db()
    assert (submission.status, submission.attempt_count) == (
        Status.FAULT,
        LIVE_SUBMISSION_JOB.max_attempts,
    )
    assert not student.progress.exists()
    assert count_remaining_attempts(student, exam) == 1


def test_rejudge_updates_site_marks_and_preserves_external_marks(
    course, student, classmate, question, submit_and_judge
):
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    record_marked_submissions(
        course, [MarkedSubmission(classmate.pk, question.id, False, code=DOUBLE_WRONG_PROGRAM)]
    )
    question_row = Question.objects.get()
    question_row.spec = Spec((Case("sample", "4\n", "44\n"),))
    question_row.save()

    rejudge = rejudging.start_rejudge(question_row)
    for _ in range(3):
        rejudging.continue_rejudge(rejudge.pk)
    rejudge.refresh_from_db()
    assert (rejudge.total_count, rejudge.processed_count, rejudge.changed_count) == (1, 1, 1)
    assert rejudge.finished_at
    assert (student.progress.get().mark, classmate.progress.get().mark) == (10, 0)


def test_rejudge_runs_in_batches_on_batch_queue(
    student, classmate, question, submit_and_judge, monkeypatch
):
    submit_and_judge(student, question, DOUBLE_SOLUTION)
    submit_and_judge(classmate, question, DOUBLE_SOLUTION)
    Submission.objects.update(spec_digest="earlier cases")
    queues = []
    monkeypatch.setattr(leases, "enqueue_task", lambda *_, queue: queues.append(queue))
    monkeypatch.setattr(rejudging, "BATCH_SIZE", 1)

    rejudge = rejudging.start_rejudge(Question.objects.get())
    rejudging.continue_rejudge(rejudge.pk)

    rejudge.refresh_from_db()
    assert (rejudge.processed_count, rejudge.total_count, queues) == (
        1,
        2,
        [Queue.BATCH, Queue.BATCH],
    )
