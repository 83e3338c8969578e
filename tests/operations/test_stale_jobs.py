from datetime import timedelta

from django.utils import timezone

from challenge.jobs import app, heartbeat, leases
from challenge.submissions.actions import judging, submit_program
from challenge.submissions.models import Status, Submission
from challenge.submissions.programs import jobs
from judge import Judge, JudgeUnavailable
from tests.fixtures import DOUBLE_SOLUTION, create_signed_in_client
from tests.services import wait_until


def test_heartbeat_prevents_requeue_of_slow_job(
    transactional_db, student, question, submit_and_judge, monkeypatch
):
    stale_time, original_judge_slice = timezone.now() - timedelta(hours=1), Judge.judge_slice

    def judge_with_stale_heartbeat(*arguments, **options):
        Submission.objects.update(heartbeat_at=stale_time)
        wait_until(
            Submission.objects.filter(heartbeat_at__gt=stale_time).exists, timeout_seconds=30
        )
        jobs.LIVE_SUBMISSION_JOB.requeue_stale_jobs()
        assert Submission.objects.get().status == Status.JUDGING
        return original_judge_slice(*arguments, **options)

    monkeypatch.setattr(app, "send_task_message", lambda *message: True)
    monkeypatch.setattr(heartbeat, "INTERVAL_SECONDS", 0.05)
    monkeypatch.setattr(Judge, "judge_slice", judge_with_stale_heartbeat)
    assert submit_and_judge(student, question, DOUBLE_SOLUTION).passed


def test_unavailable_judge_reports_error_without_waiting_for_requeue(
    student, question, monkeypatch, django_capture_on_commit_callbacks
):
    def raise_unavailable(*arguments, **options):
        raise JudgeUnavailable("Judging programs needs Linux.")

    def execute_task(task, ids, queue):
        judging.judge_submission(*ids)
        return True

    monkeypatch.setattr(Judge, "judge_slice", raise_unavailable)
    monkeypatch.setattr(app, "send_task_message", execute_task)
    with django_capture_on_commit_callbacks(execute=True):
        submit_program(student, question, DOUBLE_SOLUTION)
    assert "our fault" in create_signed_in_client(student).get("/c/python/q/double/").text


def test_requeue_skips_slow_backlog_but_not_stale_live_job(student, question, monkeypatch):
    running_submission, *_, live_submission = (
        submit_program(student, question, DOUBLE_SOLUTION) for _ in range(5)
    )
    Submission.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    Submission.objects.exclude(pk=live_submission.pk).update(is_slow=True)
    running_queryset = Submission.objects.filter(pk=running_submission.pk)
    running_queryset.update(status=Status.JUDGING, heartbeat_at=timezone.now())
    enqueued_queues = []
    monkeypatch.setattr(
        leases, "enqueue_task", lambda *message, queue: enqueued_queues.append(queue)
    )
    leases.requeue_stale_jobs()
    assert enqueued_queues == ["live"]

    running_queryset.update(status=Status.JUDGED, passed=True)
    leases.requeue_stale_jobs()
    assert enqueued_queues == ["live", "slow", "slow", "slow"]
