"""Previews the hint that a student would receive, with the policy's reasons."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from challenge.courses.models import Enrolment, Policy
from challenge.courses.permissions import get_visible_students
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.enrolments import find_student_by_id_or_username
from challenge.hinting.queries.hints import preview_hint
from challenge.web.permissions import teacher_required

MAX_SUGGESTED_STUDENTS = 500


class PreviewForm(forms.Form):
    student = forms.CharField(
        help_text="Their id or username.",
        max_length=200,
        widget=forms.TextInput({"list": "students", "autocomplete": "off"}),
    )
    question = forms.ChoiceField()
    policy = forms.ChoiceField(
        label="Hints",
        choices=[("", "The ones that they have now"), *Policy.choices],
        required=False,
    )

    def __init__(self, request: HttpRequest, enrolment: Enrolment) -> None:
        is_complete = "student" in request.GET and "question" in request.GET
        super().__init__(request.GET if is_complete else None, initial=request.GET.dict())
        self.students = get_visible_students(enrolment)
        questions = get_catalogue(enrolment.course).active_questions
        self.fields["question"] = forms.ChoiceField(
            choices=[
                (question.slug, f"Week {question.week}: {question.title}") for question in questions
            ]
        )

    def clean_student(self) -> Enrolment:
        if student := find_student_by_id_or_username(self.students, self.cleaned_data["student"]):
            return student
        raise forms.ValidationError("None of your students has that id or username.")


@teacher_required
def show_hint_preview(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    form = PreviewForm(request, enrolment)
    hint_preview = None
    if form.is_valid():
        cleaned_data = form.cleaned_data
        question = get_catalogue(enrolment.course).questions[cleaned_data["question"]]
        hint_preview = preview_hint(
            cleaned_data["student"], question, timezone.now(), cleaned_data["policy"] or None
        )
    students = form.students.order_by("external_id")[:MAX_SUGGESTED_STUDENTS]
    context = {"form": form, "preview": hint_preview, "students": students}
    return render(request, "staff/hints/preview.html", context)
