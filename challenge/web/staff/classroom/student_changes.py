"""Views that modify or erase one student."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from challenge.courses.actions.classrooms import update_student
from challenge.courses.actions.logins import reset_password
from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.deadlines import get_effective_extensions, get_weeks_with_deadlines
from challenge.courses.queries.logins import can_reset_password
from challenge.privacy.actions.erasure import SCRUB_PENDING_MESSAGE, erase_student
from challenge.submissions.actions.deadlines import grant_extension
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.queries.submissions import find_progress
from challenge.web.permissions import teacher_required
from challenge.web.staff.classroom.filters import get_student_or_404, parse_id_parameter
from challenge.web.staff.classroom.forms import (
    EraseForm,
    ExtensionForm,
    MarkForm,
    StudentDetailsForm,
)
from challenge.web.user_errors import add_errors_to_form, add_errors_to_messages


@teacher_required
def edit_details(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    student = get_student_or_404(teacher, pk)
    initial = {"name": student.name, "classroom": student.classroom_id, "school": student.school}
    form = StudentDetailsForm(teacher, request.POST or None, initial=initial, student=student)
    if form.is_valid():
        with add_errors_to_form(form):
            update_student(teacher, student, **form.cleaned_data)
            return _redirect_to_student(request, student, "Saved.")
    return render(request, "staff/classroom/details.html", {"student": student, "form": form})


@teacher_required
def reset_student_password(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    student = get_student_or_404(teacher, pk)
    if request.method == "POST":
        with add_errors_to_messages(request):
            return render(
                request,
                "staff/setup/slips.html",
                {"issued_credentials": [reset_password(teacher, student)]},
            )
    context = {"student": student, "can_reset": can_reset_password(teacher, student)}
    return render(request, "staff/classroom/password.html", context)


@teacher_required
def edit_mark(request: HttpRequest, teacher: Enrolment, pk: int, question_id: int) -> HttpResponse:
    student = get_student_or_404(teacher, pk)
    if not (question := get_catalogue(teacher.course).by_id.get(question_id)):
        raise Http404
    progress = find_progress(student, question)
    form = MarkForm(request.POST or None, initial={"mark": progress and progress.mark})
    if form.is_valid():
        with add_errors_to_form(form):
            override_mark(teacher, student, question_id, **form.cleaned_data)
            return _redirect_to_student(
                request, student, f"The mark for {question.title} has been changed."
            )
    context = {"student": student, "question": question, "form": form}
    return render(request, "staff/classroom/mark.html", context)


@teacher_required
def edit_extension(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    student = get_student_or_404(teacher, pk)
    weeks_by_number = get_weeks_with_deadlines(teacher.course)
    extensions_by_week = get_effective_extensions(student)
    week_number = parse_id_parameter(request, "week")
    if week_number is None or week_number not in weeks_by_number:
        rows = [(week, extensions_by_week.get(week.number)) for week in weeks_by_number.values()]
        context = {"student": student, "rows": rows}
        return render(request, "staff/classroom/extensions.html", context)
    form = ExtensionForm(
        request.POST or None, weeks_by_number[week_number], extensions_by_week.get(week_number)
    )
    if form.is_valid():
        with add_errors_to_form(form):
            form_data = form.cleaned_data
            submission_count = grant_extension(
                student, week_number, form_data.get("closes"), form_data.get("exam_closes")
            )
            return _redirect_to_student(
                request, student, f"Saved. {describe_recount(submission_count)}"
            )
    context = {"student": student, "week": weeks_by_number[week_number], "form": form}
    return render(request, "staff/classroom/extension.html", context)


@teacher_required
def confirm_erasure(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    student = get_student_or_404(teacher, pk)
    form = EraseForm(request.POST or None)
    if form.is_valid():
        if form.cleaned_data["student"].split() == student.external_id.split():
            is_scrubbed = erase_student(student)
            messages.success(request, "The student's data has been erased.")
            if not is_scrubbed:
                messages.info(request, SCRUB_PENDING_MESSAGE)
            return redirect("staff:students", teacher.course.slug)
        form.add_error("student", "That is not their id.")
    return render(request, "staff/classroom/erase.html", {"student": student, "form": form})


def describe_recount(submission_count: int) -> str:
    if not submission_count:
        return "No marks changed."
    plural_suffix = pluralize(submission_count)
    return f"Marks were worked out again for {submission_count:,} submission{plural_suffix}."


def _redirect_to_student(request: HttpRequest, student: Enrolment, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("staff:student", student.course.slug, student.pk)
