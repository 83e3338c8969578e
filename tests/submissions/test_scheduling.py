"""Scheduler latency and fairness, asserted by slice order and not by wall time."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from challenge.courses.models import Question
from challenge.jobs import leases
from challenge.privacy.queries import export
from challenge.submissions.actions import rejudging, start_run, submit_program
from challenge.submissions.actions.judging import judge_submission
from challenge.submissions.actions.running import execute_run
from challenge.submissions.actions.slow_queue import run_slow_slice
from challenge.submissions.models import Run, Status, Submission
from challenge.submissions.programs import jobs
from judge import Budget, Case, Judge, Limits, Spec
from tests.fixtures import (
    DOUBLE_SOLUTION,
    create_enrolment,
    create_question,
    create_signed_in_client,
)

pytestmark = pytest.mark.usefixtures("sandbox")

INFINITE_LOOP = "while True: pass\n"
CASES = tuple(Case(f"{number:03}", f"{number}\n", f"{2 * number}\n") for number in range(200))


def build_slow_program(cpu_seconds):
    return f"import time\nwhile time.process_time() < {cpu_seconds}: pass\n{DOUBLE_SOLUTION}"


def submit_and_run_first_slice(student, question, code):
    submission = submit_program(student, question, code)
    judge_submission(submission.pk)
    submission.refresh_from_db()
    return submission


def drain_slow_queue():
    while Submission.objects.filter(status=Status.QUEUED, is_slow=True).exists():
        run_slow_slice()


@pytest.fixture
def large_question(course):
    return create_question(course, "large", spec=Spec(CASES))


@pytest.fixture
def one_case_slices(monkeypatch):
    monkeypatch.setattr(jobs, "LIVE_BUDGET", Budget(0.02, total_seconds=0))
    monkeypatch.setattr(jobs, "SHORT_BUDGET", Budget(0.1, total_seconds=0))
    monkeypatch.setattr(jobs, "LONG_BUDGET", Budget(total_seconds=0))


@pytest.fixture
def sliced_programs(monkeypatch):
    """Return a list that collects the source code of each slice, in execution order."""
    sources, judge_slice = [], Judge.judge_slice

    def record_slice(judge, source, *arguments):
        sources.append(source)
        return judge_slice(judge, source, *arguments)

    monkeypatch.setattr(Judge, "judge_slice", record_slice)
    return sources


def test_first_slice_budget_applies_to_whole_submission(student, large_question):
    submission = submit_and_run_first_slice(student, large_question, build_slow_program(0.06))
    assert (submission.status, submission.is_slow) == (Status.QUEUED, True)
    assert 1 <= len(submission.checkpoint["outcomes"]) <= 3
    assert submission.slice_count == 1, "slice_count=0 would select the short-slice lane"


def test_fast_program_finishes_in_first_slice(course, student):
    question = create_question(course, "many", spec=Spec(CASES[:50]))
    assert submit_and_run_first_slice(student, question, DOUBLE_SOLUTION).passed


def test_slow_correct_program_passes_each_case_once(course, student, one_case_slices):
    question = create_question(course, "slow", spec=Spec(CASES[:3]))
    submission = submit_and_run_first_slice(student, question, build_slow_program(0.15))
    drain_slow_queue()
    submission.refresh_from_db()
    assert [outcome.case for outcome in submission.verdict.outcomes] == ["000", "001", "002"]
    assert (submission.passed, submission.checkpoint) == (True, None)
    assert student.progress.get().submissions == 1


def test_slices_alternate_between_students(
    student, classmate, large_question, one_case_slices, sliced_programs
):
    for enrolment in (student, student, student, classmate):
        submit_and_run_first_slice(
            enrolment, large_question, f"{DOUBLE_SOLUTION}# {enrolment.external_id}"
        )
    for _ in range(8):
        run_slow_slice()
    sliced_programs.clear()
    for _ in range(6):
        run_slow_slice()
    assert len(set(sliced_programs[::2])) == len(set(sliced_programs[1::2])) == 1
    assert sliced_programs[0] != sliced_programs[1]


def test_run_and_short_slice_are_scheduled_before_long_backlog(
    course, student, classmate, one_case_slices
):
    question = create_question(course, "one", spec=Spec(CASES[:1], limits=Limits(cpu_seconds=0.2)))
    for index in range(10):
        submit_program(create_enrolment(course, f"looper{index}"), question, INFINITE_LOOP)
    Submission.objects.update(is_slow=True, slice_count=1, queue_position=1)
    slow_submission = submit_and_run_first_slice(student, question, build_slow_program(0.05))
    execute_run(start_run(classmate, question, build_slow_program(0.05), "21").pk)
    assert Run.objects.get().is_slow

    for _ in range(3):
        run_slow_slice()

    slow_submission.refresh_from_db()
    assert (slow_submission.passed, Run.objects.get().outcome.output) == (True, "42\n")
    assert Submission.objects.filter(passed=False).count() == 1


def test_student_backlog_moves_to_slow_queue_except_newest(student, classmate, question):
    first_submission, *backlog = (
        submit_program(student, question, INFINITE_LOOP) for _ in range(5)
    )
    newest_submission, classmate_submission = (
        submit_program(student, question, DOUBLE_SOLUTION),
        submit_program(classmate, question, DOUBLE_SOLUTION),
    )
    judge_submission(first_submission.pk)
    assert set(Submission.objects.filter(is_slow=False)) == {
        newest_submission,
        classmate_submission,
    }
    judge_submission(backlog[0].pk)
    assert Submission.objects.get(pk=backlog[0].pk).checkpoint is None


def test_run_is_retried_after_lease_expires(student, question):
    run = start_run(student, question, DOUBLE_SOLUTION, "21")
    jobs.LIVE_RUN_JOB.claim_job(run.pk)
    hour_ago = timezone.now() - timedelta(hours=1)
    Run.objects.update(created_at=hour_ago, heartbeat_at=hour_ago)
    client, url = create_signed_in_client(student), f"/c/python/q/double/-/run/{run.pk}/"
    assert url in client.get(url).text
    leases.requeue_stale_jobs()
    execute_run(run.pk)
    assert Run.objects.get().outcome.output == "42\n"


def test_checkpoint_is_discarded_when_cases_change(course, student, one_case_slices):
    question = create_question(course, "edited", spec=Spec((Case("000", "1\n", "3\n"), CASES[1])))
    submission = submit_and_run_first_slice(student, question, DOUBLE_SOLUTION)
    assert submission.checkpoint["outcomes"][0]["kind"] == "wrong-answer"
    question_row = Question.objects.get()
    question_row.spec = Spec(CASES[:2])
    question_row.save()
    drain_slow_queue()
    assert Submission.objects.get().passed


def test_student_export_omits_checkpoint(course, student, one_case_slices):
    question = create_question(course, "secret", spec=Spec((Case("1", "35711\n", ""), CASES[1])))
    submission = submit_and_run_first_slice(student, question, DOUBLE_SOLUTION)
    assert "35711" in json.dumps(submission.checkpoint)
    assert "35711" not in json.dumps(export.export_student_data(student))


def test_rejudge_yields_between_slices_of_one_submission(
    student, question, submit_and_judge, one_case_slices
):
    submit_and_judge(student, question, DOUBLE_SOLUTION)
    Submission.objects.update(spec_digest="earlier cases", passed=False)
    rejudge = rejudging.start_rejudge(Question.objects.get())
    passed_flags = []
    for _ in range(3):
        rejudging.continue_rejudge(rejudge.pk)
        passed_flags.append(Submission.objects.get().passed)
    rejudge.refresh_from_db()
    assert (passed_flags, rejudge.processed_count, rejudge.changed_count) == (
        [False, False, True],
        1,
        1,
    )
