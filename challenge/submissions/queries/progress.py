"""Compute progress and marks from submissions, without storing them."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.models import Submission
from mining.marks import FULL_MARK, compute_pass_mark

PROGRESS_COLUMNS = (
    "enrolment_id",
    "question_id",
    "submissions",
    "failures",
    "passed",
    "mark",
    "last_at",
)


def compute_progress_rows(
    course: Course, submissions: QuerySet[Submission]
) -> list[tuple[Any, ...]]:
    """Return one tuple of `PROGRESS_COLUMNS` per student and question in `submissions`."""
    rows = (
        submissions.filter(passed__isnull=False)
        .order_by("enrolment_id", "question_id", *Submission.OLDEST_FIRST)
        .annotate(last_at=Cast("submitted_at", TextField()))
        .values_list("enrolment_id", "question_id", "passed", "score", "late", "last_at")
    )
    return list(aggregate_progress(course, rows))


def aggregate_progress(
    course: Course, rows: Iterable[tuple[Any, ...]]
) -> Iterator[tuple[Any, ...]]:
    exam_question_ids = {
        question.id for question in get_catalogue(course).questions.values() if question.exam
    }
    for (enrolment_id, question_id), submission_rows in groupby(rows, itemgetter(0, 1)):
        submission_count = failure_count = 0
        has_passed = False
        mark: float | None = None
        last_submitted_at: str | None = None
        for _, _, passed, score, is_late, submitted_at in submission_rows:
            submission_count += 1
            last_submitted_at = submitted_at
            if not is_late:
                if question_id in exam_question_ids:
                    submission_mark = FULL_MARK * score
                else:
                    submission_mark = compute_pass_mark(failure_count) if passed else 0
                mark = max(mark or 0.0, float(submission_mark))
            has_passed = has_passed or passed
            failure_count += not has_passed
        yield (
            enrolment_id,
            question_id,
            submission_count,
            failure_count,
            has_passed,
            mark,
            last_submitted_at,
        )
