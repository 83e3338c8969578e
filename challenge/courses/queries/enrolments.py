"""Reads of enrolments, classes and schools."""

from django.db.models import QuerySet

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.common.sql import fetch_instance
from challenge.courses.models import Classroom, Course, Enrolment, Role
from challenge.courses.permissions import get_visible_students


def get_students(course: Course) -> QuerySet[Enrolment]:
    return Enrolment.objects.filter(course=course, role=Role.STUDENT)


def get_student_by_external_id(course: Course, external_id: str) -> Enrolment:
    if student := course.enrolments.filter(role=Role.STUDENT, external_id=external_id).first():
        return student
    raise UserError(f"There is no student {external_id!r} in {course.slug}.", "student")


def find_student_by_id_or_username(
    students: QuerySet[Enrolment], identifier: str
) -> Enrolment | None:
    username = User.normalize_username(identifier)
    return (
        students.filter(external_id=identifier).first()
        or students.filter(user__username=username).first()
    )


def find_enrolment(user: User, course_slug: str) -> Enrolment | None:
    condition = "user_id = %s AND course.slug = %s"
    return fetch_instance(Enrolment, condition, user.pk, course_slug, related="course")


def get_classroom_by_join_code(code: str) -> Classroom:
    normalized_code = "".join(filter(str.isalnum, code)).upper()
    open_classrooms = Classroom.objects.filter(accepts_joins=True).select_related("course")
    if classroom := open_classrooms.filter(join_code=normalized_code).first():
        return classroom
    raise UserError("That class code does not work. Check it with your teacher.", "code")


def get_enrolments(user: User) -> QuerySet[Enrolment]:
    return user.enrolments.select_related("course").order_by("course__title")


def get_students_with_details(teacher: Enrolment) -> QuerySet[Enrolment]:
    return get_visible_students(teacher).select_related("user", "school", "classroom")


def prefetch_student_details(students: QuerySet[Enrolment]) -> QuerySet[Enrolment]:
    """Return `students` with `user`, `classroom` and `school` prefetched."""
    return students.prefetch_related("user", "classroom", "school")
