"""Create and rename the schools of a course."""

from django.db import transaction

from challenge.accounts.actions import get_or_create_school
from challenge.accounts.models import School
from challenge.common.exceptions import UserError
from challenge.courses.models import Classroom, Enrolment, Role


def resolve_school(teacher: Enrolment, name: str) -> School | None:
    """Return the school called `name`, or the teacher's own if they are restricted to one."""
    if not teacher.manages_course:
        return teacher.school
    return get_or_create_school(name) if name.strip() else None


@transaction.atomic
def rename_school(manager: Enrolment, school: School, name: str) -> None:
    """Rename `school`. It is site-wide, so `manager` must manage every course that uses it."""
    manager_enrolments = Enrolment.objects.filter(
        user=manager.user_id, role=Role.TEACHER, school=None
    )
    for model in (Enrolment, Classroom):
        referencing_rows = model.objects.filter(school=school)
        if referencing_rows.exclude(course__in=manager_enrolments.values("course")).exists():
            raise UserError("A course that you do not manage has this school too.")
    school.name = " ".join(name.split())
    if School.objects.filter(name__iexact=school.name).exclude(pk=school.pk).exists():
        raise UserError(f"There is already a school called {school.name}.", "name")
    school.save()
