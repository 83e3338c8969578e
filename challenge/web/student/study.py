"""Student views for an experiment: the consent form and the closing survey."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from challenge.courses.models import Enrolment, Policy
from challenge.experiments import actions, queries
from challenge.experiments.models import LIKERT_SCALE, SURVEY_STATEMENTS, Experiment
from challenge.web.permissions import enrolment_required
from challenge.web.user_errors import add_errors_to_form


class ConsentForm(forms.Form):
    answer = forms.ChoiceField(choices=[("yes", "Yes"), ("no", "No")])


class SurveyForm(forms.Form):
    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data)
        for key, statement in SURVEY_STATEMENTS.items():
            self.fields[key] = forms.TypedChoiceField(
                label=statement, choices=LIKERT_SCALE, coerce=int, widget=forms.RadioSelect
            )


@enrolment_required
def collect_consent(request: HttpRequest, enrolment: Enrolment, experiment_id: int) -> HttpResponse:
    experiment, now = _get_started_experiment(enrolment, experiment_id), timezone.now()
    form = ConsentForm(request.POST or None)
    if form.is_valid():
        has_agreed = form.cleaned_data["answer"] == "yes"
        with add_errors_to_form(form):
            actions.record_consent(experiment, enrolment, has_agreed, now)
            status_text = "You are in the study." if has_agreed else "You are not in the study."
            messages.success(request, f"Thank you. {status_text}")
            return redirect("student:home", enrolment.course.slug)
    context = {
        "experiment": experiment,
        "participation": queries.get_participation(experiment, enrolment, now),
        "has_no_hint_arm": Policy.NONE in experiment.arms,
        "form": form,
    }
    return render(request, "student/study/study.html", context)


@enrolment_required
def collect_survey(request: HttpRequest, enrolment: Enrolment, experiment_id: int) -> HttpResponse:
    experiment, now = _get_started_experiment(enrolment, experiment_id), timezone.now()
    form = SurveyForm(request.POST or None)
    if form.is_valid():
        with add_errors_to_form(form):
            actions.record_survey_answers(experiment, enrolment, form.cleaned_data, now)
            messages.success(request, "Thank you for your answers.")
            return redirect("student:home", enrolment.course.slug)
    is_open = queries.get_participation(experiment, enrolment, now).is_survey_due
    return render(request, "student/study/survey.html", {"form": form, "is_open": is_open})


def _get_started_experiment(enrolment: Enrolment, experiment_id: int) -> Experiment:
    return get_object_or_404(queries.list_started_experiments(enrolment.course), pk=experiment_id)
