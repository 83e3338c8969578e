"""After the end, only a withdrawal or an erasure changes an experiment's results."""

import json
import lzma
from pathlib import Path

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from challenge.courses.models import Week
from challenge.experiments import actions, queries
from challenge.experiments.models import Experiment, Measurement
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.models import HintDecision, Submission
from tests.fixtures import create_question
from tests.operations.sites import Site

FORMAT_1_DATABASE = Path(__file__).parents[1] / "upgrades" / "format-1" / "hintwise.sqlite3.xz"
REANALYSIS_SCRIPT = """
import json
from django.utils import timezone
from challenge.courses.models import Week
from challenge.experiments import actions
from challenge.experiments.models import Experiment
from challenge.submissions.models import Submission

experiment = Experiment.objects.get(stage="finished")
stored = experiment.stored_results
Week.objects.update(opens=None, exam_opens=None)
Submission.objects.update(late=True)
Experiment.objects.update(stale_since=timezone.now())
actions.advance_experiment(experiment, timezone.now())
assert experiment.stale_since is None
print(json.dumps([stored, experiment.stored_results]))
"""


def edit_course_and_marks(scenario, teacher):
    Week.objects.filter(number=3).update(
        opens=scenario.get_time(40), exam_opens=scenario.get_time(45)
    )
    create_question(scenario.course, "added", week=2)
    Submission.objects.filter(question_id=scenario.week_two_question.id).update(
        passed=True, score=1
    )
    HintDecision.objects.update(helpful=False)
    for student in scenario.students[1:6]:
        override_mark(teacher, student, scenario.week_two_question.id, 1, "Copied")
        student.school = scenario.students[0].school
        student.save()


def recompute_results(experiment, now):
    Experiment.objects.update(stale_since=now)
    actions.advance_experiments(now)
    experiment.refresh_from_db()
    assert experiment.analysed_at == now


def test_edits_after_end_do_not_change_results(scenario, teacher):
    experiment = scenario.finish_experiment()
    expected = experiment.results

    edit_course_and_marks(scenario, teacher)
    recompute_results(experiment, scenario.get_time(23))

    assert experiment.results == expected


@pytest.mark.parametrize("removal", ["withdrew", "erased"])
def test_withdrawal_or_erasure_removes_one_measurement_and_is_logged(scenario, teacher, removal):
    experiment = scenario.finish_experiment()
    original_rows = list(queries.get_export_rows(experiment, teacher))
    student = scenario.get_arm_students(experiment, "classic")[0]
    edit_course_and_marks(scenario, teacher)

    if removal == "withdrew":
        for _ in range(2):
            actions.record_consent(experiment, student, False, scenario.get_time(22))
    else:
        actions.erase_student(student, scenario.get_time(22))
    actions.advance_experiment(experiment, scenario.get_time(22))

    rows = list(queries.get_export_rows(experiment, teacher))
    assert len(rows) == Measurement.objects.count() == 47
    assert all(row in original_rows for row in rows)
    assert (experiment.results.practice_questions, experiment.results.exam_questions) == (2, 1)
    # The student had 10, and the other 23 in the arm have 12 marks of 9.5 and 11 of 10.
    effect = experiment.results.unadjusted.contrasts[0].difference.effect
    assert effect == pytest.approx((12 * 9.5 + 11 * 10) / 23 - 2.5)
    (event,) = experiment.events.filter(at=scenario.get_time(22))
    assert removal in event.text


def test_stop_experiment_freezes_scope_before_worker_runs(scenario):
    experiment = scenario.randomize_experiment()
    actions.stop_experiment(experiment, "Enough", scenario.get_time(17))
    create_question(scenario.course, "added", week=2)

    actions.advance_experiments(scenario.get_time(18))

    experiment.refresh_from_db()
    assert experiment.results.practice_questions == 2


def test_pending_verdict_delays_freeze_for_that_student_only(scenario):
    experiment = scenario.randomize_experiment()
    pending_student, judged_student = scenario.students[:2]
    scenario.create_submissions(pending_student, scenario.week_three_question, 20, [None])
    scenario.create_submissions(judged_student, scenario.week_three_question, 20, [False])
    actions.advance_experiment(experiment, scenario.get_time(21))

    Submission.objects.filter(question_id=scenario.week_three_question.id).update(
        passed=True, status="judged"
    )
    actions.advance_experiment(experiment, scenario.get_time(22))

    marks = [
        queries.get_participation_records(student)[0]["practice"]
        for student in (pending_student, judged_student)
    ]
    assert marks == [5, 0]
    assert experiment.results.final


@pytest.mark.django_db(transaction=True)
def test_migration_backfills_same_measurements_as_analysis(scenario):
    experiment = scenario.randomize_experiment()
    scenario.simulate_treatment_effect(experiment)
    moved_student, control_student = (
        scenario.get_arm_students(experiment, arm)[0] for arm in ("classic", "none")
    )
    moved_student.school = control_student.school
    moved_student.save()
    moved_student.submissions.filter(submitted_at=scenario.get_time(9)).delete()
    actions.advance_experiment(experiment, experiment.ends_at)

    def read_rows():
        stored_experiment = Experiment.objects.get()
        scope = stored_experiment.frozen_scope
        counts = scope.week_count, scope.practice_count, scope.exam_count
        measurements = list(Measurement.objects.order_by("pk").values())
        return (
            counts,
            stored_experiment.logged_questions,
            stored_experiment.max_imbalance,
            measurements,
        )

    expected = read_rows()
    executor = MigrationExecutor(connection)
    executor.migrate([("experiments", "0001_initial")])
    MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())

    assert read_rows() == expected


@pytest.mark.slow
def test_experiment_from_earlier_release_keeps_its_results(tmp_path):
    site = Site(tmp_path)
    (tmp_path / "hintwise.sqlite3").write_bytes(lzma.decompress(FORMAT_1_DATABASE.read_bytes()))

    output = site.run_python(REANALYSIS_SCRIPT)

    # The floating-point sums may differ in their last digits between machines.
    stored_results, recomputed_results = json.loads(
        output, parse_float=lambda text: round(float(text), 8)
    )
    assert stored_results["final"]
    assert recomputed_results == stored_results
