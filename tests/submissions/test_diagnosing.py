import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.utils import timezone

import challenge.courses
from challenge.courses.models import Question
from challenge.submissions.actions import diagnosing, diagnosis_backlog, submit_program
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Diagnosis, Submission
from challenge.submissions.queries import diagnoses
from judge import Judge, JudgeUnavailable, Spec
from tests.fixtures import DOUBLE_SOLUTION, create_question

pytestmark = pytest.mark.usefixtures("sandbox")

QUESTION_DIRECTORY = Path(challenge.courses.__file__).parent / "example" / "questions" / "leg-count"
TRIPLE_PROGRAM = "number = int(input())\nanswer = number * 3\nprint(answer)\n"
MISSPELT_PROGRAM = "number = int(input())\nprint(numbr * 2)\n"


@pytest.fixture
def disable_judge(monkeypatch):
    def raise_unavailable(*arguments, **options):
        raise JudgeUnavailable("not here")

    return lambda: monkeypatch.setattr(Judge, "_acquire_runner", raise_unavailable)


def import_failures(student, question, *programs):
    record_marked_submissions(
        student.course,
        [MarkedSubmission(student.pk, question.id, False, code=code) for code in programs],
    )


def run_search(submission):
    diagnosing.request_search(submission.pk)
    diagnosing.execute_search(submission.pk)
    return Diagnosis.objects.get(pk=submission.pk)


def test_only_failed_submission_is_diagnosed_and_only_once(student, question, submit_and_judge):
    failed_submission, passed_submission = (
        submit_and_judge(student, question, MISSPELT_PROGRAM),
        submit_and_judge(student, question, DOUBLE_SOLUTION),
    )
    for submission in (failed_submission, failed_submission, passed_submission):
        diagnosing.ensure_static_diagnosis(submission.pk)

    diagnosis = Diagnosis.objects.get()
    assert (diagnosis.pk, diagnosis.topic, diagnosis.line, diagnosis.searched) == (
        failed_submission.pk,
        "variables",
        2,
        False,
    )


def test_search_replaces_tag_based_diagnosis(student, question, submit_and_judge):
    submission = submit_and_judge(student, question, TRIPLE_PROGRAM)

    pending_diagnosis = diagnosing.request_search(submission.pk)
    assert (pending_diagnosis.topic, pending_diagnosis.topics[0]) == ("", "types")
    assert diagnoses.is_searching(pending_diagnosis)

    diagnosis = run_search(submission)
    assert (diagnosis.topic, diagnosis.line, diagnosis.searched) == ("arithmetic", 2, True)
    assert not diagnoses.is_searching(diagnosis)


def test_repeated_request_queues_one_search(
    student, question, submit_and_judge, django_capture_on_commit_callbacks
):
    submission = submit_and_judge(student, question, TRIPLE_PROGRAM)
    with django_capture_on_commit_callbacks() as callbacks:
        diagnosing.request_search(submission.pk)
        diagnosing.request_search(submission.pk)
    assert len(callbacks) == 1


def test_search_result_is_reused_until_cases_change(student, classmate, question, submit_and_judge):
    run_search(submit_and_judge(student, question, TRIPLE_PROGRAM))

    reused_diagnosis = diagnosing.request_search(
        submit_and_judge(classmate, question, TRIPLE_PROGRAM).pk
    )
    assert (reused_diagnosis.searched, reused_diagnosis.line) == (True, 2)

    question_row = Question.objects.get()
    question_row.spec = Spec(question_row.spec.cases[:1])
    question_row.save()
    assert not diagnosing.request_search(
        submit_and_judge(classmate, question, TRIPLE_PROGRAM).pk
    ).searched


def test_live_queue_depth_blocks_search_but_slow_queue_does_not(
    student, classmate, question, submit_and_judge
):
    submission = submit_and_judge(student, question, TRIPLE_PROGRAM)
    for _ in range(diagnoses.MAX_QUEUE_DEPTH + 1):
        submit_program(classmate, question, DOUBLE_SOLUTION)

    assert not diagnoses.is_searching(diagnosing.request_search(submission.pk))

    classmate.submissions.update(is_slow=True)
    assert diagnoses.is_searching(diagnosing.request_search(submission.pk))


def test_search_is_not_queued_when_search_queue_is_full(student, question, submit_and_judge):
    *earlier_submissions, last_submission = (
        submit_and_judge(student, question, f"{TRIPLE_PROGRAM}# {index}") for index in range(4)
    )
    assert all(
        diagnoses.is_searching(diagnosing.request_search(submission.pk))
        for submission in earlier_submissions
    )
    assert not diagnoses.is_searching(diagnosing.request_search(last_submission.pk))

    expired_at = timezone.now() - diagnoses.SEARCH_TIMEOUT
    Diagnosis.objects.filter(submission=earlier_submissions[0]).update(
        search_requested_at=expired_at
    )
    assert diagnoses.is_searching(diagnosing.request_search(last_submission.pk))


def test_search_request_is_cleared_when_judge_is_unavailable(
    student, question, submit_and_judge, disable_judge
):
    submission = submit_and_judge(student, question, TRIPLE_PROGRAM)
    disable_judge()

    diagnosis = run_search(submission)

    assert not diagnosis.searched
    assert not diagnoses.is_searching(diagnosis)


def test_preview_diagnosis_searches_without_storing(student, question, submit_and_judge):
    diagnosis = diagnoses.preview_diagnosis(submit_and_judge(student, question, TRIPLE_PROGRAM))

    assert (diagnosis.topic, diagnosis.line) == ("arithmetic", 2)
    assert not Diagnosis.objects.exists()


def test_backlog_judges_each_program_once_and_preserves_imported_marks(course, student, question):
    import_failures(student, question, MISSPELT_PROGRAM, DOUBLE_SOLUTION, MISSPELT_PROGRAM, "")
    progress_calls = []

    assert (
        diagnosis_backlog.diagnose_backlog(
            course, lambda *arguments: progress_calls.append(arguments)
        )
        == 3
    )

    assert progress_calls == [(1, 2), (2, 2)]
    assert [diagnosis.topic for diagnosis in Diagnosis.objects.order_by("pk")] == [
        "variables",
        "",
        "variables",
    ]
    assert set(Submission.objects.values_list("passed", "stored_verdict")) == {(False, None)}
    assert diagnosis_backlog.diagnose_backlog(course) == 0


def test_backlog_defers_older_programs_over_limit(course, student, question, monkeypatch):
    import_failures(student, question, TRIPLE_PROGRAM, MISSPELT_PROGRAM)
    monkeypatch.setattr(diagnosis_backlog, "MAX_PROGRAMS_PER_RUN", 1)

    diagnosis_backlog.diagnose_backlog(course)
    assert Diagnosis.objects.get().submission.code == MISSPELT_PROGRAM
    assert diagnosis_backlog.diagnose_backlog(course) == 1


def test_backlog_uses_static_analysis_without_judge_or_cases(
    course, student, question, disable_judge
):
    import_failures(student, question, "if 1 = 1:\n    pass\n")
    import_failures(
        student, create_question(course, "elsewhere", spec=Spec()), "a = [2, 1]\na = a.sort()\n"
    )
    disable_judge()

    diagnosis_backlog.diagnose_backlog(course)

    assert [diagnosis.topic for diagnosis in Diagnosis.objects.order_by("pk")] == [
        "comparison",
        "sorting",
    ]


def test_non_python_program_gets_empty_diagnosis(course, student, question):
    import_failures(student, question, "#include <stdio.h>\nint main() {\n  return 0;\n}\n")

    diagnosis_backlog.diagnose_backlog(course)

    diagnosis = Diagnosis.objects.get()
    assert (diagnosis.topics, diagnosis.mistake, diagnosis.message) == ([], "", "")


def test_diagnose_command_prints_json_line_per_file(run_command):
    incorrect_path, solution_path = (
        QUESTION_DIRECTORY / "wrong" / "arithmetic.py",
        QUESTION_DIRECTORY / "solution.py",
    )

    incorrect_report, solution_report = map(
        json.loads,
        run_command(
            "diagnose", QUESTION_DIRECTORY, incorrect_path, solution_path, "--json"
        ).splitlines(),
    )

    assert (incorrect_report["file"], incorrect_report["topics"][0], incorrect_report["line"]) == (
        str(incorrect_path),
        "arithmetic",
        3,
    )
    assert incorrect_report["message"]
    assert (solution_report["topics"], solution_report["line"]) == ([], None)


def test_diagnose_command_reports_missing_file(run_command):
    with pytest.raises(CommandError, match=r"nowhere\.py"):
        run_command("diagnose", QUESTION_DIRECTORY, "nowhere.py")


def test_search_requests_expire_after_clock_is_set_back(student, question, submit_and_judge):
    submissions = [
        submit_and_judge(student, question, f"{TRIPLE_PROGRAM}# {index}") for index in range(4)
    ]
    for submission in submissions[:3]:
        diagnosing.request_search(submission.pk)
    assert diagnoses.is_search_queue_overloaded()

    Diagnosis.objects.update(search_requested_at=timezone.now() + timedelta(hours=1))

    assert not any(map(diagnoses.is_searching, Diagnosis.objects.all()))
    assert diagnoses.is_searching(diagnosing.request_search(submissions[3].pk))
