"""Reads that only the API needs. Each is limited to one course."""

from django.db.models import F, QuerySet

from challenge.courses.models import Course, Enrolment, Role
from challenge.courses.queries import get_student_by_external_id, get_students
from challenge.courses.queries.catalogue import get_question_by_slug
from challenge.experiments.models import Experiment, Stage
from challenge.submissions.models import HintDecision, HintStatus, Submission


def get_students_with_classes(course: Course) -> QuerySet[Enrolment]:
    return get_students(course).select_related("school", "classroom")


def get_student_submissions(
    course: Course, external_id: str | None = None, question_slug: str | None = None
) -> QuerySet[Submission]:
    filters: dict[str, object] = {}
    if external_id is not None:
        filters["enrolment"] = get_student_by_external_id(course, external_id)
    if question_slug is not None:
        filters["question_id"] = get_question_by_slug(course, question_slug).id
    # Filtering by course too would make SQLite scan the course's index to find one student.
    return Submission.objects.filter(
        enrolment__role=Role.STUDENT, **filters or {"course": course}
    ).annotate(external_id=F("enrolment__external_id"), question_slug=F("question__slug"))


def get_visible_hints(course: Course) -> QuerySet[HintDecision]:
    """Return the students' hint decisions in `course`, except withheld ones, which would reveal the
    arm.
    """
    return (
        HintDecision.objects.exclude(status=HintStatus.WITHHELD)
        .filter(enrolment__course=course, enrolment__role=Role.STUDENT)
        .select_related("enrolment__course")
    )


def get_started_experiments(course: Course) -> QuerySet[Experiment]:
    return course.experiments.exclude(stage=Stage.DRAFT)
