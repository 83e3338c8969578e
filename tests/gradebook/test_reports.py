from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from challenge.courses.actions import ensure_students
from challenge.gradebook import actions
from challenge.gradebook.actions import emails, reports, uploads, weekly
from challenge.gradebook.metadata import load_report_metadata
from challenge.gradebook.models import Report, Upload
from challenge.submissions.actions import marks
from challenge.submissions.models import Diagnosis, Submission
from tests.fixtures import create_question
from tests.gradebook.cohort import generate_score_rows

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def get_day(day_offset):
    return START + timedelta(days=day_offset)


def create_submission(student, question, day_offset, score, **fields):
    submission = Submission.objects.create(
        course=student.course,
        enrolment=student,
        question_id=question.id,
        submitted_at=get_day(day_offset),
        passed=None if score is None else score == 1,
        score=score,
        **fields,
    )
    marks.recompute_progress(student.course, [student.pk])
    return submission


@pytest.fixture
def practice_question(course):
    return create_question(course, "practice", topics=["lists"])


@pytest.fixture
def exam_question(course):
    return create_question(course, "exam", topics=["lists"], exam=True, opened_by_staff=True)


def get_topic_means(course, as_of=None):
    rows = actions.generate_report(course, as_of).statistics.topics
    return [(row.students, row.practice_mean, row.exam_mean) for row in rows]


def test_report_uses_site_marks_and_excludes_teachers(
    course, student, teacher, practice_question, exam_question
):
    for enrolment in (student, teacher):
        for attempt in range(6):
            create_submission(enrolment, practice_question, attempt / 10, float(attempt == 5))
        create_submission(enrolment, exam_question, 1, 0.75)
        create_submission(enrolment, exam_question, 1.1, 0.5)
    (row,) = actions.generate_report(course).statistics.topics
    assert row.key == ("lists", "Week 1 practice", "Week 1 exam")
    assert (row.students, row.practice_mean, row.exam_mean) == (1, 0.9, 0.75)


def test_practice_pass_after_exam_is_excluded(course, student, practice_question, exam_question):
    create_submission(student, practice_question, 0, 0)
    create_submission(student, exam_question, 1, 1)
    create_submission(student, practice_question, 2, 1)
    assert get_topic_means(course) == [(1, 0, 1)]


def test_skipped_exam_question_scores_zero_only_for_exam_participants(
    course, student, classmate, practice_question, exam_question
):
    create_question(course, "skipped", topics=["lists"], exam=True, opened_by_staff=True)
    create_question(course, "hidden", topics=["lists"], exam=True)
    unjudged_question = create_question(
        course, "unjudged", topics=["lists"], exam=True, opened_by_staff=True
    )
    for enrolment in (student, classmate):
        create_submission(enrolment, practice_question, 0, 1)
    create_submission(student, exam_question, 1, 1)
    create_submission(student, unjudged_question, 1, None)
    assert get_topic_means(course) == [(1, 1, 0.5)]


def test_unanswered_question_scores_zero_only_after_exam_closes(
    course, student, practice_question, exam_question
):
    course.weeks.create(number=1, exam_closes=get_day(3))
    create_question(course, "to-come", topics=["lists"], exam=True, opened_by_staff=True)
    create_submission(student, practice_question, 0, 1)
    create_submission(student, exam_question, 1, 1)
    assert get_topic_means(course, get_day(2)) == [(1, 1, 1)]
    assert get_topic_means(course, get_day(4)) == [(1, 1, 0.5)]


def test_report_includes_mark_overrides_and_excludes_late_submissions(
    course, student, teacher, practice_question, exam_question
):
    create_submission(student, practice_question, 0, 1, late=True)
    create_submission(student, exam_question, 1, 0)
    assert get_topic_means(course) == []
    marks.override_mark(teacher, student, practice_question.id, 6, "Was ill")
    marks.override_mark(teacher, student, exam_question.id, 4, "Done on paper")
    assert get_topic_means(course) == [(1, 0.6, 0.4)]


def test_weekly_report_is_immutable_and_next_report_stores_changes(
    course, student, practice_question, exam_question
):
    failed_submission = create_submission(student, practice_question, 0, 0)
    Diagnosis.objects.create(
        submission=failed_submission, topic="lists", title="An index past the end"
    )
    create_submission(student, exam_question, 1, 0.25)
    create_submission(student, exam_question, 8, 0.75)
    first_report = actions.generate_report(course, get_day(7), weekly=True)
    second_report = actions.generate_report(course, get_day(14), weekly=True)
    assert (
        actions.generate_report(course, get_day(9), weekly=True).stored_statistics
        == first_report.stored_statistics
    )
    assert first_report.statistics.topics[0].discrepancy == 0.25
    metadata = load_report_metadata(second_report)
    assert (metadata.compared_with, metadata.changes) == (get_day(7), (0.5,))
    topic_metadata = metadata.topics["lists"]
    assert [link.title for link in topic_metadata.practice + topic_metadata.exam] == [
        "Practice",
        "Exam",
    ]
    assert topic_metadata.notes
    assert topic_metadata.mistakes[0].title == "An index past the end"


def test_finding_reports_weakest_practice_topic_without_exams(course, practice_question):
    ensure_students(course, map(str, range(10)))
    for student in course.enrolments.all():
        create_submission(student, practice_question, 0, 0)
    assert "no exam yet. Practice is weakest in Lists" in actions.generate_report(course).finding


def get_future_monday(course, hour):
    monday = reports.get_week_start(timezone.now().date()) + timedelta(weeks=2)
    return datetime(monday.year, monday.month, monday.day, hour, tzinfo=course.zone)


def test_repeated_scheduling_creates_one_report_and_one_anonymous_email(
    course, teacher, mailoutbox
):
    teacher.user.email = "teacher@school.example"
    teacher.user.save()
    actions.record_scores(
        course, generate_score_rows(penalties_by_topic={"recursion": 0.4}, high_low_outlier_count=2)
    )
    weekly.request_due_reports(get_future_monday(course, 5))
    assert not course.reports.exists()
    for hour in (6, 6, 23):
        weekly.request_due_reports(get_future_monday(course, hour))
        reports.generate_queued_report(course.reports.get().pk)
        emails.send_due_emails()
    report, (email,) = course.reports.get(), mailoutbox
    assert (report.status, report.attempt_count) == (Report.Status.READY, 1)
    assert report.mentions.exists()
    assert email.recipients() == ["teacher@school.example"]
    assert "Review Recursion first" in email.body
    assert f"/c/python/staff/reports/{report.pk}/" in email.body
    assert "pupil" not in email.body


def test_inactive_course_gets_no_weekly_report(course):
    weekly.request_due_reports(get_future_monday(course, 7))
    actions.record_scores(course, generate_score_rows(2))
    weekly.request_due_reports(get_future_monday(course, 7) + timedelta(weeks=5))
    assert not course.reports.exists()


def test_stale_report_job_is_retried_up_to_max_attempts(course):
    report = actions.request_report(course)
    assert actions.request_report(course) == report
    stale_fields = {
        "status": Report.Status.MAKING,
        "heartbeat_at": timezone.now() - timedelta(hours=1),
    }
    course.reports.update(**stale_fields, attempt_count=1)
    duplicate_report = actions.request_report(course)
    reports.REPORT_JOB.requeue_stale_jobs()
    duplicate_report.delete()
    reports.generate_queued_report(report.pk)
    assert course.reports.get().status == Report.Status.READY
    course.reports.update(**stale_fields, attempt_count=reports.REPORT_JOB.max_attempts)
    reports.REPORT_JOB.requeue_stale_jobs()
    assert course.reports.get().status == Report.Status.FAILED


def test_erase_student_deletes_scores_mentions_and_drafts(course, teacher):
    actions.record_scores(course, generate_score_rows(high_low_outlier_count=2))
    report = actions.generate_report(course)
    uploads.start_upload(teacher, "new.csv", b"id,Lab 1\npupil-0,1\n")
    erased_student, other_student = (
        course.enrolments.get(external_id=f"pupil-{index}") for index in (0, 1)
    )
    assert erased_student.scores.exists()
    assert erased_student.mentions.exists()
    actions.erase_student(erased_student)
    assert not erased_student.scores.exists()
    assert not erased_student.mentions.exists()
    assert other_student.scores.exists()
    assert other_student.mentions.exists()
    assert "pupil-0" not in str([*Upload.objects.values(), *Report.objects.values()])
    assert Report.objects.get().stored_statistics == report.stored_statistics
