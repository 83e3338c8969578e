from datetime import datetime

from django import forms
from django.http import QueryDict

from challenge.courses.models import Extension, Week
from challenge.web.staff.classroom.filters import (
    TeacherScopedForm,
    create_classroom_field,
    create_school_field,
)
from challenge.web.templatetags.hintwise import format_datetime
from mining.marks import FULL_MARK


class LocalDateTimeField(forms.DateTimeField):
    """A datetime with minute precision, in the course's time zone."""

    def __init__(self, label: str, help_text: str = "", *, required: bool = False) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
        super().__init__(label=label, help_text=help_text, required=required, widget=widget)

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        if value and not 2000 <= value.year < 2200:
            raise forms.ValidationError("Check the year.")


class StudentDetailsForm(TeacherScopedForm):
    name = forms.CharField(max_length=200, required=False)
    classroom = create_classroom_field("No class")
    school = create_school_field("A class that is at a school takes its students there.")


class MarkForm(forms.Form):
    mark = forms.FloatField(
        min_value=0,
        max_value=FULL_MARK,
        required=False,
        help_text=f"Out of {FULL_MARK}. Leave it empty to go back to the mark that they earned.",
    )
    reason = forms.CharField(max_length=500, help_text="It is logged, with your name.")


class ExtensionForm(forms.Form):
    """A form with one field for each deadline that `week` defines."""

    closes = LocalDateTimeField("Practice closes")
    exam_closes = LocalDateTimeField("Exam closes")

    def __init__(self, data: QueryDict | None, week: Week, extension: Extension | None) -> None:
        super().__init__(data, initial=forms.model_to_dict(extension) if extension else None)
        for name in self.base_fields:
            if deadline := getattr(week, name):
                help_text = f"Leave it empty for the usual time: {format_datetime(deadline)}."
                self.fields[name].help_text = help_text
            else:
                del self.fields[name]


class EraseForm(forms.Form):
    student = forms.CharField(
        label="Type their id to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )
