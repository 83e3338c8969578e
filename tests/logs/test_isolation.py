"""Isolation of an import that has stored its rows but is interrupted before it finishes."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from challenge.experiments import actions as experiments
from challenge.gradebook.actions import generate_report, record_scores
from challenge.gradebook.metadata import load_report_metadata
from challenge.logs.actions import importing
from challenge.logs.log import Log
from challenge.nightly.queries.attempts import load_attempts
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Diagnosis, Submission
from tests.experiments.scenario import ExperimentScenario
from tests.fixtures import create_question


@pytest.fixture
def run_during_import(course, monkeypatch):
    monkeypatch.setattr(importing, "MAX_SINGLE_TRANSACTION_ROWS", 0)

    def run_import(rows, callback):
        results = []

        def interrupt_import(completed_count, total_count):
            assert Submission.objects.exclude(import_id=None).count() == len(rows)
            results.append(callback())
            raise KeyboardInterrupt

        log = Log(*map(list, zip(*rows, strict=True)), code=[""] * len(rows))
        with pytest.raises(KeyboardInterrupt):
            importing.import_log(log, course.slug, report_progress=interrupt_import)
        return results[0]

    return run_import


def test_mining_excludes_rows_and_students_of_unfinished_import(
    course, question, student, run_during_import
):
    rows = [(external_id, question.slug, True, None) for external_id in ("student", "new")]
    attempts = run_during_import(rows, lambda: load_attempts(course))
    assert (attempts.students, len(attempts)) == (("student",), 0)


def test_report_excludes_unfinished_import(course, student, classmate, teacher, run_during_import):
    practice_question = create_question(course, "practice", topics=["lists"])
    exam_question = create_question(
        course, "exam", topics=["lists"], exam=True, opened_by_staff=True
    )
    practice_time, exam_time = (timezone.now() - timedelta(days=days) for days in (2, 1))
    for subject in (student, classmate):
        submissions = [
            MarkedSubmission(subject.pk, practice_question.id, True, practice_time),
            MarkedSubmission(subject.pk, exam_question.id, False, exam_time),
        ]
        record_marked_submissions(course, submissions)
    override_mark(teacher, classmate, practice_question.id, 6, "Had help")

    def get_report_values():
        for submission in Submission.objects.exclude(import_id=None):
            Diagnosis.objects.create(submission=submission, topic="lists", title="Off by one")
        report = generate_report(course)
        means = [
            (row.students, row.practice_mean, row.exam_mean) for row in report.statistics.topics
        ]
        return means, load_report_metadata(report).topics["lists"].mistakes

    rows = [("student", "practice", False, None)] * 12
    rows += [(subject, "exam", True, exam_time) for subject in ("student", "new")]
    assert run_during_import(rows, get_report_values) == get_report_values() == ([(2, 0.8, 0)], ())


def test_experiment_excludes_unfinished_import(course, run_during_import):
    scenario = ExperimentScenario(course)
    experiment = scenario.start_experiment()
    scenario.create_submissions(scenario.students[0], scenario.week_two_question, 9, [True])

    def measure_experiment():
        experiments.advance_experiment(experiment, experiment.run_in_ends_at)
        experiments.advance_experiment(experiment, experiment.ends_at)
        participant = experiment.participants.get(enrolment=scenario.students[0])
        return (
            experiment.participants.count(),
            participant.baseline,
            participant.measurement.practice,
        )

    rows = [
        (external_id, "run-in", True, scenario.get_time(2)) for external_id in ("learner-0", "new")
    ]
    rows += [("learner-0", name, True, scenario.get_time(16)) for name in ("third", "extra")]
    assert run_during_import(rows, measure_experiment) == (len(scenario.students), 0, 5)


def test_rollback_keeps_imported_student_with_score(course, run_during_import):
    score = {"assessment": "Lab", "kind": "practice", "topics": "lists", "score": 1, "max": 2}
    rows = [(external_id, "q", True, None) for external_id in ("scored", "unscored")]
    run_during_import(rows, lambda: record_scores(course, [{"student": "scored", **score}]))
    assert list(course.enrolments.values_list("external_id", "scores__share")) == [("scored", 0.5)]


def test_rollback_keeps_imported_question_with_statement(course, monkeypatch):
    monkeypatch.setattr(importing, "MAX_SINGLE_TRANSACTION_ROWS", 0)
    topics = {"written": ("kept",), "bare": ("dropped",)}
    log = Log(["a", "a"], list(topics), [True, True], [None, None], ["", ""], topics=topics)

    def edit_question_and_interrupt(completed_count, total_count):
        course.questions.filter(slug="written").update(statement="Print a square.")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        importing.import_log(log, course.slug, report_progress=edit_question_and_interrupt)
    assert list(course.questions.values_list("slug", flat=True)) == ["written"]
    assert list(course.topics.values_list("slug", flat=True)) == ["kept"]


def test_export_excludes_unfinished_import(
    course, student, question, run_during_import, run_command, tmp_path
):
    record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, False)])
    rows = [
        (external_id, slug, True, None)
        for external_id in ("student", "new")
        for slug in ("double", "extra")
    ]

    output = run_during_import(
        rows, lambda: run_command("export_log", tmp_path / "log", "--course", "python", "--json")
    )

    assert [json.loads(output)[name] for name in ("students", "submissions")] == [1, 1]
    assert "extra" not in (tmp_path / "log" / "Syllabus.json").read_text()
