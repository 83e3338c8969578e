"""Find a student's duplicate, then choose which details to keep and merge the two."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from challenge.courses.models import Enrolment
from challenge.merging.actions import merge_students
from challenge.merging.queries import (
    DetailSources,
    find_possible_duplicates,
    suggest_detail_sources,
)
from challenge.submissions.queries.student_results import count_submissions
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import teacher_required
from challenge.web.staff.classroom.filters import get_search_text, get_student_or_404
from challenge.web.user_errors import add_errors_to_form


def _describe_login(student: Enrolment) -> str:
    if student.user is None:
        return ""
    return student.user.username + ("" if student.user.last_login else " (never signed in)")


def _describe_classroom(student: Enrolment) -> str:
    return ", ".join(str(group) for group in (student.classroom, student.school) if group)


MERGE_FIELDS: dict[str, tuple[str, Callable[[Enrolment], str]]] = {
    "name": ("Name to keep", lambda student: student.name),
    "external_id": ("Id to keep", lambda student: student.external_id),
    "login": ("Login to keep", _describe_login),
    "classroom": ("Class to keep", _describe_classroom),
}


class MergeForm(forms.Form):
    """A form with one field for each attribute on which the two enrolments differ."""

    def __init__(self, data: QueryDict | None, student: Enrolment, duplicate: Enrolment) -> None:
        super().__init__(data)
        self._records = {str(record.pk): record for record in (student, duplicate)}
        self._suggested_sources = vars(suggest_detail_sources(student, duplicate))
        for name, (label, describe_record) in MERGE_FIELDS.items():
            choices = {pk: describe_record(record) for pk, record in self._records.items()}
            if len(set(choices.values()) - {""}) > 1:
                initial = self._suggested_sources[name].pk
                self.fields[name] = forms.ChoiceField(
                    label=label, choices=choices, initial=initial, widget=forms.RadioSelect
                )

    def get_sources(self) -> DetailSources:
        selected_sources = {name: self._records[pk] for name, pk in self.cleaned_data.items()}
        return DetailSources(**self._suggested_sources | selected_sources)


@teacher_required
def find_duplicate(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    student, search_text = get_student_or_404(teacher, pk), get_search_text(request)
    page = get_requested_page(request, find_possible_duplicates(teacher, student, search_text))
    context = {"student": student, "search_text": search_text, "page": page}
    return render(request, "staff/classroom/find_duplicate.html", context)


@teacher_required
def confirm_merge(
    request: HttpRequest, teacher: Enrolment, pk: int, duplicate_pk: int
) -> HttpResponse:
    if pk == duplicate_pk:
        raise Http404
    student, duplicate = get_student_or_404(teacher, pk), get_student_or_404(teacher, duplicate_pk)
    form = MergeForm(request.POST if request.method == "POST" else None, student, duplicate)
    if form.is_valid():
        with add_errors_to_form(form):
            merge_students(teacher, student, duplicate, form.get_sources())
            messages.success(request, "The two students are now one, with all their work.")
            return redirect("staff:student", teacher.course.slug, pk)
    records = [(record, count_submissions(record)) for record in (student, duplicate)]
    context = {"student": student, "records": records, "form": form}
    return render(request, "staff/classroom/merge.html", context)
