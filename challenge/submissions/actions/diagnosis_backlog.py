"""Nightly diagnosis of failed submissions that were marked externally."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Max, QuerySet

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.diagnosis.columns import (
    compute_failing_verdict,
    compute_static_columns,
    get_current_verdict,
)
from challenge.submissions.models import Diagnosis, Submission
from challenge.submissions.programs.jobs import LIVE_BUDGET
from challenge.submissions.programs.sandbox import get_shared_judge
from judge import Judge, JudgeFault

logger = logging.getLogger(__name__)

MAX_PROGRAMS_PER_RUN = 5_000
BACKLOG_TIMEOUT = timedelta(minutes=15)


def diagnose_backlog(course: Course, on_progress: Callable[[int, int], None] | None = None) -> int:
    """Diagnose undiagnosed failures, newest first, and return the number of diagnoses stored.

    Programs beyond `MAX_PROGRAMS_PER_RUN` or `BACKLOG_TIMEOUT` are deferred to the next run.
    """
    undiagnosed_submissions = course.submissions.filter(passed=False, diagnosis=None).exclude(
        digest=""
    )
    distinct_programs = (
        undiagnosed_submissions.values("question_id", "digest")
        .annotate(last=Max("id"))
        .order_by("-last")
    )
    representative_ids = list(
        distinct_programs.values_list("last", flat=True)[:MAX_PROGRAMS_PER_RUN]
    )
    duplicate_ids = _group_duplicate_ids(undiagnosed_submissions, representative_ids)
    catalogue = get_catalogue(course)
    judge: Judge | None = get_shared_judge()
    deadline, stored_count = time.monotonic() + BACKLOG_TIMEOUT.total_seconds(), 0
    for processed_count, submission_id in enumerate(representative_ids, 1):
        if time.monotonic() > deadline:
            break
        if submission := Submission.objects.filter(pk=submission_id).first():
            question = catalogue.get_body(submission.question_id)
            verdict = get_current_verdict(submission, question)
            try:
                if judge and not verdict:
                    # The program is known to fail, so cap the time spent on infinite loops.
                    limits = LIVE_BUDGET.cap_limits(question.spec.limits)
                    spec = replace(question.spec, limits=limits)
                    verdict = compute_failing_verdict(judge, submission.code, spec)
            except JudgeFault as error:
                logger.warning("Diagnosing without the judge: %s", error)
                judge = None
            columns = compute_static_columns(submission.code, question, verdict)
            rows = [Diagnosis(submission_id=pk, **columns) for pk in duplicate_ids[submission_id]]
            with suppress(IntegrityError), transaction.atomic():
                stored_count += len(Diagnosis.objects.bulk_create(rows, 500, ignore_conflicts=True))
        if on_progress:
            on_progress(processed_count, len(representative_ids))
    return stored_count


def _group_duplicate_ids(
    undiagnosed_submissions: QuerySet[Submission], representative_ids: list[int]
) -> dict[int, list[int]]:
    """Map each of `representative_ids` to all ids with the same question and source digest."""
    duplicate_ids: dict[int, list[int]] = {
        submission_id: [] for submission_id in representative_ids
    }
    groups: dict[tuple[int, str], list[int]] = {}
    rows = undiagnosed_submissions.order_by("-id").values_list("id", "question_id", "digest")
    for submission_id, question_id, digest in rows.iterator():
        if submission_id in duplicate_ids:
            groups[question_id, digest] = duplicate_ids[submission_id]
        groups.get((question_id, digest), []).append(submission_id)
    return duplicate_ids
