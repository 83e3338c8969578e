"""Change week deadlines and extensions, and recompute the affected `late` flags and marks."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from challenge.common.exceptions import UserError
from challenge.courses.actions import lock_course
from challenge.courses.models import Course, Enrolment, Extension, Week
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.submissions.actions import marks
from challenge.submissions.models import Origin, Submission

WeekDates = Mapping[str, datetime | None]
"""Keyed by the names of `Week`'s date fields."""


@transaction.atomic
def set_week_dates(course: Course, dates_by_week: Mapping[int, WeekDates]) -> int:
    """Store `dates_by_week`, and return the number of changed `late` flags."""
    lock_course(course)
    for week_number, dates in dates_by_week.items():
        week, _ = Week.objects.update_or_create(
            {**dates, "edited_in_browser": True}, course=course, number=week_number
        )
        for opens_at, closes_at in (week.opens, week.closes), (week.exam_opens, week.exam_closes):
            if opens_at and closes_at and closes_at <= opens_at:
                raise UserError(
                    f"In week {week_number}, each closing time must be after its opening."
                )
    questions = get_catalogue(course).questions.values()
    return recompute_late_flags(
        course, (question for question in questions if question.week in dates_by_week)
    )


@transaction.atomic
def grant_extension(
    student: Enrolment, week: int, closes: datetime | None, exam_closes: datetime | None
) -> int:
    """Set an extension, or delete it if both times are None.

    Return the number of changed `late` flags.
    """
    course_week = student.course.weeks.filter(number=week).first() or Week()
    extended_deadlines = {"closes": closes, "exam_closes": exam_closes}
    for field_name, extended_deadline in extended_deadlines.items():
        deadline = getattr(course_week, field_name)
        if extended_deadline and deadline is None:
            raise UserError(f"Week {week} has no such deadline to extend.", field_name)
        if extended_deadline and extended_deadline <= deadline:
            raise UserError("An extension must end after the usual deadline.", field_name)
    if closes or exam_closes:
        Extension.objects.update_or_create(extended_deadlines, enrolment=student, week=week)
    else:
        student.extensions.filter(week=week).delete()
    questions = get_catalogue(student.course).questions.values()
    return sum(
        _update_late_flags(student.course, question, student)
        for question in questions
        if question.week == week
    )


def recompute_late_flags(course: Course, questions: Iterable[QuestionSummary]) -> int:
    """Scan all submissions to `questions`, and return the number of changed `late` flags."""
    return sum(_update_late_flags(course, question) for question in questions)


def recompute_student_late_flags(student: Enrolment) -> None:
    """Apply the student's current extensions to all their submissions."""
    submitted_question_ids = set(student.submissions.values_list("question_id", flat=True))
    questions_by_id = get_catalogue(student.course).by_id
    for question_id in submitted_question_ids:
        _update_late_flags(student.course, questions_by_id[question_id], student)


@transaction.atomic
def _update_late_flags(
    course: Course, question: QuestionSummary, student: Enrolment | None = None
) -> int:
    # Externally marked submissions are subject to the external site's deadlines.
    submissions = Submission.objects.filter(question_id=question.id, origin=Origin.SITE)
    if student:
        submissions = submissions.filter(enrolment=student)
    if question.closes is None:
        outdated_submissions = submissions.filter(late=True)
    else:
        deadline_field = "exam_closes" if question.exam else "closes"
        covering_extensions = Extension.objects.filter(
            enrolment=OuterRef("enrolment"),
            week=question.week,
            **{f"{deadline_field}__gte": OuterRef("submitted_at")},
        )
        is_late = Q(submitted_at__gt=question.closes) & ~Exists(covering_extensions)
        outdated_submissions = submissions.filter(
            (Q(late=True) & ~is_late) | (Q(late=False) & is_late)
        )
    student_ids = set(outdated_submissions.values_list("enrolment_id", flat=True))
    if not student_ids:
        return 0
    changed_count = outdated_submissions.update(late=Q(late=False))
    marks.recompute_progress(course, student_ids, question.id)
    return changed_count
