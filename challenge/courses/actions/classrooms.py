"""Writes for classrooms and their membership. Students inherit their classroom's school."""

from django.db import transaction

from challenge.common.exceptions import UserError
from challenge.courses.actions.logins import rename_logins
from challenge.courses.actions.schools import resolve_school
from challenge.courses.models import Classroom, Enrolment
from challenge.courses.models.people import new_join_code
from challenge.courses.permissions import get_visible_classrooms, get_visible_students


@transaction.atomic
def save_classroom(
    teacher: Enrolment, name: str, school: str = "", classroom: Classroom | None = None
) -> Classroom:
    classroom = classroom or Classroom(course_id=teacher.course_id)
    previous_school_id = classroom.school_id
    classroom.name, classroom.school = " ".join(name.split()), resolve_school(teacher, school)
    other_classrooms = (
        get_visible_classrooms(teacher).filter(school=classroom.school).exclude(pk=classroom.pk)
    )
    if other_classrooms.filter(name__iexact=classroom.name).exists():
        raise UserError(f"There is already a class called {classroom.name}.", "name")
    classroom.save()
    if classroom.school_id != previous_school_id:
        classroom.students.update(school=classroom.school)
    return classroom


def delete_classroom(classroom: Classroom) -> None:
    """Delete `classroom`. Its students remain enrolled, with `classroom` set to None."""
    classroom.delete()


def renew_join_code(classroom: Classroom) -> None:
    classroom.join_code = new_join_code()
    classroom.save(update_fields=["join_code"])


def set_accepts_joins(classroom: Classroom, accepts_joins: bool) -> None:
    classroom.accepts_joins = accepts_joins
    classroom.save(update_fields=["accepts_joins"])


@transaction.atomic
def update_student(
    teacher: Enrolment, student: Enrolment, name: str, classroom: Classroom | None, school: str = ""
) -> None:
    if not get_visible_students(teacher).filter(pk=student.pk).exists():
        raise UserError("That is not one of your students.")
    student.name, student.classroom = name, classroom
    student.school = (classroom and classroom.school) or resolve_school(teacher, school)
    student.save(update_fields=["name", "classroom", "school"])
    rename_logins(teacher)
