import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from challenge.hinting.actions import SEARCH_WAIT_TIMEOUT, resolve_current_hint
from challenge.hinting.queries.links import get_shown_hint
from challenge.submissions.actions.diagnosing import execute_search
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Diagnosis, HintDecision
from tests.fixtures import (
    DOUBLE_SOLUTION,
    DOUBLE_WRONG_PROGRAM,
    create_question,
    create_signed_in_client,
)

HINT_URL = "/c/python/q/double/-/hint/"


def record_failures(enrolment, question, failure_count):
    record_marked_submissions(
        enrolment.course, [MarkedSubmission(enrolment.pk, question.id, False)] * failure_count
    )


def set_policy(course, policy):
    course.policy = policy
    course.save()


def request_hint(enrolment, question, rung=0):
    return resolve_current_hint(enrolment, question, timezone.now(), rung=rung, can_poll=False)


def test_hint_is_offered_but_not_shown_after_first_failure(student, question):
    record_failures(student, question, 1)
    html = create_signed_in_client(student).get(HINT_URL).text
    assert "Give me a hint" in html
    assert "Topics to review" not in html
    assert student.hints.get().status == "offered"


def test_reloading_hint_does_not_modify_decisions(
    course, student, question, django_assert_max_num_queries
):
    set_policy(course, "classic")
    record_failures(student, question, 4)
    client = create_signed_in_client(student)
    first_html = client.get(HINT_URL).text
    stored_rows = list(HintDecision.objects.values())
    with django_assert_max_num_queries(6):
        assert client.get(HINT_URL).text == first_html
    assert list(HintDecision.objects.values()) == stored_rows
    assert (stored_rows[0]["status"], stored_rows[0]["policy"]) == ("shown", "classic")


def test_rung_advances_at_most_once_per_request(student, question, submit_and_judge):
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    assert [request_hint(student, question, rung).rung for rung in (0, 3, 1, 2, 2, 3, 3)] == [
        *(0, 1, 1, 2, 2, 3, 3)
    ]


def test_duplicate_code_reuses_decision_and_new_code_does_not(student, question, submit_and_judge):
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    first_decision = request_hint(student, question, 1)
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM + "  \n\n")
    repeated_decision = request_hint(student, question)
    submit_and_judge(student, question, "print(int(input()) + 2)")
    assert (repeated_decision.pk, repeated_decision.rung) == (first_decision.pk, 1)
    assert request_hint(student, question).pk != first_decision.pk


def test_opened_hint_waits_for_search_result(student, question, submit_and_judge):
    submission = submit_and_judge(student, question, "n = int(input())\nprint(n + 2)")
    assert not Diagnosis.objects.filter(search_requested_at__isnull=False).exists()
    assert resolve_current_hint(student, question, timezone.now(), rung=1).is_preparing
    execute_search(submission.pk)
    decision = resolve_current_hint(student, question, timezone.now())
    assert (decision.status, decision.hint.line) == ("shown", 2)


def test_opened_hint_is_shown_after_search_wait_timeout(student, question, submit_and_judge):
    submit_and_judge(student, question, "n = int(input())\nprint(n + 2)")
    now = timezone.now()
    resolve_current_hint(student, question, now, rung=1)
    assert resolve_current_hint(student, question, now + SEARCH_WAIT_TIMEOUT).status == "shown"


def test_no_hint_for_passed_or_exam_question(course, student, question, submit_and_judge):
    exam = create_question(course, "exam", exam=True, opened_by_staff=True)
    record_failures(student, exam, 9)
    record_failures(student, question, 9)
    submit_and_judge(student, question, DOUBLE_SOLUTION)
    assert request_hint(student, exam, 1) is None
    assert request_hint(student, question, 1) is None


def test_stored_hint_omits_retired_question(course, student, question):
    set_policy(course, "classic")
    create_question(course, "triple")
    record_failures(student, question, 4)
    decision = request_hint(student, question)
    assert [link.slug for link in get_shown_hint(decision, course, timezone.now()).questions] == [
        "triple"
    ]
    course.questions.filter(slug="triple").update(retired=True)
    assert get_shown_hint(decision, course, timezone.now()).questions == []


def test_question_is_recommended_only_after_week_opens(course, student, question):
    set_policy(course, "classic")
    opens_at = timezone.now() + timedelta(days=1)
    course.weeks.create(number=2, opens=opens_at)
    create_question(course, "triple", week=2)
    record_failures(student, question, 4)
    assert not resolve_current_hint(
        student, question, opens_at - timedelta(seconds=1)
    ).hint.questions
    record_failures(student, question, 1)
    assert resolve_current_hint(student, question, opens_at).hint.questions


def test_only_hint_owner_can_record_clicks_and_ratings(student, classmate, question):
    record_failures(student, question, 1)
    decision = request_hint(student, question, 1)
    topic_slug = decision.hint.topics[0].slug
    link_url = reverse("student:follow_hint", args=["python", decision.pk, "topic", topic_slug])
    rating_url = reverse("student:rate_hint", args=["python", decision.pk])
    assert create_signed_in_client(classmate).get(link_url).status_code == 404
    assert create_signed_in_client(classmate).post(rating_url, {"helpful": "no"}).status_code == 404

    client = create_signed_in_client(student)
    page_url, anchor = client.get(link_url).url.split("#")
    client.post(rating_url, {"helpful": "yes"})
    decision.refresh_from_db()
    assert f'id="{anchor}"' in client.get(page_url).text
    assert (decision.followed, decision.helpful, decision.clicks.get().slug) == (
        True,
        True,
        topic_slug,
    )


def test_link_on_unopened_rung_returns_404(course, student, question):
    create_question(course, "triple", difficulty="easy")
    record_failures(student, question, 1)
    decision = request_hint(student, question, 1)
    assert decision.hint.questions[0].slug == "triple"
    link_url = reverse("student:follow_hint", args=["python", decision.pk, "question", "triple"])
    assert create_signed_in_client(student).get(link_url).status_code == 404


def test_course_notes_override_builtin_notes(course, student, question):
    set_policy(course, "static")
    course.note_pages.create(slug="ours", source="## Numbers from text\n<!-- topics: types -->\n")
    record_failures(student, question, 4)
    urls = [
        link.url
        for link in get_shown_hint(request_hint(student, question), course, timezone.now()).topics
    ]
    assert urls[0] == "/c/python/notes/ours/#numbers-from-text"
    assert urls[1].startswith("/notes/basics/#")


def test_topics_page_separates_mastered_and_weak_topics(
    course, student, question, submit_and_judge
):
    record_failures(student, create_question(course, "cut", topics=["slicing"]), 3)
    submit_and_judge(student, question, DOUBLE_SOLUTION)
    context = create_signed_in_client(student).get("/c/python/topics/").context
    assert {progress.topic.slug for progress in context["solid"]} == set(question.topics)
    assert [
        (progress.topic.slug, progress.practice_question.slug) for progress in context["to_review"]
    ] == [("slicing", "cut")]


def test_none_policy_disables_hints_and_topics_page(course, student, question):
    set_policy(course, "none")
    record_failures(student, question, 9)
    client = create_signed_in_client(student)
    assert client.post(HINT_URL, {"rung": "1"}).text == ""
    assert "switched off" in client.get("/c/python/topics/").text


@pytest.mark.parametrize(("policy", "kind"), [("adaptive", "post-failure"), ("classic", None)])
def test_hint_command_prints_reasons_without_storing(
    student, question, submit_and_judge, run_command, policy, kind
):
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    arguments = ["--course", "python", "--student", "student", "--question", "double"]
    report = json.loads(run_command("hint", *arguments, "--policy", policy, "--json"))
    assert report["kind"] == kind
    assert report["reasons"]
    assert bool(report["topics"]) == bool(kind)
    assert not HintDecision.objects.exists()
    assert not Diagnosis.objects.exists()


def test_preview_is_limited_to_teachers_own_students(
    student, question, school_teacher, other_school_teacher
):
    record_failures(student, question, 1)
    url = "/c/python/staff/mining/preview/?student=student&question=double"
    assert "Topics to review" in create_signed_in_client(school_teacher).get(url).text
    assert "None of your students" in create_signed_in_client(other_school_teacher).get(url).text
