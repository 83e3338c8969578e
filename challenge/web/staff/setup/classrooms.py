from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from challenge.courses.actions import classrooms
from challenge.courses.actions.schools import rename_school
from challenge.courses.models import Enrolment
from challenge.courses.permissions import get_visible_classrooms, get_visible_schools
from challenge.courses.queries.classrooms import (
    count_classrooms_by_school,
    count_students_by_classroom,
    count_students_by_school,
    get_classrooms,
    search_schools,
)
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import manager_required, teacher_required
from challenge.web.staff.classroom.filters import get_search_text, parse_id_parameter
from challenge.web.staff.setup.forms import ClassroomForm, SchoolForm
from challenge.web.user_errors import add_errors_to_form


@teacher_required
def manage_classrooms(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    form = ClassroomForm(teacher, request.POST or None)
    if form.is_valid():
        with add_errors_to_form(form):
            new_classroom = classrooms.save_classroom(teacher, **form.cleaned_data)
            return redirect("staff:classroom", teacher.course.slug, new_classroom.pk)
    page = get_requested_page(
        request, get_classrooms(teacher, parse_id_parameter(request, "school"))
    )
    student_counts = count_students_by_classroom(teacher, page)
    rows = [(classroom, student_counts.get(classroom.pk, 0)) for classroom in page]
    return render(request, "staff/setup/classes.html", {"form": form, "page": page, "rows": rows})


@teacher_required
def edit_classroom(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    classroom = get_object_or_404(get_classrooms(teacher), pk=pk)
    form = ClassroomForm(
        teacher, request.POST or None, initial={"name": classroom.name, "school": classroom.school}
    )
    if form.is_valid():
        with add_errors_to_form(form):
            classrooms.save_classroom(teacher, classroom=classroom, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("staff:classroom", teacher.course.slug, pk)
        classroom.refresh_from_db()
    student_count = count_students_by_classroom(teacher, [classroom]).get(classroom.pk, 0)
    context = {
        "classroom": classroom,
        "form": form,
        "student_count": student_count,
        "site_url": settings.SITE_URL,
    }
    return render(request, "staff/setup/classroom.html", context)


@teacher_required
@require_POST
def update_join_code(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    classroom = get_object_or_404(get_visible_classrooms(teacher), pk=pk)
    match request.POST.get("action"):
        case "renew":
            classrooms.renew_join_code(classroom)
            messages.success(request, "The class has a new code. The old one no longer works.")
        case "open" | "close" as action:
            classrooms.set_accepts_joins(classroom, action == "open")
    return redirect("staff:classroom", teacher.course.slug, pk)


@teacher_required
@require_POST
def delete_classroom(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    classroom = get_object_or_404(get_visible_classrooms(teacher), pk=pk)
    classrooms.delete_classroom(classroom)
    messages.success(request, f"{classroom.name} has been deleted. Its students keep their work.")
    return redirect("staff:people", teacher.course.slug)


@manager_required
def list_schools(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    page = get_requested_page(request, search_schools(teacher, get_search_text(request)))
    student_counts = count_students_by_school(teacher, page)
    classroom_counts = count_classrooms_by_school(teacher, page)
    rows = [
        (school, classroom_counts.get(school.pk, 0), student_counts.get(school.pk, 0))
        for school in page
    ]
    return render(request, "staff/setup/schools.html", {"page": page, "rows": rows})


@manager_required
def edit_school(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    school = get_object_or_404(get_visible_schools(teacher), pk=pk)
    form = SchoolForm(request.POST or None, initial={"name": school.name})
    if form.is_valid():
        with add_errors_to_form(form):
            rename_school(teacher, school, form.cleaned_data["name"])
            messages.success(request, "The school has been renamed.")
            return redirect("staff:schools", teacher.course.slug)
        school.refresh_from_db()
    return render(request, "staff/setup/school.html", {"school": school, "form": form})
