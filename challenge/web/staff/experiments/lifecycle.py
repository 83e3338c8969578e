"""Views that plan, discard, start, reschedule and stop an experiment."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from challenge.courses.models import Enrolment
from challenge.experiments import actions
from challenge.experiments.models import Experiment, Stage
from challenge.experiments.plans import build_published_plan
from challenge.web.permissions import manager_required
from challenge.web.staff.experiments.forms import EndForm, PlanForm, StopForm
from challenge.web.user_errors import add_errors_to_form, add_errors_to_messages


def get_experiment_or_404(teacher: Enrolment, experiment_id: int) -> Experiment:
    return get_object_or_404(teacher.course.experiments, pk=experiment_id)


def redirect_to_experiment(experiment: Experiment) -> HttpResponse:
    return redirect("staff:experiment", experiment.course.slug, experiment.pk)


@manager_required
def edit_plan(
    request: HttpRequest, teacher: Enrolment, experiment_id: int | None = None
) -> HttpResponse:
    now = timezone.now()
    draft = None if experiment_id is None else get_experiment_or_404(teacher, experiment_id)
    if draft and draft.stage != Stage.DRAFT:
        messages.error(request, actions.PLAN_FROZEN_MESSAGE)
        return redirect_to_experiment(draft)
    initial = PlanForm.build_initial_data(draft or build_published_plan(teacher.course, now))
    form = PlanForm(request.POST or None, initial=initial)
    if form.is_valid():
        with add_errors_to_form(form):
            return redirect_to_experiment(
                actions.save_plan(teacher.course, form.build_plan(), now, draft)
            )
    return render(request, "staff/experiments/design.html", {"form": form})


@manager_required
@require_POST
def create_published_plan(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    now = timezone.now()
    with add_errors_to_messages(request):
        return redirect_to_experiment(
            actions.save_plan(teacher.course, build_published_plan(teacher.course, now), now)
        )
    return redirect("staff:new_experiment", teacher.course.slug)


@manager_required
@require_POST
def discard_draft(request: HttpRequest, teacher: Enrolment, experiment_id: int) -> HttpResponse:
    with add_errors_to_messages(request):
        actions.discard_draft(get_experiment_or_404(teacher, experiment_id))
    return redirect("staff:experiments", teacher.course.slug)


@manager_required
@require_POST
def start_experiment(request: HttpRequest, teacher: Enrolment, experiment_id: int) -> HttpResponse:
    experiment = get_experiment_or_404(teacher, experiment_id)
    with add_errors_to_messages(request):
        actions.start_experiment(experiment, timezone.now(), teacher=teacher)
        messages.success(request, "The plan is frozen, and students can now read about the study.")
    return redirect_to_experiment(experiment)


@manager_required
def change_end(request: HttpRequest, teacher: Enrolment, experiment_id: int) -> HttpResponse:
    experiment = get_experiment_or_404(teacher, experiment_id)
    form = EndForm(request.POST or None, initial={"ends_at": experiment.ends_at})
    if form.is_valid():
        with add_errors_to_form(form):
            actions.change_end(experiment, **form.cleaned_data, now=timezone.now(), teacher=teacher)
            return redirect_to_experiment(experiment)
    return render(request, "staff/experiments/end.html", {"experiment": experiment, "form": form})


@manager_required
def stop_experiment(request: HttpRequest, teacher: Enrolment, experiment_id: int) -> HttpResponse:
    experiment = get_experiment_or_404(teacher, experiment_id)
    form = StopForm(request.POST or None)
    if form.is_valid():
        with add_errors_to_form(form):
            actions.stop_experiment(
                experiment, form.cleaned_data["reason"], timezone.now(), teacher=teacher
            )
            messages.success(request, "Every student now has the course's usual hints.")
            return redirect_to_experiment(experiment)
    return render(request, "staff/experiments/stop.html", {"experiment": experiment, "form": form})
