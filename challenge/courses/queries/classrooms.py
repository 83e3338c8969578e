"""The classes and schools that a teacher may see, as lists, choices and counts."""

from collections.abc import Iterable

from django.db.models import Case, Count, QuerySet, When

from challenge.accounts.models import School
from challenge.courses.models import Classroom, Enrolment
from challenge.courses.permissions import (
    get_visible_classrooms,
    get_visible_schools,
    get_visible_students,
)

MAX_CHOICES = 300
"""A national course has too many classrooms and schools for one `select` element."""


def get_classrooms(teacher: Enrolment, school_id: int | None = None) -> QuerySet[Classroom]:
    classrooms = get_visible_classrooms(teacher).select_related("school")
    if school_id:
        classrooms = classrooms.filter(school_id=school_id)
    return classrooms.order_by("school__name", "name", "pk")


def get_assignable_classrooms(teacher: Enrolment, student: Enrolment | None) -> QuerySet[Classroom]:
    """Return the classrooms visible to `teacher`, plus the current classroom of `student`."""
    classrooms = get_classrooms(teacher)
    if student and student.classroom_id:
        classrooms |= Classroom.objects.filter(pk=student.classroom_id)
    return classrooms


def get_classroom_choices(
    teacher: Enrolment,
    classroom_id: int | None = None,
    school_id: int | None = None,
    student: Enrolment | None = None,
) -> list[tuple[int, str]]:
    """Return up to MAX_CHOICES classes, starting with `classroom_id` and those at `school_id`."""
    priority = Case(
        When(pk=classroom_id or 0, then=0), When(school=school_id or 0, then=1), default=2
    )
    classrooms = get_assignable_classrooms(teacher, student)
    ordered_classrooms = classrooms.order_by(priority, "school__name", "name")
    return [
        (pk, f"{name}, {school}" if school and teacher.manages_course else name)
        for pk, name, school in ordered_classrooms.values_list("pk", "name", "school__name")[
            :MAX_CHOICES
        ]
    ]


def search_schools(teacher: Enrolment, search_text: str) -> QuerySet[School]:
    return get_visible_schools(teacher).filter(name__icontains=search_text)


def get_school_choices(
    teacher: Enrolment, school_id: int | None = None
) -> QuerySet[School, tuple[int, str]]:
    """Return the id and name of up to MAX_CHOICES schools, starting with `school_id`."""
    priority = Case(When(pk=school_id or 0, then=0), default=1)
    schools = get_visible_schools(teacher).order_by(priority, "name")
    return schools.values_list("pk", "name")[:MAX_CHOICES]


def count_students_by_classroom(
    teacher: Enrolment, classrooms: Iterable[Classroom]
) -> dict[int, int]:
    return _count_rows_by_field(get_visible_students(teacher), "classroom", classrooms)


def count_students_by_school(teacher: Enrolment, schools: Iterable[School]) -> dict[int, int]:
    return _count_rows_by_field(get_visible_students(teacher), "school", schools)


def count_classrooms_by_school(teacher: Enrolment, schools: Iterable[School]) -> dict[int, int]:
    return _count_rows_by_field(get_visible_classrooms(teacher), "school", schools)


def _count_rows_by_field(
    rows: QuerySet[Enrolment] | QuerySet[Classroom], field_name: str, field_values: Iterable[object]
) -> dict[int, int]:
    matching_rows = rows.filter(**{f"{field_name}__in": list(field_values)}).order_by()
    return dict(matching_rows.values_list(field_name).annotate(Count("id")))
