from django.forms import CheckboxInput
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from challenge.courses.actions.logins import issue_credentials
from challenge.courses.actions.roster import PossibleDuplicateError, add_student
from challenge.courses.models import Enrolment
from challenge.courses.queries.enrolments import prefetch_student_details
from challenge.courses.queries.logins import get_students_awaiting_credentials
from challenge.courses.roster.parsing import RosterEntry
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import teacher_required
from challenge.web.staff.classroom.filters import (
    get_filter_context,
    parse_id_parameter,
    parse_student_filter,
)
from challenge.web.staff.setup.forms import CredentialsForm, StudentForm
from challenge.web.user_errors import add_errors_to_form


@teacher_required
def list_students(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    student_filter = parse_student_filter(request, teacher)
    page = get_requested_page(request, prefetch_student_details(student_filter.students))
    return render(
        request, "staff/setup/students.html", get_filter_context(student_filter) | {"page": page}
    )


@teacher_required
def create_student(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    form = StudentForm(teacher, request.POST or None, initial=get_initial_classroom(request))
    if form.is_valid():
        form_data = dict(form.cleaned_data)
        classroom, is_distinct = form_data.pop("classroom"), form_data.pop("is_distinct")
        with add_errors_to_form(form):
            try:
                credentials = add_student(
                    teacher, RosterEntry(**form_data), classroom, is_distinct=is_distinct
                )
            except PossibleDuplicateError:
                form.fields["is_distinct"].widget = CheckboxInput()
                raise
            return render(request, "staff/setup/slips.html", {"issued_credentials": [credentials]})
    return render(request, "staff/setup/new_student.html", {"form": form})


@teacher_required
def print_credentials(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    form = CredentialsForm(teacher, request.POST or None, initial=get_initial_classroom(request))
    if form.is_valid():
        with add_errors_to_form(form):
            scope, classroom = form.cleaned_data["who"], form.cleaned_data["classroom"]
            credentials = issue_credentials(teacher, scope, classroom)
            pending_count = get_students_awaiting_credentials(teacher, classroom=classroom).count()
            return render(
                request,
                "staff/setup/slips.html",
                {"issued_credentials": credentials, "pending_count": pending_count},
            )
    context = {"form": form, "pending_count": get_students_awaiting_credentials(teacher).count()}
    return render(request, "staff/setup/make_slips.html", context)


def get_initial_classroom(request: HttpRequest) -> dict[str, int | None]:
    return {"classroom": parse_id_parameter(request, "classroom")}
