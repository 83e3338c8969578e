import json

import pytest

from challenge.common.exceptions import UserError
from challenge.courses.models import Role
from challenge.experiments import actions, queries
from challenge.experiments.checks import run_checks
from challenge.experiments.models import MEASURES
from challenge.submissions.models import Submission
from tests.fixtures import create_enrolment

ANSWERS = {"topics_relevant": 5, "questions_relevant": 3, "wants_more": 4}


def get_failed_checks(experiment):
    return [check.name for check in run_checks(experiment.results) if not check.passed]


def get_export_records(experiment, teacher):
    rows = queries.get_export_rows(experiment, teacher)
    return [dict(zip(queries.EXPORT_HEADER, row, strict=True)) for row in rows]


def test_measurements_match_worked_example(scenario):
    experiment = scenario.randomize_experiment()
    student, inactive_student = scenario.students[:2]
    scenario.create_submissions(student, scenario.run_in_question, 8, [True])
    scenario.create_submissions(student, scenario.week_two_question, 9, [False] * 5 + [True])
    scenario.create_submissions(student, scenario.exam_question, 19, [False], score=0.75)
    scenario.create_submissions(student, scenario.exam_question, 20, [False], score=0.25)
    scenario.create_submissions(student, scenario.exam_question, 20, [True], late=True)
    scenario.create_submissions(student, scenario.week_three_question, 22, [True])

    actions.advance_experiment(experiment, scenario.get_time(30))

    def get_measures(enrolment):
        (row,) = queries.get_participation_records(enrolment)
        return [row[name] for name in ("baseline", *MEASURES)]

    assert get_measures(student) == [0, 4.5, 9, 7.5, 2, 0]
    assert get_measures(inactive_student) == [10, 0, None, 0, 0, 0]


def test_results_detect_practice_effect_and_no_exam_effect(scenario):
    experiment = scenario.finish_experiment()

    results = experiment.results
    difference = results.primary.contrasts[0].difference
    exam_finding = next(finding for finding in results.secondary if finding.outcome == "exam")
    assert results.final
    assert results.unadjusted.contrasts[0].difference.effect == pytest.approx(9.75 - 2.5)
    assert difference.significant
    assert difference.low < 7.25 < difference.high
    assert not exam_finding.contrasts[0].difference.significant
    assert [(arm.hints.shown, arm.hints.withheld) for arm in results.arms] == [(0, 24), (24, 0)]
    assert [arm.active_by_week for arm in results.arms] == [[24, 24], [24, 24]]
    assert queries.serialize_experiment(experiment)["summary"][0].startswith("Students did better")


def test_secondary_p_values_are_holm_corrected(scenario):
    secondary_findings = scenario.finish_experiment().results.secondary

    differences = [
        finding.contrasts[0].difference
        for finding in secondary_findings
        if finding.contrasts[0].difference
    ]

    most_significant_difference = min(differences, key=lambda finding: finding.p)
    assert len(differences) > 1
    assert most_significant_difference.p_corrected == pytest.approx(
        most_significant_difference.p * len(differences)
    )


@pytest.mark.parametrize("end_condition", ["still running", "stopped", "end brought forward"])
def test_results_before_planned_end_are_interim(scenario, end_condition):
    experiment = scenario.randomize_experiment()
    scenario.simulate_treatment_effect(experiment)
    if end_condition == "stopped":
        actions.stop_experiment(experiment, "Looks good", scenario.get_time(17))
    if end_condition == "end brought forward":
        actions.change_end(
            experiment, scenario.get_time(18), "Looks good", scenario.get_time(17), None
        )

    actions.advance_experiment(experiment, scenario.get_time(20))

    serialized_experiment = queries.serialize_experiment(experiment)
    assert not serialized_experiment["results"]["final"]
    assert serialized_experiment["summary"][0].endswith("Interim results name no winner.")
    assert (
        "interim" if end_condition == "still running" else "exploratory"
    ) in serialized_experiment["methods"]


def test_interim_results_are_refreshed_after_clock_is_set_back(scenario):
    experiment = scenario.randomize_experiment()
    for day in (19, 17):
        actions.advance_experiment(experiment, scenario.get_time(day))
        assert experiment.analysed_at == scenario.get_time(day)


def test_results_are_not_final_while_verdict_is_pending(scenario):
    experiment = scenario.randomize_experiment()
    scenario.create_submissions(scenario.students[0], scenario.week_three_question, 20, [None])
    actions.advance_experiment(experiment, scenario.get_time(21))
    assert not experiment.results.final

    Submission.objects.filter(passed=None).update(passed=True, score=1, status="judged")
    actions.advance_experiment(experiment, scenario.get_time(22))

    assert experiment.results.final
    assert queries.get_participation_records(scenario.students[0])[0]["practice"] == 5


def test_summary_reports_insufficient_data_without_submissions(scenario):
    (summary,) = queries.serialize_experiment(scenario.randomize_experiment())["summary"]

    assert summary.startswith("There is too little data")


def test_checks_detect_drop_out_and_contamination(scenario):
    experiment = scenario.randomize_experiment()
    for student in scenario.get_arm_students(experiment, "classic"):
        scenario.create_submissions(student, scenario.week_two_question, 9, [True])
    scenario.create_hint(scenario.get_arm_students(experiment, "none")[0], "adaptive", arm="")

    actions.advance_experiment(experiment, scenario.get_time(21))

    assert {"Drop-out", "Contamination"} <= set(get_failed_checks(experiment))


def test_checks_pass_for_balanced_uncontaminated_trial(scenario):
    assert get_failed_checks(scenario.finish_experiment()) == []


def test_survey_accepts_one_answer_from_hinted_student_after_end(scenario):
    experiment = scenario.finish_experiment()
    control_student, hinted_student = (
        scenario.get_arm_students(experiment, arm)[0] for arm in ("none", "classic")
    )
    assert queries.get_study_notices(hinted_student, scenario.get_time(22))[0].kind == "survey"
    assert queries.get_study_notices(hinted_student, scenario.get_time(60))[0].kind == "reminder"

    actions.record_survey_answers(experiment, hinted_student, ANSWERS, scenario.get_time(22))

    for student in (control_student, hinted_student):
        with pytest.raises(UserError, match="not open"):
            actions.record_survey_answers(experiment, student, ANSWERS, scenario.get_time(22))
    survey = queries.get_survey_results(experiment)
    assert [(result.mean, result.agree) for result in survey] == [(5, 1), (3, 0), (4, 1)]


def test_export_is_pseudonymous_and_excludes_withdrawn_student(scenario, teacher):
    experiment = scenario.finish_experiment()
    actions.record_consent(experiment, scenario.students[0], False, scenario.get_time(22))

    rows = get_export_records(experiment, teacher)

    assert len({row["student"] for row in rows}) == 47
    assert len({(row["unit"], row["arm"]) for row in rows}) == 12
    assert not {"learner", "school"} & set(json.dumps(rows).lower().replace("-", '"').split('"'))
    assert rows == get_export_records(experiment, teacher)


def test_export_is_limited_to_teachers_school(scenario, course):
    teacher = create_enrolment(course, "local", Role.TEACHER, school=scenario.students[0].school)

    rows = get_export_records(scenario.finish_experiment(), teacher)

    assert (len(rows), len({row["unit"] for row in rows})) == (4, 1)


def test_erase_student_deletes_participation_and_recomputes_results(scenario):
    experiment = scenario.randomize_experiment(unit="student")
    scenario.simulate_treatment_effect(experiment)
    actions.advance_experiment(experiment, scenario.get_time(21))
    student = scenario.students[0]

    actions.erase_student(student, scenario.get_time(22))

    experiment.refresh_from_db()
    assert experiment.results is None
    assert queries.get_participation_records(student) == []
    assert not experiment.units.filter(key=f"student-{student.pk}").exists()
    actions.advance_experiments(scenario.get_time(22))
    experiment.refresh_from_db()
    assert sum(arm.analysed for arm in experiment.results.arms) == 47


def test_results_report_insufficient_data_when_all_withdraw(scenario):
    experiment = scenario.finish_experiment()
    for student in scenario.students:
        actions.record_consent(experiment, student, False, scenario.get_time(22))

    actions.advance_experiment(experiment, scenario.get_time(23))

    assert "no results" in experiment.results.primary.contrasts[0].result.reason


def test_methods_text_starts_with_simulation_notice(scenario, course):
    course.is_simulated = True
    course.save()

    data = json.loads(json.dumps(queries.serialize_experiment(scenario.finish_experiment())))

    assert data["methods"].startswith("The students and their results are simulated.")
