"""Students that an external site identifies by id. Their enrolments have no user."""

from collections.abc import Sequence
from functools import cache

from django.db import transaction

from challenge.accounts.actions import get_or_create_school
from challenge.accounts.models import School
from challenge.common.exceptions import UserError
from challenge.common.sql import fetch_instance
from challenge.courses.actions import ensure_students
from challenge.courses.actions.loading import Fields
from challenge.courses.models import Classroom, Course, Enrolment, Role


def get_or_create_student(course: Course, external_id: str) -> Enrolment:
    """Return the student with `external_id`, enrolling them if missing."""
    condition = "course_id = %s AND external_id = %s AND role = %s"
    if student := fetch_instance(Enrolment, condition, course.pk, external_id, Role.STUDENT.value):
        student.course = course
        return student
    return get_or_create_students(course, [external_id])[0]


def get_or_create_students(
    course: Course, external_ids: Sequence[str], field: str = "student"
) -> list[Enrolment]:
    """Return one student for each of `external_ids`, enrolling missing ones without a user.

    Call inside a transaction, so that a UserError also rolls back the new enrolments.
    """
    enrolments = course.enrolments.filter(external_id__in=set(external_ids))
    enrolments_by_id = {enrolment.external_id: enrolment for enrolment in enrolments}
    if new_ids := set(external_ids) - enrolments_by_id.keys():
        ensure_students(course, new_ids)
        enrolments_by_id = {enrolment.external_id: enrolment for enrolment in enrolments.all()}
    for row_index, external_id in enumerate(external_ids):
        if enrolments_by_id[external_id].is_teacher:
            raise UserError(
                "That id belongs to a teacher of the course.", field, row_index=row_index
            )
    return [enrolments_by_id[external_id] for external_id in external_ids]


@transaction.atomic
def save_students(course: Course, rows: Sequence[Fields]) -> list[Enrolment]:
    """Create or update a student in `course` for each of `rows`, and return the enrolments.

    Each row has the key `id`, and optionally `name`, `school` and `classroom`.
    """

    @cache
    def resolve_school(name: str) -> School | None:
        return get_or_create_school(name) if name.strip() else None

    @cache
    def resolve_classroom(name: str, school_id: int | None) -> Classroom | None:
        if not (name := " ".join(name.split())):
            return None
        existing_classroom = course.classrooms.filter(name__iexact=name, school=school_id).first()
        return existing_classroom or course.classrooms.create(
            name=name, school_id=school_id, accepts_joins=False
        )

    students = get_or_create_students(course, [row["id"] for row in rows], "id")
    for student, row in zip(students, rows, strict=True):
        previous_school_id = student.school_id
        student.name = row.get("name", student.name)
        if "school" in row:
            student.school = resolve_school(row["school"])
        if "classroom" in row or student.school_id != previous_school_id:
            student.classroom = resolve_classroom(row.get("classroom", ""), student.school_id)
    # An upsert is many times faster than `bulk_update`.
    Enrolment.objects.bulk_create(
        sorted(set(students), key=lambda student: student.pk),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["name", "school", "classroom"],
    )
    return students
