"""Queries for one student's page in the staff area."""

from django.db.models import QuerySet

from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import QuestionSummary
from challenge.submissions.models import HintDecision, MarkOverride, Submission


def get_submission_history(
    student: Enrolment, question: QuestionSummary | None
) -> QuerySet[Submission]:
    """Return submissions newest first. A `question` of None means every question."""
    submissions = student.submissions.select_related("diagnosis").prefetch_related("hints")
    if question:
        submissions = submissions.filter(question_id=question.id)
    return submissions.order_by(*Submission.NEWEST_FIRST)


def get_hints_before_submitting(
    student: Enrolment, question: QuestionSummary | None
) -> QuerySet[HintDecision]:
    hints = student.hints.filter(submission=None).order_by("-created_at")
    return hints.filter(question_id=question.id) if question else hints


def get_mark_overrides(student: Enrolment) -> QuerySet[MarkOverride]:
    return student.overrides.select_related("teacher").order_by("-pk")


def count_submissions(student: Enrolment) -> int:
    return student.submissions.count()
