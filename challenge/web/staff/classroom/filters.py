"""Request parameters and form fields that select from a teacher's students, classes and schools."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from challenge.courses.models import Classroom, Enrolment
from challenge.courses.queries.classrooms import (
    MAX_CHOICES,
    get_assignable_classrooms,
    get_classroom_choices,
    get_school_choices,
)
from challenge.courses.queries.enrolments import get_students_with_details
from challenge.courses.queries.student_filter import StudentFilter


def get_student_or_404(teacher: Enrolment, pk: int) -> Enrolment:
    students = get_students_with_details(teacher)
    student = get_object_or_404(students, pk=pk)
    student.course = teacher.course
    return student


def parse_student_filter(request: HttpRequest, teacher: Enrolment) -> StudentFilter:
    return StudentFilter(
        teacher,
        parse_id_parameter(request, "school"),
        parse_id_parameter(request, "classroom"),
        get_search_text(request),
    )


def get_search_text(request: HttpRequest) -> str:
    return request.GET.get("q", "").strip()[:100]


def parse_id_parameter(request: HttpRequest, name: str) -> int | None:
    raw_value = request.GET.get(name, "")
    if raw_value and not (raw_value.isdecimal() and len(raw_value) < 19):
        raise Http404
    return int(raw_value) if raw_value else None


def get_filter_context(student_filter: StudentFilter) -> dict[str, Any]:
    """Return the staff/classroom/filter.html template context for `student_filter`."""
    schools = list(get_school_choices(student_filter.teacher, student_filter.school_id))
    return {
        "student_filter": student_filter,
        "schools": schools,
        "has_more_schools": len(schools) == MAX_CHOICES,
        "classrooms": get_classroom_choices(
            student_filter.teacher, student_filter.classroom_id, student_filter.school_id
        ),
    }


class TeacherScopedForm(forms.Form):
    """Limit the `classroom` field to the teacher's classes; drop `school` if they have one."""

    def __init__(
        self, teacher: Enrolment, *args: Any, student: Enrolment | None = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        if isinstance(field := self.fields.get("classroom"), forms.ModelChoiceField):
            field.queryset = get_assignable_classrooms(teacher, student)
            school_id = student.school_id if student else None
            choices = get_classroom_choices(
                teacher, self.initial.get("classroom"), school_id, student
            )
            field.widget.choices = [("", field.empty_label), *choices]
        if not teacher.manages_course:
            self.fields.pop("school", None)
        self.school_choices = get_school_choices(teacher)


def create_classroom_field(
    empty_label: str, label: str = "Class"
) -> forms.ModelChoiceField[Classroom]:
    return forms.ModelChoiceField(None, label=label, required=False, empty_label=empty_label)


def create_school_field(help_text: str) -> forms.CharField:
    widget = forms.TextInput({"list": "schools", "autocomplete": "off"})
    return forms.CharField(required=False, max_length=200, help_text=help_text, widget=widget)
