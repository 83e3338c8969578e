"""Recompute marks when a course's content changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.submissions.actions import marks
from challenge.submissions.actions.deadlines import recompute_late_flags


@contextmanager
def recompute_marks_on_change(course_slug: str) -> Iterator[None]:
    """Wrap a block that may change deadlines or `exam` flags, and recompute affected marks."""
    with transaction.atomic():
        course = Course.objects.select_for_update().filter(slug=course_slug).first()
        old_questions = get_catalogue(course).by_id if course else {}
        yield
        if course is None:
            return
        course.refresh_from_db()
        new_questions = get_catalogue(course).by_id
        question_pairs = [
            (old_question, new_questions[pk]) for pk, old_question in old_questions.items()
        ]
        recompute_late_flags(
            course,
            (
                new_question
                for old_question, new_question in question_pairs
                if _get_deadline_key(old_question) != _get_deadline_key(new_question)
            ),
        )
        for question in (
            new_question
            for old_question, new_question in question_pairs
            if old_question.exam != new_question.exam
        ):
            submissions = course.submissions.filter(question_id=question.id)
            marks.recompute_progress(
                course, submissions.values_list("enrolment_id", flat=True), question.id
            )


def _get_deadline_key(question: QuestionSummary) -> tuple[object, ...]:
    # Extensions depend on `question.week` and `question.exam`.
    return question.closes, question.week, question.exam
