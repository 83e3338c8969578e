import csv
import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.utils import timezone

from challenge.courses.models import Course
from challenge.demo.cohorts import create_simulated_course
from challenge.experiments.actions import record_consent
from challenge.hinting.actions import follow_link, rate_hint, resolve_current_hint
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Diagnosis
from tests.experiments.scenario import ExperimentScenario
from tests.fixtures import create_question

DIAGNOSIS_FIELDS = ("submission__submitted_at", "submission__question__slug", "topic")


@pytest.fixture
def export_course(run_command, tmp_path):
    def run_export(course, *options):
        directory = tmp_path / f"log-{len(list(tmp_path.iterdir()))}"
        run_command("export_log", directory, "--course", course, *options)
        return directory

    return run_export


def read_main_table(directory):
    with (directory / "MainTable.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_all_files(directory):
    return "".join(file.read_text("utf-8") for file in directory.rglob("*") if file.is_file())


def mine_course(run_command, slug):
    """Return the mining result, with ability groups keyed by history instead of student id."""
    result = json.loads(run_command("mine", "--course", slug, "--json"))
    histories = {}
    submissions = Course.objects.get(slug=slug).submissions.order_by("submitted_at", "id")
    for student, *attempt in submissions.values_list(
        "enrolment__external_id", "question__slug", "passed"
    ):
        histories.setdefault(student, []).append(attempt)
    history_ability_pairs = sorted(
        (attempts, result["ability"][student]) for student, attempts in histories.items()
    )
    return result | {"ability": history_ability_pairs}


def assert_round_trip_preserves_mining_result(run_command, export_course, slug):
    expected = mine_course(run_command, slug)
    run_command("import_log", export_course(slug), "--course", "copy")
    assert mine_course(run_command, "copy") == expected
    return expected


@pytest.mark.slow
def test_simulated_course_round_trip_preserves_mining_result(db, run_command, export_course):
    course = create_simulated_course("first", 150, seed=1)
    create_question(course, "Never/Tried", week=9)
    course.enrolments.create(external_id="idle")
    late_topic, early_topic = (
        course.questions.all()[8].topics[0],
        course.questions.all()[0].topics[0],
    )
    course.note_sections.create(
        slug="n", url="https://example.org", topics=[late_topic, early_topic]
    )

    assert assert_round_trip_preserves_mining_result(run_command, export_course, "first")["rules"]
    original_diagnoses, imported_diagnoses = (
        sorted(
            Diagnosis.objects.filter(submission__course__slug=slug).values_list(*DIAGNOSIS_FIELDS)
        )
        for slug in ("first", "copy")
    )
    assert original_diagnoses
    assert original_diagnoses == imported_diagnoses
    assert Course.objects.get(slug="copy").is_simulated


@pytest.mark.parametrize("log", ["cpack/attempts.csv", "itap/log"])
def test_real_log_round_trip_preserves_mining_result(
    db, run_command, export_course, real_data_directory, log
):
    run_command("import_log", real_data_directory / log, "--course", "first")
    assert_round_trip_preserves_mining_result(run_command, export_course, "first")


def test_formula_like_ids_and_programs_are_escaped_and_round_trip(
    course, student, run_command, export_course
):
    questions = [create_question(course, slug) for slug in ("=q/1", "Q", "q")]
    programs = ["@cache\ndef f(): ...", "'=x'", 'print("é,")\n\n']
    now = timezone.now()
    pairs = zip(questions, programs, strict=True)
    record_marked_submissions(
        course,
        [
            MarkedSubmission(student.pk, question.id, False, now, 0.25, code)
            for question, code in pairs
        ],
    )
    directory = export_course("python")
    assert "'@cache" in read_all_files(directory)
    assert read_main_table(directory)[0]["ProblemID"] == "'=q/1"

    for _ in range(2):
        run_command("import_log", directory, "--course", "copy")
    original_rows, imported_rows = (
        list(
            stored_course.submissions.order_by("id").values(
                "question__slug", "code", "score", "submitted_at"
            )
        )
        for stored_course in Course.objects.order_by("id")
    )
    assert original_rows == imported_rows


def test_export_includes_only_shown_rungs(course, student, question, export_course):
    now = timezone.now()
    failure = MarkedSubmission(
        student.pk, question.id, False, now - timedelta(minutes=1), code="print(x)"
    )
    record_marked_submissions(course, [failure])
    hint = resolve_current_hint(student, question, now, rung=1, can_poll=False)
    follow_link(hint, "topic", hint.hint.topics[0].slug, now)
    rate_hint(hint, True, now)

    submit_row, hint_row, click_row = read_main_table(export_course("python"))
    assert (hint_row["EventType"], hint_row["InterventionCategory"]) == ("Intervention", "Hint")
    assert (hint_row["X-Rung"], hint_row["X-Helpful"]) == ("1", "1")
    assert hint.hint.notice
    assert json.loads(hint_row["InterventionMessage"])["notice"] == ""
    assert hint_row["ParentEventID"] == submit_row["EventID"]
    assert hint_row["CodeStateID"] == submit_row["CodeStateID"]
    assert (click_row["EventType"], click_row["ParentEventID"]) == (
        "Resource.View",
        hint_row["EventID"],
    )


def test_export_omits_identifiers_and_solutions(
    course, classmate, teacher, question, export_course
):
    programs = {classmate: "# by Zebedee", teacher: "# staff only"}
    record_marked_submissions(
        course,
        [
            MarkedSubmission(enrolment.pk, question.id, True, code=code)
            for enrolment, code in programs.items()
        ],
    )
    text = read_all_files(export_course("python")).lower()
    assert "zebedee" in text
    for secret in "classmate", "north", "year 9", "staff only", "3571", "int(input())":
        assert secret not in text
    assert "Zebedee" not in read_all_files(export_course("python", "--without-code"))


def test_export_rejects_non_empty_directory(course, run_command, tmp_path):
    (tmp_path / "thesis.txt").write_text("precious")
    with pytest.raises(CommandError, match="already exists"):
        run_command("export_log", tmp_path, "--course", "python")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_import_rejects_malformed_syllabus(course, student, question, run_command, export_course):
    record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, True)])
    directory = export_course("python")
    (directory / "Syllabus.json").write_text('{"weeks": 1}')
    with pytest.raises(CommandError, match=r"Syllabus\.json"):
        run_command("import_log", directory, "--course", "copy")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_import_reads_syllabus_with_byte_order_mark(
    course, student, question, run_command, export_course, encoding
):
    record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, True)])
    path = export_course("python") / "Syllabus.json"
    path.write_text(path.read_text(), encoding=encoding)
    run_command("import_log", path.parent, "--course", "copy")
    assert Course.objects.get(slug="copy").questions.get().title == question.title


def test_export_excludes_withdrawn_student(course, export_course):
    experiment = ExperimentScenario(course).randomize_experiment()
    original_subject_ids = {row["SubjectID"] for row in read_main_table(export_course(course.slug))}
    student = experiment.participants.exclude(arm="").first().enrolment
    record_consent(experiment, student, False, timezone.now())
    remaining_subject_ids = {
        row["SubjectID"] for row in read_main_table(export_course(course.slug))
    }
    assert len(remaining_subject_ids) == len(original_subject_ids) - 1


def test_export_with_opt_in_includes_only_consenting_students(course, run_command, tmp_path):
    scenario = ExperimentScenario(course)
    scenario.create_draft(consent="opt-in")
    experiment = scenario.start_experiment(consent="opt-in")
    for student, has_agreed in zip(scenario.students[:3], [True, True, False], strict=True):
        record_consent(experiment, student, has_agreed, timezone.now())

    output = json.loads(run_command("export_log", tmp_path / "log", "--course", "python", "--json"))

    assert len({row["SubjectID"] for row in read_main_table(tmp_path / "log")}) == 2
    assert (output["students"], output["without_consent"]) == (2, 46)


def test_export_files_conform_to_specification(course, student, question, export_course):
    record_marked_submissions(
        course,
        [MarkedSubmission(student.pk, question.id, True, code=code) for code in ("x = 1", "")],
    )

    directory, codeless_directory = (
        export_course("python"),
        export_course("python", "--without-code"),
    )

    assert "\ufeff" not in read_all_files(directory)
    assert [path.name for path in directory.glob("README*")] == ["README.md"]
    assert [row["CodeStateID"] for row in read_main_table(directory)] == ["1", ""]
    assert [row["CodeStateID"] for row in read_main_table(codeless_directory)] == ["", ""]
    code_states_path = codeless_directory / "CodeStates" / "CodeStates.csv"
    assert code_states_path.read_text().split() == ["CodeStateID,Code"]


def test_import_accepts_export_without_code(course, student, question, run_command, export_course):
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, True, code="x = 1")]
    )
    run_command("import_log", export_course("python", "--without-code"), "--course", "copy")
    imported_course = Course.objects.get(slug="copy")
    assert list(imported_course.submissions.values_list("passed", "code")) == [(True, "")]


def test_import_accepts_export_from_earlier_release(db, run_command):
    run_command("import_log", Path(__file__).parent / "earlier-export", "--course", "copy")
    submissions = Course.objects.get().submissions.order_by("id")
    assert list(submissions.values_list("question__slug", "passed", "code")) == [
        ("sum", False, "@cache\ndef f(): ..."),
        ("sum", False, ""),
        ("sum", True, "x = 1;-x\n-x"),
    ]
