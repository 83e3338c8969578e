"""Exam marks over a chosen set of submissions, by the same rule as the stored marks."""

from django.db.models import QuerySet

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.models import Submission
from challenge.submissions.queries.progress import PROGRESS_COLUMNS, compute_progress_rows

MARK_INDEX = PROGRESS_COLUMNS.index("mark")


def compute_exam_marks(
    course: Course, submissions: QuerySet[Submission]
) -> dict[tuple[int, int], float]:
    """Return marks by (enrolment id, question id), ignoring overrides.

    A pair with no on-time verdict is absent.
    """
    exam_question_ids = [
        question.id for question in get_catalogue(course).by_id.values() if question.exam
    ]
    rows = compute_progress_rows(course, submissions.filter(question_id__in=exam_question_ids))
    return {row[:2]: row[MARK_INDEX] for row in rows if row[MARK_INDEX] is not None}
