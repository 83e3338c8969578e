from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.models import Course
from challenge.jobs import heartbeat
from challenge.jobs.app import app
from challenge.nightly import tasks
from challenge.nightly.actions import mining, scheduling
from challenge.nightly.models import MiningRun, Snapshot
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Diagnosis
from tests.services import wait_until


def get_snapshot_id(course):
    return get_current_snapshot(Course.objects.get(pk=course.pk)).id


def expire_leases():
    MiningRun.objects.update(heartbeat_at=timezone.now() - timedelta(hours=1))
    scheduling.MINING_JOB.requeue_stale_jobs()


def finish_all_runs():
    MiningRun.objects.update(status="finished")


def test_requested_run_executes_once(populated_course):
    run = scheduling.request_mining_run(populated_course)
    assert scheduling.request_mining_run(populated_course) == run
    tasks.mine_course(run.pk)
    tasks.mine_course(run.pk)
    run.refresh_from_db()
    assert (run.status, run.percent) == ("finished", 100)
    assert run.outcome == "Read 100 submissions by 30 students."
    assert Snapshot.objects.count() == 1


def test_progress_is_monotonic(populated_course):
    percentages = []
    mining.run_mining(
        populated_course, lambda completed_count, total_count: percentages.append(completed_count)
    )
    assert percentages == sorted(percentages)
    assert percentages[-1] == 100


@pytest.mark.parametrize("step", ["mine_attempts", "fit_learner_model"])
def test_failed_run_preserves_previous_snapshot(monkeypatch, populated_course, step):
    def raise_memory_error(*args, **kwargs):
        raise MemoryError("private detail")

    mining.run_mining(populated_course)
    previous_id = get_snapshot_id(populated_course)
    monkeypatch.setattr(mining, step, raise_memory_error)
    run = scheduling.request_mining_run(populated_course)
    mining.execute_mining_run(run.pk)
    run.refresh_from_db()
    assert run.status == "failed"
    assert "MemoryError" in run.outcome
    assert "private" not in run.outcome
    assert get_snapshot_id(populated_course) == previous_id


def test_mining_diagnoses_imported_failures(course, question, student):
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, False, code="if True\n    print(1)")]
    )
    mining.run_mining(course)
    assert Diagnosis.objects.get().topic == "syntax"


def test_diagnosis_error_does_not_abort_mining(monkeypatch, populated_course):
    monkeypatch.setattr(mining, "diagnose_backlog", lambda *_, **__: 1 / 0)
    assert mining.run_mining(populated_course).status == "finished"


def test_run_with_expired_lease_does_not_publish(populated_course):
    def expire_lease_at_last_step(completed_count, total_count):
        if completed_count >= 95:
            expire_leases()

    with pytest.raises(UserError, match="interrupted"):
        mining.run_mining(populated_course, expire_lease_at_last_step)
    assert get_snapshot_id(populated_course) is None


def test_heartbeat_renews_lease_during_long_step(transactional_db, course, monkeypatch):
    stale_time, original_fit = timezone.now() - timedelta(hours=1), mining.fit_learner_model

    def fit_model_after_heartbeat(*args, **kwargs):
        MiningRun.objects.update(heartbeat_at=stale_time)
        wait_until(MiningRun.objects.filter(heartbeat_at__gt=stale_time).exists, timeout_seconds=30)
        scheduling.MINING_JOB.requeue_stale_jobs()
        return original_fit(*args, **kwargs)

    monkeypatch.setattr(heartbeat, "INTERVAL_SECONDS", 0.05)
    monkeypatch.setattr(mining, "fit_learner_model", fit_model_after_heartbeat)
    assert mining.run_mining(course).status == "finished"


def test_older_run_does_not_replace_newer_snapshot(populated_course):
    newer_ids = []

    def run_concurrent_mining(completed_count, total_count):
        if completed_count >= 95 and not newer_ids:
            mining.run_mining(populated_course)
            newer_ids.append(get_snapshot_id(populated_course))

    mining.run_mining(populated_course, run_concurrent_mining)
    assert [get_snapshot_id(populated_course)] == newer_ids


def test_future_dated_snapshot_is_replaced(populated_course):
    mining.run_mining(populated_course)
    old_id = get_snapshot_id(populated_course)
    Snapshot.objects.update(mined_at=timezone.now() + timedelta(days=30))
    mining.run_mining(populated_course)
    assert get_snapshot_id(populated_course) > old_id


def test_interrupted_run_is_retried_once(course):
    scheduling.request_mining_run(course)
    for _ in range(2):
        scheduling.MINING_JOB.claim_job(MiningRun.objects.get(status="queued").pk)
        scheduling.MINING_JOB.requeue_stale_jobs()
        assert MiningRun.objects.filter(status="running").exists()
        expire_leases()
    runs = MiningRun.objects.values_list("trigger", "status")
    assert list(runs) == [("retry", "failed"), ("request", "failed")]


def test_stale_queued_run_is_enqueued_again(course, django_capture_on_commit_callbacks):
    scheduling.request_mining_run(course)
    with django_capture_on_commit_callbacks() as callbacks:
        scheduling.MINING_JOB.requeue_stale_jobs()
        expire_leases()
        scheduling.MINING_JOB.requeue_stale_jobs()
    assert len(callbacks) == 1


def test_repeated_scheduling_creates_one_nightly_run(course):
    tasks.start_nightly_runs()
    tasks.start_nightly_runs()
    finish_all_runs()
    tasks.start_nightly_runs()
    assert MiningRun.objects.count() == 1
    assert "nightly.start_runs" in app.conf.beat_schedule


def test_nightly_run_starts_at_two_in_course_time_zone(db):
    sydney = Course.objects.create(slug="sydney", timezone="Australia/Sydney")
    london = Course.objects.create(slug="london", timezone="Europe/London")
    sydney_start_time = datetime(2026, 7, 1, 16, tzinfo=UTC)
    for now in (sydney_start_time - timedelta(minutes=1), sydney_start_time):
        scheduling.start_nightly_runs(now)
        finish_all_runs()
    assert [run.night for run in sydney.mining_runs.all()] == [date(2026, 7, 2), date(2026, 7, 1)]
    assert [run.night for run in london.mining_runs.all()] == [date(2026, 7, 1)]


@pytest.mark.parametrize("day", [date(2026, 3, 28), date(2026, 10, 24)])
def test_dst_transition_creates_one_run_per_night(db, day):
    course = Course.objects.create(slug="berlin", timezone="Europe/Berlin")
    noon = datetime(day.year, day.month, day.day, 12, tzinfo=UTC)
    for half_hour_count in range(48):
        scheduling.start_nightly_runs(noon + half_hour_count * timedelta(minutes=30))
        finish_all_runs()
    assert [run.night for run in course.mining_runs.all()] == [day + timedelta(days=1), day]
