"""Views that create, upload and download a course."""

from dataclasses import replace
from io import BytesIO

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.actions import authoring
from challenge.courses.actions.loading import EditConflictError, read_example_course
from challenge.courses.course_format import CourseDefinition
from challenge.courses.course_format.archive import MAX_ZIP_MB, read_zip, zip_course
from challenge.courses.course_format.validation import validate_solutions
from challenge.courses.models import Enrolment
from challenge.courses.queries import export
from challenge.submissions.actions.course_updates import recompute_marks_on_change
from challenge.web.permissions import manager_required, user_required
from challenge.web.staff.authoring.fields import create_slug_field, resolve_slug
from challenge.web.staff.setup.forms import get_timezone_choices
from challenge.web.user_errors import add_errors_to_form

START_CHOICES = {
    "example": "The example course: five weeks of Python, ready to teach",
    "blank": "An empty course",
    "zip": "A zip of a course folder",
}


def _create_zip_field(*, required: bool) -> forms.FileField:
    return forms.FileField(
        label="Zip file",
        required=required,
        widget=forms.FileInput({"accept": ".zip"}),
        help_text=f"Up to {MAX_ZIP_MB} MB.",
    )


class NewCourseForm(forms.Form):
    title = forms.CharField(max_length=200)
    slug = create_slug_field()
    start = forms.ChoiceField(
        label="Start from", choices=START_CHOICES, initial="example", widget=forms.RadioSelect
    )
    archive = _create_zip_field(required=False)
    timezone = forms.ChoiceField(label="Time zone", choices=get_timezone_choices, initial="UTC")


class UploadForm(forms.Form):
    archive = _create_zip_field(required=True)
    overwrite = forms.BooleanField(label="Replace changes made in the browser", required=False)


@user_required
def create_course(request: HttpRequest, user: User) -> HttpResponse:
    if not (user.is_teacher or user.is_admin):
        raise PermissionDenied
    form = NewCourseForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with add_errors_to_form(form):
            form_data = form.cleaned_data
            slug = resolve_slug(form_data["slug"], form_data["title"])
            if form_data["start"] == "zip":
                definition = _read_uploaded_course(request, form)
            else:
                initial_definition = (
                    read_example_course()
                    if form_data["start"] == "example"
                    else CourseDefinition("", "", "")
                )
                definition = replace(initial_definition, timezone=form_data["timezone"])
            authoring.create_course(replace(definition, slug=slug, title=form_data["title"]), user)
            messages.success(request, "Your course has been created.")
            return redirect("staff:class", slug)
    return render(request, "staff/authoring/new_course.html", {"form": form})


@manager_required
def upload_course(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    form_arguments = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = UploadForm(*form_arguments)
    if form.is_valid():
        with add_errors_to_form(form):
            definition = _read_uploaded_course(request, form)
            overwrite = form.cleaned_data["overwrite"]
            try:
                with recompute_marks_on_change(teacher.course.slug):
                    update_result = authoring.update_course(
                        teacher.course, definition, overwrite=overwrite
                    )
            except EditConflictError as error:
                recovery_message = (
                    "Download the course to keep them, or tick the box to replace them."
                )
                raise UserError(f"{error} {recovery_message}") from error
            messages.success(request, f"The course is updated: {update_result.changes}.")
            if changed_slugs := ", ".join(update_result.cases_changed):
                messages.warning(
                    request, f"Cases changed in {changed_slugs}. Rejudge each from Edit."
                )
            return redirect("staff:questions", teacher.course.slug)
    return render(request, "staff/authoring/upload_course.html", {"form": form})


@manager_required
def download_course(request: HttpRequest, teacher: Enrolment) -> FileResponse:
    content = BytesIO(zip_course(export.export_course(teacher.course)))
    return FileResponse(content, as_attachment=True, filename=f"{teacher.course.slug}.zip")


def _read_uploaded_course(request: HttpRequest, form: forms.Form) -> CourseDefinition:
    if not form.cleaned_data["archive"]:
        raise UserError("Choose the zip file.", "archive")
    definition = read_zip(form.cleaned_data["archive"])
    if warning := validate_solutions(definition.questions, authoring.JUDGING_TIMEOUT_SECONDS):
        messages.warning(request, warning)
    return definition
