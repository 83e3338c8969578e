"""The nightly job: diagnose, load, mine, fit, publish. It computes without holding a write lock."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.models import Course
from challenge.jobs.leases import Lease
from challenge.jobs.models import JobStatus
from challenge.nightly.actions.scheduling import INTERRUPTED_MESSAGE, MINING_JOB
from challenge.nightly.actions.snapshots import publish_snapshot
from challenge.nightly.models import MiningRun, Trigger
from challenge.nightly.queries import merge_inherited_findings
from challenge.nightly.queries.attempts import load_attempts
from challenge.submissions.actions.diagnosis_backlog import diagnose_backlog
from hints.replay import compute_classic_hint_rate
from mining.classic.pipeline import mine_attempts
from mining.learner.fitting import fit_learner_model

logger = logging.getLogger(__name__)

ProgressCallback = Callable[[int, int], None]
PROGRESS_INTERVAL_SECONDS = 1


def execute_mining_run(run_id: int) -> None:
    if lease := MINING_JOB.claim_job(run_id):
        with suppress(UserError):  # The run's row already records the error.
            _execute_leased_run(_ProgressTracker(lease, lambda completed_count, total_count: None))


def run_mining(
    course: Course, report_progress: ProgressCallback = lambda completed_count, total_count: None
) -> MiningRun:
    """Mine `course` synchronously and return the run. Raise `UserError` on failure."""
    lease = MINING_JOB.start_job(MiningRun(course=course, trigger=Trigger.COMMAND))
    _execute_leased_run(_ProgressTracker(lease, report_progress))
    lease.job.refresh_from_db()
    return lease.job


@dataclass
class _ProgressTracker:
    """Writes a run's progress to its row while `lease` is held."""

    lease: Lease[MiningRun]
    report_progress: ProgressCallback
    reported_at: float = 0

    def start_step(self, name: str, start_percent: int, end_percent: int) -> ProgressCallback:
        """Start the step `name`, from `start_percent` to `end_percent`, and return its callback."""

        def update_progress(completed_count: int, total_count: int) -> None:
            percent = start_percent + (end_percent - start_percent) * completed_count // max(
                total_count, 1
            )
            self.report_progress(percent, 100)
            if time.monotonic() - self.reported_at >= PROGRESS_INTERVAL_SECONDS:
                self.reported_at = time.monotonic()
                self.update_run(step=name, percent=percent)

        self.reported_at = -np.inf
        update_progress(0, 1)
        return update_progress

    def update_run(self, **fields: object) -> None:
        if not self.lease.update_job(**fields):
            raise UserError(f"Mining stopped. {INTERRUPTED_MESSAGE}")

    def record_failure(self, outcome: str) -> None:
        self.lease.update_job(status=JobStatus.FAILED, outcome=outcome, finished_at=timezone.now())


def _execute_leased_run(progress: _ProgressTracker) -> None:
    course = progress.lease.job.course
    with progress.lease:
        try:
            progress.update_run(started_at=timezone.now())
            _diagnose_failures(course, progress.start_step("Diagnosing failures", 0, 30))
            _build_and_publish_snapshot(course, progress)
        except KeyboardInterrupt, SystemExit:
            progress.record_failure(INTERRUPTED_MESSAGE)
            raise
        except UserError as user_error:
            progress.record_failure(str(user_error))
            raise
        except Exception as error:
            logger.exception("Mining %s failed", course.slug)
            # The error message may contain student data, and all teachers can read the outcome.
            error_name = type(error).__name__
            progress.record_failure(f"It hit an error ({error_name}). The server's log has more.")
            raise UserError(f"Mining failed, and hints are as they were: {error}") from error


def _diagnose_failures(course: Course, report_progress: ProgressCallback) -> None:
    """Diagnose the undiagnosed failures of `course`.

    Exceptions are logged and suppressed, because only `diagnosed_rules` depends on the result.
    """
    try:
        diagnose_backlog(course, report_progress)
    except Exception:
        logger.exception("Mining %s without its newest diagnoses", course.slug)


def _build_and_publish_snapshot(course: Course, progress: _ProgressTracker) -> None:
    now = timezone.now()
    attempts = load_attempts(
        course, now, report_progress=progress.start_step("Reading submissions", 30, 50)
    )
    progress.start_step("Finding groups and rules", 50, 65)
    mining_result = mine_attempts(attempts, now=now.timestamp())
    active_student_ids = [
        attempts.students[index] for index in np.flatnonzero(np.bincount(attempts.student))
    ]
    abilities = {student_id: mining_result.ability[student_id] for student_id in active_student_ids}

    progress.start_step("Fitting the learner model", 65, 95)
    weak_student_ids = [student_id for student_id, group in abilities.items() if group == "weak"]
    give_up_point = merge_inherited_findings(
        course, mining_result.findings, len(active_student_ids)
    ).give_up_point
    learner_model = fit_learner_model(
        attempts,
        seed=0,
        hint_rate=compute_classic_hint_rate(attempts, weak_student_ids, give_up_point.mean),
    )

    progress.start_step("Publishing", 95, 100)
    outcome_text = f"Read {len(attempts):,} submissions by {len(active_student_ids):,} students."
    with transaction.atomic():
        publish_snapshot(course, now, mining_result.findings, learner_model, abilities)
        progress.update_run(
            status=JobStatus.FINISHED, percent=100, outcome=outcome_text, finished_at=timezone.now()
        )
    progress.report_progress(100, 100)
