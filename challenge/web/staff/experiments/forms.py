from dataclasses import fields
from typing import Any

from django import forms

from challenge.courses.models import Policy
from challenge.experiments.models import Consent, Experiment, Measure, UnitKind
from challenge.experiments.plans import Plan
from challenge.web.staff.classroom.forms import LocalDateTimeField

POLICY_CHOICES = Policy.choices[::-1]


def _build_datetime_field(label: str) -> LocalDateTimeField:
    return LocalDateTimeField(label, "In the course's time zone.", required=True)


class PlanForm(forms.Form):
    name = forms.CharField(max_length=200)
    control = forms.ChoiceField(
        choices=POLICY_CHOICES, help_text="The arm that the others are compared with."
    )
    arms = forms.MultipleChoiceField(
        label="Compare it with",
        choices=POLICY_CHOICES,
        widget=forms.CheckboxSelectMultiple,
        help_text="Each extra arm needs more students.",
    )
    unit = forms.ChoiceField(
        label="Assign each",
        choices=UnitKind.choices,
        help_text="Smaller units can show smaller effects, but classmates may share their hints.",
    )
    outcome = forms.ChoiceField(
        label="Primary outcome",
        choices=Measure.choices,
        help_text="Exams have no hints, so they are the best sign of learning.",
    )
    consent = forms.ChoiceField(choices=Consent.choices, widget=forms.RadioSelect)
    starts_at = _build_datetime_field("Start")
    run_in_days = forms.IntegerField(
        label="Run-in, in days",
        min_value=1,
        max_value=365,
        help_text="Everyone has the course's usual hints, and then the arms are drawn.",
    )
    ends_at = _build_datetime_field("End")

    @staticmethod
    def build_initial_data(plan: Plan | Experiment) -> dict[str, Any]:
        values = {field.name: getattr(plan, field.name) for field in fields(Plan)}
        return values | {"control": plan.arms[0], "arms": list(plan.arms[1:])}

    def build_plan(self) -> Plan:
        values = dict(self.cleaned_data)
        arms = tuple(dict.fromkeys([values.pop("control"), *values.pop("arms")]))
        return Plan(arms=arms, **values)


class StopForm(forms.Form):
    reason = forms.CharField(max_length=500, help_text="It goes in the log. Name no student.")


class EndForm(StopForm):
    field_order = ["ends_at", "reason"]
    ends_at = _build_datetime_field("New end")
