import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from challenge.experiments import actions
from challenge.experiments.models import Experiment
from tests.experiments.scenario import ExperimentScenario
from tests.fixtures import create_signed_in_client


def get_experiment_url(name, experiment):
    return reverse(name, args=[experiment.course.slug, experiment.pk])


def build_form_data(scenario, **overrides):
    return {
        "name": "<b>Trial</b>",
        "control": "static",
        "arms": ["classic", "adaptive"],
        "unit": "student",
        "outcome": "exam",
        "consent": "opt-out",
        "starts_at": f"{scenario.get_time(0):%Y-%m-%dT%H:%M}",
        "run_in_days": 3,
        "ends_at": f"{scenario.get_time(22):%Y-%m-%dT%H:%M}",
    } | overrides


def test_three_arm_plan_form_produces_report(scenario, teacher):
    client = create_signed_in_client(teacher)

    draft_response = client.post(
        "/c/python/staff/experiments/new/", build_form_data(scenario), follow=True
    )

    assert "smallest effect" in draft_response.text
    assert "<b>Trial" not in draft_response.text
    experiment = Experiment.objects.get()
    client.post(get_experiment_url("staff:start_experiment", experiment))
    actions.advance_experiment(experiment, scenario.get_time(4))
    scenario.simulate_treatment_effect(experiment)
    actions.advance_experiment(experiment, scenario.get_time(23))
    report_html = client.get(get_experiment_url("staff:experiment", experiment)).text
    assert (
        "We compared classic hints and adaptive hints with a control (static hints)" in report_html
    )
    assert "Mean mark on hint-free exam questions" in report_html


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"arms": ["static"]}, "differs from the control"),
        ({"ends_at": "2001-01-01T00:00"}, "after the run-in"),
        ({"starts_at": "2199-12-31T23:59"}, "within 400 days"),
        ({"starts_at": "soon"}, "valid date"),
    ],
)
def test_plan_form_rejects_invalid_values(scenario, teacher, overrides, message):
    response = create_signed_in_client(teacher).post(
        "/c/python/staff/experiments/new/", build_form_data(scenario, **overrides)
    )

    assert message in response.text
    assert not Experiment.objects.exists()


def test_start_view_rejects_draft_with_too_few_units(course, teacher):
    draft = ExperimentScenario(course, school_count=2).create_draft()

    response = create_signed_in_client(teacher).post(
        get_experiment_url("staff:start_experiment", draft), follow=True
    )

    assert "need at least 8 schools" in response.text
    assert Experiment.objects.get().stage == "draft"


@pytest.mark.parametrize("action", ["start", "edit", "discard", "end", "stop"])
def test_lifecycle_views_require_course_manager(
    scenario, school_teacher, student, other_course_teacher, action
):
    url = get_experiment_url(f"staff:{action}_experiment", scenario.create_draft())

    enrolments = (school_teacher, student, other_course_teacher)
    assert [
        create_signed_in_client(enrolment).post(url).status_code for enrolment in enrolments
    ] == [403, 403, 404]


def test_interim_report_omits_p_values(scenario, teacher):
    experiment = scenario.randomize_experiment()
    scenario.simulate_treatment_effect(experiment)
    actions.advance_experiment(experiment, scenario.get_time(20))

    html = (
        create_signed_in_client(teacher)
        .get(get_experiment_url("staff:experiment", experiment))
        .text
    )

    assert "Interim results name no winner" in html
    assert "p = " not in html
    assert "not comparable" in html


def test_final_report_table_shows_effect_and_p_value(scenario, teacher):
    url = get_experiment_url("staff:experiment", scenario.finish_experiment())

    html = create_signed_in_client(teacher).get(url).text

    assert "<strong>+7.25</strong>" in html
    assert '<strong>Yes</strong><br><small class="muted">p ' in html


def test_report_query_count_is_constant(scenario, teacher):
    url, client = (
        get_experiment_url("staff:experiment", scenario.finish_experiment()),
        create_signed_in_client(teacher),
    )

    with CaptureQueriesContext(connection) as queries:
        client.get(url)

    assert len(queries) == 7


def test_analyse_reproduces_effect_from_csv_export(scenario, teacher, run_command, tmp_path):
    experiment = scenario.finish_experiment()
    response = create_signed_in_client(teacher).get(
        get_experiment_url("staff:export_experiment", experiment)
    )
    (path := tmp_path / "students.csv").write_bytes(response.getvalue())

    options = "--outcome practice --arm arm --control none --unit unit --baseline baseline --json"
    (comparison,) = json.loads(run_command("analyse", path, *options.split()))["comparisons"]

    assert comparison["effect"] == pytest.approx(
        experiment.results.primary.contrasts[0].result.effect
    )


def test_consent_page_records_opt_out(scenario, student):
    experiment, client = scenario.start_experiment(), create_signed_in_client(student)
    assert "You are in it unless you say no" in client.get("/c/python/").text

    response = client.post(
        get_experiment_url("student:study", experiment), {"answer": "no"}, follow=True
    )

    assert "You are not in the study" in response.text
    assert "unless you say no" not in response.text
    assert student.participations.get().agreed is False


def test_study_page_returns_404_for_draft(scenario, student):
    assert (
        create_signed_in_client(student)
        .get(get_experiment_url("student:study", scenario.create_draft()))
        .status_code
        == 404
    )
