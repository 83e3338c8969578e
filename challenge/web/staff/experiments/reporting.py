"""Views for the experiment list, a draft's assessment, the report and the CSV export."""

from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from challenge.courses.models import Enrolment
from challenge.experiments import actions, methods_text, queries
from challenge.experiments.checks import run_checks
from challenge.experiments.models import ARM_NAMES, Experiment, Stage
from challenge.experiments.plans import UNIT_PLURALS
from challenge.experiments.queries.planning import assess_plan
from challenge.experiments.results import Results
from challenge.tables import generate_csv_lines
from challenge.web.downloads import create_csv_response
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import teacher_required
from challenge.web.staff.experiments import charts
from challenge.web.staff.experiments.lifecycle import get_experiment_or_404, redirect_to_experiment
from challenge.web.staff.experiments.rows import build_comparison_rows
from mining.trials import planning

# The standard deviation of marks in Dominguez, Yacef and Curran's trial. It converts an effect size
# to marks.
TYPICAL_SD = 2.75


@teacher_required
def list_experiments(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    page = get_requested_page(request, queries.list_experiments(teacher.course))
    return render(request, "staff/experiments/list.html", {"page": page})


@teacher_required
def show_experiment(request: HttpRequest, teacher: Enrolment, experiment_id: int) -> HttpResponse:
    experiment = get_experiment_or_404(teacher, experiment_id)
    context: dict[str, Any] = {"experiment": experiment, "units": UNIT_PLURALS[experiment.unit]}
    if experiment.stage == Stage.DRAFT:
        return render(
            request, "staff/experiments/draft.html", context | _build_draft_context(experiment)
        )
    context["events"] = queries.get_events(experiment)
    if results := experiment.results:
        context |= _build_report_context(experiment, results)
    return render(request, "staff/experiments/report.html", context)


@teacher_required
@require_POST
def refresh_results(request: HttpRequest, teacher: Enrolment, experiment_id: int) -> HttpResponse:
    experiment = get_experiment_or_404(teacher, experiment_id)
    actions.request_interim_results(experiment, timezone.now())
    return redirect_to_experiment(experiment)


@teacher_required
def export_students(
    request: HttpRequest, teacher: Enrolment, experiment_id: int
) -> StreamingHttpResponse:
    experiment = get_experiment_or_404(teacher, experiment_id)
    lines = generate_csv_lines(queries.EXPORT_HEADER, queries.get_export_rows(experiment, teacher))
    return create_csv_response(f"{teacher.course.slug}-experiment-{experiment_id}.csv", lines)


def _build_draft_context(draft: Experiment) -> dict[str, Any]:
    assessment = assess_plan(draft, timezone.now())
    return {
        "assessment": assessment,
        "detectable_marks": assessment.detectable and assessment.detectable.effect * TYPICAL_SD,
        "typical_sd": TYPICAL_SD,
        "intraclass_correlation": planning.INTRACLASS_CORRELATION,
        "run_in_correlation": planning.RUN_IN_CORRELATION,
    }


def _build_report_context(experiment: Experiment, results: Results) -> dict[str, Any]:
    overall_findings = [finding for finding in results.secondary if not finding.ability]
    ability_rows = build_comparison_rows(
        [finding for finding in results.secondary if finding.ability]
    )
    exam_findings = [
        finding
        for finding in overall_findings
        if finding.outcome == "exam" and results.exam_questions
    ]
    primary_rows = build_comparison_rows([results.primary])
    survey_results = queries.get_survey_results(experiment)
    return {
        "results": results,
        "arms": list(zip(experiment.arm_names, results.arms, strict=True)),
        "headlines": methods_text.describe_finding(experiment, results.primary, results.final),
        "exam_sentences": exam_findings
        and methods_text.describe_finding(experiment, exam_findings[0], results.final),
        "primary": [
            *primary_rows,
            *build_comparison_rows([results.unadjusted], "Not adjusted for the run-in"),
        ],
        "secondary": build_comparison_rows(overall_findings),
        "by_ability": ability_rows,
        "checks": run_checks(results),
        "survey": [(ARM_NAMES[finding.arm], finding) for finding in survey_results],
        "methods": methods_text.describe_methods(experiment, results),
        "charts": {
            "means": charts.build_means_chart(experiment, results.primary),
            "primary": charts.build_intervals_chart(primary_rows, lambda row: row.arm),
            "by_ability": charts.build_intervals_chart(ability_rows, lambda row: row.label),
            "active": charts.build_activity_chart(experiment, results),
            "survey": charts.build_survey_chart(survey_results),
        },
    }
