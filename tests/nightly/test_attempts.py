from datetime import UTC, datetime, timedelta

import numpy as np

from challenge.courses.models import Week
from challenge.jobs.models import JobStatus
from challenge.nightly.queries.attempts import load_attempts
from challenge.submissions.actions import submit_program
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Diagnosis, Submission
from tests.fixtures import DOUBLE_SOLUTION, create_enrolment, create_question

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def test_load_attempts_handles_empty_course(course):
    attempts = load_attempts(course)
    assert (len(attempts), attempts.students, attempts.questions) == (0, (), ())


def test_load_attempts_sorts_by_time_across_batches(monkeypatch, course, question, student):
    monkeypatch.setattr("challenge.nightly.queries.attempts.BATCH_SIZE", 2)
    later_time = NOON + timedelta(microseconds=250)
    rows = [(later_time, True), (NOON, False), (None, True), (NOON, True), (None, False)]
    record_marked_submissions(
        course,
        [
            MarkedSubmission(student.pk, question.id, passed, submitted_at)
            for submitted_at, passed in rows
        ],
    )
    attempts = load_attempts(course)
    assert attempts.passed.tolist() == [True, False, False, True, True]
    expected = [np.nan, np.nan, NOON.timestamp(), NOON.timestamp(), later_time.timestamp()]
    np.testing.assert_array_equal(attempts.time, expected)


def test_load_attempts_excludes_unfinished_import(course, question, student):
    log_import = course.log_imports.create(heartbeat_at=NOON)
    record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, False)])
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, True)], log_import.pk
    )
    assert load_attempts(course).passed.tolist() == [False]
    course.log_imports.update(status=JobStatus.FINISHED)
    assert load_attempts(course).passed.tolist() == [False, True]


def test_load_attempts_excludes_staff_exams_unjudged_and_other_courses(
    course, question, student, teacher, classmate, other_course_teacher
):
    exam, other_course = create_question(course, "test", exam=True), other_course_teacher.course
    pairs = [(teacher, question), (student, exam), (classmate, question)]
    record_marked_submissions(
        course, [MarkedSubmission(enrolment.pk, summary.id, False) for enrolment, summary in pairs]
    )
    record_marked_submissions(
        other_course,
        [
            MarkedSubmission(
                create_enrolment(other_course, "far").pk,
                create_question(other_course, "q").id,
                True,
            )
        ],
    )
    submit_program(student, question, DOUBLE_SOLUTION)
    attempts = load_attempts(course)
    assert set(attempts.students) == {student.external_id, classmate.external_id}
    assert [entry.slug for entry in attempts.questions] == ["double"]
    assert [attempts.students[entry] for entry in attempts.student] == [classmate.external_id]


def test_load_attempts_sets_diagnosed_topic_for_failures(course, question, student):
    topics = ["slicing", "", "deleted-topic", "types", "types"]
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, index == 4) for index in range(5)]
    )
    for submission, topic in zip(Submission.objects.order_by("pk"), topics, strict=True):
        Diagnosis.objects.create(submission=submission, topic=topic)
    attempts = load_attempts(course)
    slugs = [
        attempts.topics[topic_index].slug if topic_index >= 0 else None
        for topic_index in attempts.diagnosed
    ]
    assert slugs == ["slicing", None, None, "types", None]


def test_load_attempts_derives_question_state_from_week(course, question):
    Week.objects.create(course=course, number=1, opens=NOON, closes=NOON + timedelta(days=7))
    states = [load_attempts(course, NOON + timedelta(days)).questions[0] for days in (-1, 1, 8)]
    assert [(state.released, state.closed) for state in states] == [
        (False, False),
        (True, False),
        (True, True),
    ]
