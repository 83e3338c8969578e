from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from challenge.courses.models import Question
from challenge.gradebook.actions.reports import REPORT_JOB
from challenge.gradebook.models import Report
from challenge.jobs import clock, heartbeat, leases
from challenge.jobs.models import JobStatus
from challenge.logs.actions.rollback import IMPORT_JOB
from challenge.nightly.actions.scheduling import MINING_JOB
from challenge.submissions.actions import start_run, submit_program
from challenge.submissions.programs import jobs
from tests.fixtures import DOUBLE_SOLUTION

HOUR = timedelta(hours=1)


@pytest.fixture(params=["submission", "run", "rejudge", "mining", "report", "import"])
def queued_job(request, course, student, question):
    """Return a (job type, queued job) pair for each job type."""
    match request.param:
        case "submission":
            return jobs.LIVE_SUBMISSION_JOB, submit_program(student, question, DOUBLE_SOLUTION)
        case "run":
            return jobs.LIVE_RUN_JOB, start_run(student, question, DOUBLE_SOLUTION, "1")
        case "rejudge":
            return jobs.REJUDGE_JOB, Question.objects.get().rejudges.create(total_count=1)
        case "mining":
            return MINING_JOB, course.mining_runs.create(trigger="command")
        case "report":
            return REPORT_JOB, course.reports.create(as_of=timezone.now())
    return IMPORT_JOB, course.log_imports.create()


@pytest.fixture
def sent_messages(monkeypatch):
    messages = []
    monkeypatch.setattr(leases, "enqueue_task", lambda *message, queue: messages.append(message))
    return messages


def set_heartbeat(job, offset):
    type(job).objects.filter(pk=job.pk).update(heartbeat_at=timezone.now() + offset)


def get_status(job):
    job.refresh_from_db()
    return job.status


def test_job_is_claimed_once_and_unexpired_lease_is_retained(queued_job):
    job_type, job = queued_job
    lease = job_type.claim_job(job.pk)
    leases.requeue_stale_jobs()
    assert job_type.claim_job(job.pk) is None
    assert lease.update_job()


@pytest.mark.parametrize("offset", [-HOUR, HOUR], ids=["past", "future"])
def test_expired_lease_is_retried_until_max_attempts(queued_job, sent_messages, offset):
    job_type, job = queued_job
    for _ in range(job_type.max_attempts):
        lease = job_type.claim_job(job.pk)
        set_heartbeat(job, offset)
        leases.requeue_stale_jobs()
        assert not lease.update_job()
    assert get_status(job) == job_type.failed_status
    assert sent_messages == [(job_type.task, job.pk)] * (job_type.max_attempts - 1)


@pytest.mark.parametrize("offset", [-HOUR, HOUR], ids=["past", "future"])
def test_stale_queued_job_is_resent_once_per_interval(queued_job, sent_messages, offset):
    job_type, job = queued_job
    leases.requeue_stale_jobs()
    assert sent_messages == []
    set_heartbeat(job, offset)
    for _ in range(2):
        leases.requeue_stale_jobs()
    assert sent_messages == [(job_type.task, job.pk)]


def test_expired_lease_cannot_overwrite_later_attempt(course):
    report = course.reports.create(as_of=timezone.now())
    expired_lease = REPORT_JOB.claim_job(report.pk)
    set_heartbeat(report, -HOUR)
    leases.requeue_stale_jobs()
    current_lease = REPORT_JOB.claim_job(report.pk)
    assert not expired_lease.update_job(finding="earlier")
    assert not expired_lease.release_job()
    assert current_lease.update_job(finding="later")


def test_exception_releases_lease(course):
    lease = REPORT_JOB.start_job(Report(course=course, as_of=timezone.now()))
    with pytest.raises(ZeroDivisionError), lease, transaction.atomic():
        raise ZeroDivisionError
    assert get_status(lease.job) == JobStatus.QUEUED


@pytest.mark.parametrize("step", [-HOUR, HOUR], ids=["backward", "forward"])
def test_clock_step_expires_only_unrenewed_leases(course, monkeypatch, step):
    renewed_lease, unrenewed_lease = (
        REPORT_JOB.start_job(Report(course=course, as_of=timezone.now())) for _ in range(2)
    )
    get_real_time = timezone.now
    monkeypatch.setattr(leases, "_clock_monitor", clock.ClockMonitor())
    monkeypatch.setattr(timezone, "now", lambda: get_real_time() + step)
    leases.requeue_stale_jobs()
    assert renewed_lease.update_job()

    monkeypatch.setattr(heartbeat, "INTERVAL_SECONDS", 0.0001)
    leases.requeue_stale_jobs()
    assert (get_status(renewed_lease.job), get_status(unrenewed_lease.job)) == ("making", "queued")
