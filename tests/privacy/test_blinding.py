"""A student's own export does not show their arm until the experiment has ended."""

import json

from challenge.experiments import actions
from challenge.privacy.queries.export import export_student_data
from challenge.submissions.models import Diagnosis
from tests.experiments.scenario import ExperimentScenario


def test_export_omits_arm_until_experiment_ends(course):
    scenario = ExperimentScenario(course)
    experiment = scenario.randomize_experiment(arms=("none", "classic"))
    control_student, treated_student = (
        scenario.get_arm_students(experiment, arm)[0] for arm in experiment.arms
    )
    scenario.create_hint(control_student, "adaptive", "none", "withheld")
    scenario.create_hint(treated_student, "classic", "classic").clicks.create(
        target="topic", slug="types"
    )
    Diagnosis.objects.create(submission=treated_student.submissions.first(), searched=True)
    for student in (control_student, treated_student):
        scenario.create_hint(student, "adaptive", "", day=2)
    actions.advance_experiment(experiment, scenario.get_time(10))

    for student in (control_student, treated_student):
        student_export = export_student_data(student)
        assert [(hint["policy"], hint["arm"]) for hint in student_export["hints"]] == [
            ("adaptive", "")
        ]
        assert student_export["hint_clicks"] == student_export["diagnoses"] == []
        (record,) = student_export["experiments"]
        assert {record[name] for name in ("arm", "hints_shown", "hints_withheld")} == {None}
        assert record["practice"] == 0
        assert "still running" in student_export["omitted"]
        assert not {"none", "classic", "withheld"} & set(json.dumps(student_export).split('"'))

    actions.advance_experiment(experiment, experiment.ends_at)

    student_export = export_student_data(treated_student)
    assert (student_export["omitted"], student_export["experiments"][0]["arm"]) == (None, "classic")
    assert [len(student_export[name]) for name in ("hints", "hint_clicks", "diagnoses")] == [
        2,
        1,
        1,
    ]
