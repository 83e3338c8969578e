"""Derive each student's marks at a point in time from their submissions.

Mark overrides are ignored, since a teacher may know a student's arm.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import Case, IntegerField, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Coalesce
from numpy.typing import NDArray

from challenge.courses.models import Course
from challenge.submissions.models import Status, Submission
from challenge.submissions.queries.committed import build_committed_filter
from challenge.submissions.queries.exam_marks import compute_exam_marks
from mining.arrays import Floats
from mining.attempts import Attempts, QuestionFacts
from mining.classic.tally import AttemptSummary, summarize_attempts

NO_PERIOD = -1
NO_VERDICT = -1
ROW_DTYPE = np.dtype(
    [
        ("student", np.int64),
        ("question", np.int64),
        ("verdict", np.int8),
        ("on_time", np.bool_),
        ("period", np.int8),
    ]
)


@dataclass(frozen=True)
class SubmissionArray:
    """Submissions, oldest first. `student` is an index and `question` an id."""

    student_count: int
    rows: NDArray[np.void]

    def find_active_students(self, period: int) -> NDArray[np.bool_]:
        students = self.rows["student"][self.rows["period"] == period]
        return np.bincount(students, minlength=self.student_count) > 0

    def build_attempt_summary(self, question_ids: Sequence[int]) -> AttemptSummary:
        is_marked = (self.rows["verdict"] != NO_VERDICT) & self.rows["on_time"]
        rows = self.rows[is_marked & np.isin(self.rows["question"], question_ids)]
        attempts = Attempts(
            students=("",) * self.student_count,
            questions=tuple(QuestionFacts(str(pk), ()) for pk in sorted(question_ids)),
            topics=(),
            student=rows["student"].astype(np.int32),
            question=np.searchsorted(sorted(question_ids), rows["question"]).astype(np.int32),
            passed=rows["verdict"] == 1,
            time=np.full(len(rows), np.nan),
            diagnosed=np.full(len(rows), -1, dtype=np.int32),
        )
        return summarize_attempts(attempts)


def load_submissions(
    course: Course, student_ids: Sequence[int], until: datetime, period_starts: Sequence[datetime]
) -> SubmissionArray:
    """Load submissions before `until`. `student_ids` and `period_starts` must be ascending.

    A submission with no timestamp has the period `NO_PERIOD`.
    """
    descending_start_times = reversed(list(enumerate(period_starts)))
    period_cases = [
        When(submitted_at__gte=start_time, then=index)
        for index, start_time in descending_start_times
    ]
    submissions = (
        _filter_submissions(course, until)
        .order_by(*Submission.OLDEST_FIRST)
        .values_list(
            "enrolment_id",
            "question_id",
            Coalesce(Cast("passed", IntegerField()), NO_VERDICT),
            1 - Cast("late", IntegerField()),
            Case(*period_cases, default=Value(NO_PERIOD)),
        )
    )
    rows = np.fromiter(submissions.iterator(chunk_size=20_000), ROW_DTYPE)
    rows = rows[np.isin(rows["student"], student_ids)]
    rows["student"] = np.searchsorted(student_ids, rows["student"])
    return SubmissionArray(len(student_ids), rows)


def sum_exam_marks(
    course: Course, student_ids: Sequence[int], until: datetime, question_ids: Sequence[int]
) -> Floats:
    submissions = _filter_submissions(course, until).filter(question_id__in=question_ids)
    totals_by_student: dict[int, float] = defaultdict(float)
    for (student_id, _), mark in compute_exam_marks(course, submissions).items():
        totals_by_student[student_id] += mark
    return np.array([totals_by_student[student_id] for student_id in student_ids], np.float64)


def get_students_awaiting_verdicts(course: Course, until: datetime) -> set[int]:
    pending_submissions = course.submissions.filter(
        passed=None, status__in=[Status.QUEUED, Status.JUDGING], submitted_at__lt=until
    )
    return set(pending_submissions.values_list("enrolment_id", flat=True))


def compute_means(totals: Floats, counts: Floats | int) -> Floats:
    """Return `totals / counts`, with NaN where a count is zero."""
    return np.asarray(totals / np.where(np.asarray(counts) > 0, counts, np.nan))


def _filter_submissions(course: Course, until: datetime) -> QuerySet[Submission]:
    is_earlier = Q(submitted_at__lt=until) | Q(submitted_at=None)
    return course.submissions.filter(build_committed_filter(course), is_earlier)
