from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise, product

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from challenge.courses.actions.courses import update_course_settings
from challenge.courses.models import Enrolment, Week
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.courses import get_weeks
from challenge.experiments.queries import find_experiment_in_progress
from challenge.submissions.actions.deadlines import set_week_dates
from challenge.web.permissions import manager_required
from challenge.web.staff.classroom.student_changes import describe_recount
from challenge.web.staff.setup.forms import CourseForm, WeekForm
from challenge.web.user_errors import add_errors_to_messages


@manager_required
def edit_settings(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    course, experiment = teacher.course, find_experiment_in_progress(teacher.course)
    form = CourseForm(request.POST or None, initial=model_to_dict(course))
    form.fields["policy"].disabled = experiment is not None
    if form.is_valid():
        update_course_settings(course, {key: form.cleaned_data[key] for key in form.changed_data})
        messages.success(request, "The settings have been saved.")
        return redirect("staff:settings", course.slug)
    return render(request, "staff/setup/settings.html", {"form": form, "experiment": experiment})


@manager_required
def edit_week_dates(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    stored_weeks = get_weeks(teacher.course)
    questions = get_catalogue(teacher.course).active_questions
    week_numbers = sorted({*stored_weeks, *(question.week for question in questions)})
    is_repeat = "repeat" in request.POST
    form_data = _fill_weekly_dates(request.POST, week_numbers) if is_repeat else request.POST
    forms_by_week = {
        week_number: WeekForm(form_data, stored_weeks.get(week_number) or Week(number=week_number))
        for week_number in week_numbers
    }
    bound_forms = {
        week_number: form for week_number, form in forms_by_week.items() if form.is_bound
    }
    if is_repeat:
        messages.warning(request, "Nothing is saved yet. Check the dates below, then save them.")
    elif bound_forms and all(form.is_valid() for form in bound_forms.values()):
        changes = {
            week_number: form.get_changes()
            for week_number, form in bound_forms.items()
            if form.get_changes()
        }
        with add_errors_to_messages(request):
            submission_count = set_week_dates(teacher.course, changes)
            messages.success(
                request, f"The dates have been saved. {describe_recount(submission_count)}"
            )
            return redirect("staff:weeks", teacher.course.slug)
    return render(request, "staff/setup/weeks.html", {"forms": forms_by_week})


def _fill_weekly_dates(post_data: QueryDict, week_numbers: list[int]) -> QueryDict:
    """Copy `post_data`, extrapolating each empty time from the previous week in local time."""
    form_data = post_data.copy()
    for field_name, (previous_week_number, week_number) in product(
        WeekForm.base_fields, pairwise(week_numbers)
    ):
        if not form_data.get(f"week{week_number}-{field_name}"):
            with suppress(ValueError, OverflowError):
                previous_time = datetime.fromisoformat(
                    form_data.get(f"week{previous_week_number}-{field_name}", "")
                )
                timestamp = previous_time + timedelta(weeks=week_number - previous_week_number)
                form_data[f"week{week_number}-{field_name}"] = timestamp.isoformat(
                    timespec="minutes"
                )
    return form_data
