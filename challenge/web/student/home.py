from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from challenge.courses.models import Enrolment
from challenge.courses.permissions import can_open_question
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.courses.queries.deadlines import apply_extension, get_extensions
from challenge.experiments.queries import get_study_notices
from challenge.submissions.models import Progress
from challenge.submissions.queries.submissions import get_progress_by_question
from challenge.web.permissions import enrolment_required
from mining.marks import FULL_MARK


@dataclass(frozen=True)
class QuestionRow:
    question: QuestionSummary
    progress: Progress | None
    is_released: bool
    deadline: datetime | None
    is_closed: bool

    @property
    def mark(self) -> float:
        return (self.progress.mark or 0) if self.progress else 0

    @property
    def is_pending(self) -> bool:
        if self.progress and self.progress.passed:
            return False
        attempt_count = self.progress.submissions if self.progress else 0
        return not (
            self.question.exam and (self.is_closed or attempt_count >= self.question.attempts)
        )


@dataclass(frozen=True)
class WeekSection:
    number: int
    practice: list[QuestionRow]
    exam: list[QuestionRow]
    opens: datetime | None
    """The earliest release time of the week's unreleased questions."""

    @property
    def passed_count(self) -> int:
        return sum(bool(row.progress and row.progress.passed) for row in self.practice)


@enrolment_required
def show_home(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    now = timezone.now()
    week_sections = _build_weeks(enrolment, now)
    rows = [
        row for week in week_sections for row in (*week.practice, *week.exam) if row.is_released
    ]
    context = {
        "study_notices": get_study_notices(enrolment, now),
        "weeks": week_sections,
        "next_row": min(
            (row for row in rows if row.is_pending), key=_get_priority_key, default=None
        ),
        "total_marks": sum(row.mark for row in rows),
        "max_marks": FULL_MARK * len(rows),
    }
    return render(request, "student/home.html", context)


def _get_priority_key(row: QuestionRow) -> tuple[bool, bool, float]:
    """Return the sort key of `row`: open questions first, then exams with a deadline, then the most
    recently attempted.
    """
    is_exam, progress = row.question.exam, row.progress
    last_attempt_at = progress.last_at if progress and not is_exam else None
    return (
        row.is_closed,
        not (is_exam and row.deadline),
        -last_attempt_at.timestamp() if last_attempt_at else 0,
    )


def _build_weeks(enrolment: Enrolment, now: datetime) -> list[WeekSection]:
    progress_by_question_id = get_progress_by_question(enrolment)
    extensions_by_week = get_extensions(enrolment)
    week_sections = []
    for week_number, questions in groupby(
        get_catalogue(enrolment.course).active_questions, lambda question: question.week
    ):
        rows, release_times = [], []
        for question in questions:
            if can_open_question(enrolment, question, now):
                deadline = apply_extension(question, extensions_by_week.get(week_number))
                is_closed = deadline is not None and deadline < now
                is_released = question.is_released(now)
                rows.append(
                    QuestionRow(
                        question,
                        progress_by_question_id.get(question.id),
                        is_released,
                        deadline,
                        is_closed,
                    )
                )
            elif question.opens:
                release_times.append(question.opens)
        if rows or release_times:
            practice_rows = [row for row in rows if not row.question.exam]
            exam_rows = [row for row in rows if row.question.exam]
            week_sections.append(
                WeekSection(week_number, practice_rows, exam_rows, min(release_times, default=None))
            )
    return week_sections
