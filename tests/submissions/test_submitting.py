from datetime import timedelta

import pytest
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.models import Extension, Week
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.actions.submitting import (
    MAX_PENDING_SUBMISSIONS,
    submit_from_editor,
    submit_program,
)
from challenge.submissions.models import Status, Submission
from challenge.submissions.programs import source
from judge import Spec
from tests.fixtures import DOUBLE_SOLUTION, DOUBLE_WRONG_PROGRAM, create_question

HOUR = timedelta(hours=1)
PARTIALLY_CORRECT_PROGRAM = "n = int(input())\nprint(n * 2 if n < 100 else 0)\n"


def test_first_attempt_pass_earns_full_mark(student, question, submit_and_judge):
    assert submit_and_judge(student, question, DOUBLE_SOLUTION).passed
    assert student.progress.get().mark == 10


@pytest.mark.parametrize(("failure_count", "expected_mark"), [(4, 10), (5, 9), (14, 8), (60, 5)])
def test_mark_decreases_by_one_per_five_failures(
    course, student, question, failure_count, expected_mark
):
    passed_flags = [False] * failure_count + [True] + [False] * 7
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, passed) for passed in passed_flags]
    )
    progress = student.progress.get()
    assert (progress.mark, progress.failures, progress.passed) == (
        expected_mark,
        failure_count,
        True,
    )


def test_out_of_order_results_are_marked_by_timestamp(course, student, question):
    now = timezone.now()
    record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, True, now)])
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, False, now - HOUR)] * 5
    )
    assert student.progress.get().mark == 9


def test_key_makes_submission_idempotent(course, student, question):
    rows = [MarkedSubmission(student.pk, question.id, False, key="a")]
    assert [record_marked_submissions(course, rows), record_marked_submissions(course, rows)] == [
        1,
        0,
    ]
    assert submit_program(student, question, DOUBLE_SOLUTION, key="b") == submit_program(
        student, question, DOUBLE_SOLUTION, key="b"
    )


def test_late_flag_depends_on_arrival_time(course, student, classmate, submit_and_judge):
    closes = timezone.now() - HOUR
    Week.objects.create(course=course, number=1, closes=closes)
    question = create_question(course, "double")
    submit_and_judge(student, question, DOUBLE_SOLUTION, arrived_at=closes)
    submit_and_judge(classmate, question, DOUBLE_SOLUTION, arrived_at=closes + timedelta(seconds=1))
    assert student.progress.get().mark == 10
    assert (classmate.progress.get().mark, classmate.progress.get().passed) == (None, True)


def test_extension_applies_to_one_student(course, student, classmate):
    Week.objects.create(course=course, number=1, closes=timezone.now() - HOUR)
    question = create_question(course, "double")
    Extension.objects.create(enrolment=student, week=1, closes=timezone.now() + HOUR)
    assert not submit_program(student, question, DOUBLE_SOLUTION).late
    assert submit_program(classmate, question, DOUBLE_SOLUTION).late


def test_unopened_week_accepts_only_teacher_submissions(course, student, teacher):
    Week.objects.create(course=course, number=1, opens=timezone.now() + HOUR)
    question = create_question(course, "double")
    assert submit_program(teacher, question, DOUBLE_SOLUTION).status == Status.QUEUED
    with pytest.raises(UserError, match="not open"):
        submit_program(student, question, DOUBLE_SOLUTION)


def test_unopened_exam_rejects_submission(course, student):
    with pytest.raises(UserError, match="not open"):
        submit_program(student, create_question(course, "exam", exam=True), DOUBLE_SOLUTION)


def test_exam_mark_is_best_score_within_attempt_limit(course, student, submit_and_judge):
    exam = create_question(course, "exam", exam=True, opened_by_staff=True, attempts=2)
    submit_and_judge(student, exam, PARTIALLY_CORRECT_PROGRAM)
    submit_and_judge(student, exam, DOUBLE_WRONG_PROGRAM)
    assert student.progress.get().mark == pytest.approx(20 / 3)
    with pytest.raises(UserError, match="all your attempts"):
        submit_program(student, exam, DOUBLE_SOLUTION)


def test_closed_exam_rejects_submission(course, student):
    now = timezone.now()
    Week.objects.create(course=course, number=1, exam_opens=now - 2 * HOUR, exam_closes=now - HOUR)
    with pytest.raises(UserError, match="closed"):
        submit_program(student, create_question(course, "exam", exam=True), DOUBLE_SOLUTION)


def test_question_without_cases_rejects_submission(course, student):
    with pytest.raises(UserError, match="no cases"):
        submit_program(student, create_question(course, "elsewhere", spec=Spec()), DOUBLE_SOLUTION)


@pytest.mark.parametrize("code", [" \n", "x\0", "#" * (source.MAX_SOURCE_LENGTH + 1)], ids=len)
def test_invalid_source_is_rejected_and_not_stored(student, question, code):
    with pytest.raises(UserError):
        submit_program(student, question, code)
    assert not Submission.objects.exists()


def test_pending_submission_limit_is_enforced(student, question):
    for _ in range(MAX_PENDING_SUBMISSIONS):
        submit_from_editor(student, question, DOUBLE_SOLUTION, timezone.now())
    with pytest.raises(UserError, match="still being checked"):
        submit_from_editor(student, question, DOUBLE_SOLUTION, timezone.now())


def test_mark_override_persists_until_cleared(teacher, student, question, submit_and_judge):
    override_mark(teacher, student, question.id, 7, "Worked on paper")
    submit_and_judge(student, question, DOUBLE_SOLUTION)
    assert student.progress.get().mark == 7
    override_mark(teacher, student, question.id, None, "Now submitted")
    assert student.progress.get().mark == 10
    assert student.overrides.count() == 2
