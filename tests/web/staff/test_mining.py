import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from challenge.courses.actions import enrol_user, ensure_students
from challenge.courses.models import Course, Role, Topic
from challenge.nightly.actions import mining
from challenge.nightly.models import Inheritance, MiningRun
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.web.staff.mining import rules
from tests.fixtures import create_question, create_signed_in_client
from tests.nightly.sample_class import RULE_KEY, add_sample_class
from tests.web.staff.urls import get_staff_url

RULE_TEXT = "Students who struggle with arithmetic and division also struggle with types."
PAGE_NAMES = ["mining", "mining_rules", "mining_runs"]


@pytest.fixture
def mined_course(course):
    add_sample_class(course)
    mining.run_mining(course)
    return course


@pytest.fixture
def client(teacher):
    return create_signed_in_client(teacher)


def test_unmined_course_shows_empty_states(client):
    assert "has not been mined yet" in client.get(get_staff_url("mining")).text
    assert "No rules yet" in client.get(get_staff_url("mining_rules")).text
    assert "has not run yet" in client.get(get_staff_url("mining_runs")).text


def test_mining_pages_show_groups_rules_and_runs(mined_course, client):
    overview_html = client.get(get_staff_url("mining")).text
    assert "after 2.5 wrong submissions" in overview_html
    assert "Students: 10 weak, 10 medium, 10 strong." in overview_html
    assert "Questions: 1 easy, 0 medium, 1 hard." in overview_html
    assert RULE_TEXT in client.get(get_staff_url("mining_rules")).text
    assert "Read 100 submissions by 30 students." in client.get(get_staff_url("mining_runs")).text


def test_school_teacher_chart_counts_own_school_only(mined_course, school_teacher):
    mined_course.enrolments.filter(external_id="weak-01").update(school=school_teacher.school)
    assert (
        "1 weak, 0 medium, 0 strong"
        in create_signed_in_client(school_teacher).get(get_staff_url("mining")).text
    )


def test_teacher_can_reject_and_restore_rule(mined_course, client):
    client.post(get_staff_url("reject_rule"), {"key": RULE_KEY}, follow=True)
    assert RULE_TEXT not in client.get(get_staff_url("mining_rules")).text
    assert RULE_TEXT in client.get(get_staff_url("mining_rules"), {"list": "rejected"}).text
    client.post(get_staff_url("restore_rule"), {"key": RULE_KEY}, follow=True)
    assert RULE_TEXT in client.get(get_staff_url("mining_rules")).text


@pytest.mark.parametrize("key", ["", "a|b|c"])
@pytest.mark.parametrize("action", ["reject_rule", "restore_rule"])
def test_unknown_rule_key_shows_error(client, action, key):
    assert "notice error" in client.post(get_staff_url(action), {"key": key}, follow=True).text


def test_rules_are_paginated_and_filtered_by_topic(monkeypatch, course, student, client):
    monkeypatch.setattr(rules, "PAGE_SIZE", 3)
    question = create_question(course, "wide", topics=["print", "input", "types", "slicing"])
    record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, False)])
    mining.run_mining(course)

    def count_rules(**query):
        return client.get(get_staff_url("mining_rules"), query).text.count("Students who struggle")

    assert [
        count_rules(),
        count_rules(page=2),
        count_rules(topic="types"),
        count_rules(topic="range"),
    ] == [3, 1, 3, 0]


def test_manual_run_shows_progress_until_finished(client):
    assert "waiting for a worker" in client.post(get_staff_url("mine_now"), follow=True).text
    assert "HX-Refresh" not in client.get(get_staff_url("mining_progress")).headers
    mining.execute_mining_run(MiningRun.objects.get().pk)
    assert client.get(get_staff_url("mining_progress"))["HX-Refresh"] == "true"


def test_overview_reports_failed_run(course, client):
    course.mining_runs.create(trigger="nightly", status="failed", outcome="It was interrupted.")
    assert "The last run failed" in client.get(get_staff_url("mining")).text


def test_topics_without_notes_are_listed(course, client):
    Topic.objects.bulk_create(Topic(course=course, slug=slug) for slug in ("turtles", "unused"))
    create_question(course, "draw", topics=["turtles", "print"])
    assert [
        topic.slug for topic in client.get(get_staff_url("mining")).context["topics_without_notes"]
    ] == ["turtles"]


def test_inheritance_requires_teaching_source_course(
    mined_course, teacher, client, other_course_teacher
):
    response = create_signed_in_client(other_course_teacher).post(
        get_staff_url("mining_start_from", course_slug="other"), {"earlier": "python"}, follow=True
    )
    assert "Choose one of the other courses" in response.text
    assert not Inheritance.objects.exists()
    enrol_user(Course.objects.create(slug="next", title="Next"), teacher.user, Role.TEACHER)
    client.post(get_staff_url("mining_start_from", course_slug="next"), {"earlier": "python"})
    assert (
        "From an earlier course"
        in client.get(get_staff_url("mining_rules", course_slug="next")).text
    )


@pytest.mark.parametrize("name", [*PAGE_NAMES, "mining_progress"])
def test_student_gets_403_on_mining_pages(student, name):
    assert create_signed_in_client(student).get(get_staff_url(name)).status_code == 403


@pytest.mark.parametrize("name", ["mine_now", "reject_rule", "restore_rule", "mining_start_from"])
def test_school_teacher_gets_403_on_mining_actions(school_teacher, name):
    assert create_signed_in_client(school_teacher).post(get_staff_url(name)).status_code == 403


def test_query_count_is_independent_of_student_and_run_count(mined_course, client):
    def count_queries():
        client.get(get_staff_url("mining"))
        with CaptureQueriesContext(connection) as queries:
            for name in PAGE_NAMES:
                client.get(get_staff_url(name))
        return len(queries)

    initial_count = count_queries()
    question_id = mined_course.questions.first().pk
    enrolment_ids = ensure_students(mined_course, [str(number) for number in range(100)])
    record_marked_submissions(
        mined_course, [MarkedSubmission(pk, question_id, False) for pk in enrolment_ids.values()]
    )
    mining.run_mining(mined_course)
    assert count_queries() == initial_count
