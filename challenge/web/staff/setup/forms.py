from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.http import QueryDict

from challenge.courses.models import Policy, Week
from challenge.courses.queries.logins import CredentialScope
from challenge.courses.roster.parsing import MAX_BYTES
from challenge.web.encoding import create_encoding_field
from challenge.web.staff.classroom.filters import (
    TeacherScopedForm,
    create_classroom_field,
    create_school_field,
)
from challenge.web.staff.classroom.forms import LocalDateTimeField


class ClassroomForm(TeacherScopedForm):
    name = forms.CharField(label="Class name", max_length=200)
    school = create_school_field("Optional. Use it when several schools share the course.")


class SchoolForm(forms.Form):
    name = forms.CharField(
        label="School name",
        max_length=200,
        help_text="Use the new name in rosters from now on: the old one would add another school.",
    )


class StudentForm(TeacherScopedForm):
    name = forms.CharField(max_length=200)
    classroom = create_classroom_field("No class")
    external_id = forms.CharField(
        label="Student id",
        required=False,
        max_length=200,
        help_text="Optional. Use the one in your gradebook, so that scores find them.",
    )
    username = forms.CharField(
        required=False, max_length=60, help_text="Optional. One is made from their name."
    )
    is_distinct = forms.BooleanField(
        label="This is a different student", required=False, widget=forms.HiddenInput
    )


class RosterForm(TeacherScopedForm):
    classroom = create_classroom_field("No class", "Class, for rows that name none")
    file = forms.FileField(
        label="Roster",
        help_text=f"CSV or Excel, up to {MAX_BYTES // 1_000_000} MB.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx", "data-clears": "preview"}),
    )
    encoding = forms.CharField(required=False, max_length=40)

    encoding_form: forms.Form | None = None
    """Renders the choice of `encoding`, once the file is known not to be Unicode."""

    def offer_encodings(self, used_encoding: str) -> None:
        self.encoding_form = forms.Form()
        self.encoding_form.fields["encoding"] = create_encoding_field(used_encoding)

    def clean_file(self) -> Any:
        if (file := self.cleaned_data["file"]).size > MAX_BYTES:
            raise forms.ValidationError(f"{file.name} is over {MAX_BYTES // 1_000_000} MB.")
        return file


class CredentialsForm(TeacherScopedForm):
    classroom = create_classroom_field("All your students")
    who = forms.ChoiceField(
        label="Make slips for",
        choices=CredentialScope,
        initial=CredentialScope.NEW,
        widget=forms.RadioSelect,
    )


class InvitationForm(TeacherScopedForm):
    name = forms.CharField(label="Colleague's name", max_length=200)
    school = create_school_field("Optional. They will then see only that school's students.")


@cache
def get_timezone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


class CourseForm(forms.Form):
    title = forms.CharField(max_length=200)
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=get_timezone_choices,
        help_text="Dates that are already set keep their instant, so check them after a change.",
    )
    policy = forms.ChoiceField(label="Hints", choices=Policy, widget=forms.RadioSelect)


class WeekForm(forms.Form):
    opens = LocalDateTimeField("Practice opens")
    closes = LocalDateTimeField("Practice closes")
    exam_opens = LocalDateTimeField("Exam opens")
    exam_closes = LocalDateTimeField("Exam closes")

    def __init__(self, data: QueryDict | None, week: Week) -> None:
        # The widget omits seconds. Truncate them here so that an unedited time counts as unchanged.
        stored_times = {name: getattr(week, name) for name in self.base_fields}
        initial = {
            name: timestamp and timestamp.replace(second=0, microsecond=0)
            for name, timestamp in stored_times.items()
        }
        prefix = f"week{week.number}"
        # A week created after the page was rendered has no posted fields, so its form is unbound.
        super().__init__(
            data if data and f"{prefix}-opens" in data else None, prefix=prefix, initial=initial
        )
        for field in self.fields.values():
            field.show_hidden_initial = True

    def get_changes(self) -> dict[str, datetime | None]:
        """Return the fields that differ from the rendered values, so a stale page reverts no later
        edit.
        """
        return {name: self.cleaned_data[name] for name in self.changed_data}
