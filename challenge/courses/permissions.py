"""Access rules within a course."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from challenge.accounts.models import School
from challenge.courses.models import Classroom, Enrolment, Role

# For annotations only: the queries import this module.
lazy from challenge.courses.queries.catalogue import QuestionSummary


def get_visible_students(teacher: Enrolment) -> QuerySet[Enrolment]:
    if not teacher.is_teacher:
        return Enrolment.objects.none()
    students = Enrolment.objects.filter(course_id=teacher.course_id, role=Role.STUDENT)
    return students if teacher.school_id is None else students.filter(school_id=teacher.school_id)


def get_visible_classrooms(teacher: Enrolment) -> QuerySet[Classroom]:
    if not teacher.is_teacher:
        return Classroom.objects.none()
    classrooms = Classroom.objects.filter(course_id=teacher.course_id)
    return (
        classrooms if teacher.school_id is None else classrooms.filter(school_id=teacher.school_id)
    )


def get_visible_schools(teacher: Enrolment) -> QuerySet[School]:
    """Return the schools in the course of `teacher`, or only `teacher.school` if it is set."""
    if teacher.school_id is not None:
        return School.objects.filter(pk=teacher.school_id)
    enrolment_school_ids = Enrolment.objects.filter(course_id=teacher.course_id).values("school_id")
    classroom_school_ids = get_visible_classrooms(teacher).values("school_id")
    return School.objects.filter(Q(pk__in=enrolment_school_ids) | Q(pk__in=classroom_school_ids))


def get_resettable_students(teacher: Enrolment) -> QuerySet[Enrolment]:
    """Return the students visible to `teacher`, except users who are staff in any course."""
    teacher_enrolments = Enrolment.objects.filter(user_id=OuterRef("user_id"), role=Role.TEACHER)
    is_unprivileged = Q(user__is_teacher=False, user__is_admin=False) & ~Exists(teacher_enrolments)
    return get_visible_students(teacher).filter(Q(user=None) | is_unprivileged)


def can_open_question(enrolment: Enrolment, question: QuestionSummary, now: datetime) -> bool:
    return enrolment.is_teacher or question.is_released(now)
