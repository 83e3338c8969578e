"""Propagation of stored diagnoses to hints. The diagnosis engine is stubbed."""

import csv
import json
from dataclasses import replace

import pytest
from django.urls import reverse
from django.utils import timezone

from challenge.courses.models import Question
from challenge.hinting.actions import resolve_current_hint
from challenge.privacy.actions.erasure import erase_student
from challenge.privacy.queries.export import export_student_data
from challenge.submissions import models
from challenge.submissions.actions.diagnosing import execute_search
from challenge.submissions.diagnosis import columns
from hints.diagnosis.findings import Claim, Counterexample, Diagnosis, Finding
from judge import Case, Spec
from tests.api.client import TokenClient
from tests.fixtures import DOUBLE_SPEC, create_signed_in_client

HINT_URL = "/c/python/q/double/-/hint/"
CODE = "n = int(input())\nprint(n + 4)\n"
COUNTEREXAMPLE = Counterexample("917\n", "1834\n", "<921>\n", False, 2, (("n", "917"),))
FINDING = Finding("operator.sum", "operator", "Wrong operator", Claim.DEFECT, ("arithmetic",), "Hm")
STATIC_DIAGNOSIS = Diagnosis(("input",), 1, "A first guess.", "guess", "Guess")
SEARCH_DIAGNOSIS = Diagnosis(
    ("arithmetic",),
    2,
    "With `917`, line 2 adds.",
    "operator",
    "Wrong operator",
    confidence=0.75,
    rule_id="operator.sum",
    fields={"input": "917"},
    counterexample=COUNTEREXAMPLE,
    findings=(FINDING, replace(FINDING, line=1)),
)


@pytest.fixture
def set_search_result(monkeypatch):
    def set_result(result):
        def diagnose_code(code, question, verdict, judge=None, passing_programs=()):
            return result if judge else STATIC_DIAGNOSIS

        monkeypatch.setattr(columns, "diagnose_code", diagnose_code)

    return set_result


@pytest.fixture
def submission(student, question, submit_and_judge, set_search_result):
    set_search_result(SEARCH_DIAGNOSIS)
    return submit_and_judge(student, question, CODE)


def advance_to_rung(student, question, target_rung):
    for rung in range(1, target_rung + 1):
        decision = resolve_current_hint(
            student, question, timezone.now(), rung=rung, can_poll=False
        )
    return decision


@pytest.fixture
def fully_shown_hint(student, question, submission):
    advance_to_rung(student, question, 1)
    execute_search(submission.pk)
    return advance_to_rung(student, question, 3)


def edit_question(**changes):
    question = Question.objects.get()
    for name, value in changes.items():
        setattr(question, name, value)
    question.save()


def test_diagnosis_fields_are_stored_exported_and_erased(student, fully_shown_hint):
    (row,) = export_student_data(student)["diagnoses"]
    assert (row["rule_id"], row["confidence"]) == ("operator.sum", 0.75)
    assert row["fields"] == {"input": "917"}
    assert row["counterexample"]["variables"] == [["n", "917"]]
    assert [finding["line"] for finding in row["findings"]] == [None, 1]
    erase_student(student)
    assert not (models.Diagnosis.objects.exists())
    assert not (models.HintDecision.objects.exists())


def test_late_search_replaces_hint_and_records_previous_content(
    student, teacher, question, submission
):
    first_decision = advance_to_rung(student, question, 2)
    client = create_signed_in_client(student)
    response = client.get(HINT_URL)
    assert "A first guess." in response.text
    poll_url = f"{HINT_URL}?version={response.context['version']}"
    assert poll_url in response.text
    unchanged_response = client.get(poll_url)
    assert poll_url in unchanged_response.text
    assert "HX-Retarget" not in unchanged_response

    execute_search(submission.pk)
    updated_response = client.get(poll_url)
    assert "line 2 adds" in updated_response.text
    assert "?version=" not in updated_response.text
    assert client.get(HINT_URL).text == updated_response.text

    decision = student.hints.get()
    (replaced_hint,) = decision.replaced_hints
    assert (replaced_hint.rung, replaced_hint.hint.notice) == (2, "A first guess.")
    assert (decision.rung, decision.shown_at) == (2, first_decision.shown_at)
    staff_url = reverse("staff:student", args=["python", student.pk])
    assert "A first guess." in create_signed_in_client(teacher).get(staff_url).text
    replaced_link_url = reverse(
        "student:follow_hint", args=["python", decision.pk, "topic", "input"]
    )
    assert client.get(replaced_link_url).status_code == 302


def test_log_export_includes_every_hint_version(fully_shown_hint, run_command, tmp_path):
    run_command("export_log", tmp_path / "log", "--course", "python")
    with (tmp_path / "log" / "MainTable.csv").open(newline="") as file:
        _, first_event, update_event = csv.DictReader(file)
    assert (first_event["EventType"], update_event["EventType"]) == (
        "Intervention",
        "X-Hint.Updated",
    )
    assert update_event["ParentEventID"] == first_event["EventID"]
    assert json.loads(first_event["InterventionMessage"])["topics"][0]["slug"] == "input"
    assert json.loads(update_event["InterventionMessage"])["line"] == 2


def test_next_rung_uses_late_search_result(student, question, submission):
    advance_to_rung(student, question, 1)
    execute_search(submission.pk)
    decision = advance_to_rung(student, question, 2)
    assert decision.hint.line == 2
    assert [
        (replaced_hint.rung, replaced_hint.hint.notice) for replaced_hint in decision.replaced_hints
    ] == [(1, "")]


def test_api_returns_late_search_result_and_counterexample(course, submission):
    api_client = TokenClient(course)

    def request_hint(rung):
        body = {"student": "student", "question": "double", "rung": rung}
        return api_client("POST", "hints", body)["hint"]

    request_hint(1)
    assert request_hint(2)["notice"] == STATIC_DIAGNOSIS.message
    execute_search(submission.pk)
    second_rung_hint, third_rung_hint = request_hint(0), request_hint(3)
    assert (second_rung_hint["notice"], second_rung_hint["counterexample"]) == (
        SEARCH_DIAGNOSIS.message,
        None,
    )
    assert third_rung_hint["counterexample"] == {"input": "917\n", "expected": "1834\n"}


def test_dropped_search_is_requested_again(student, question, submission):
    advance_to_rung(student, question, 1)
    models.Diagnosis.objects.update(search_requested_at=None)
    advance_to_rung(student, question, 1)
    execute_search(submission.pk)
    assert advance_to_rung(student, question, 1).hint.line == 2


def test_each_rung_renders_its_additional_content(student, question, submission):
    advance_to_rung(student, question, 1)
    execute_search(submission.pk)
    client = create_signed_in_client(student)
    html_pages = [client.post(HINT_URL, {"rung": rung}).text for rung in (1, 2, 3)]
    assert ["line 2 adds" in html for html in html_pages] == [False, True, True]
    assert ['data-line-text="print(n + 4)"' in html for html in html_pages] == [False, True, True]
    assert ["1834" in html for html in html_pages] == [False, False, True]
    assert "&lt;921&gt;" in html_pages[2]
    assert "<code>n</code> is <code>917</code>" in html_pages[2]


@pytest.mark.parametrize(
    "changes",
    [
        {"spec": Spec((*DOUBLE_SPEC.cases, Case("03", "917\n", "1834\n")))},
        {"solution": "print(2 * int(input()))"},
        {"exam": True, "opened_by_staff": True},
    ],
    ids=["cases", "solution", "exam"],
)
def test_counterexample_is_removed_when_question_changes(student, fully_shown_hint, changes):
    edit_question(**changes)
    response = create_signed_in_client(student).get(HINT_URL)
    assert response.status_code == 200
    assert "917" not in response.text


def test_export_omits_counterexample_matching_hidden_case(student, fully_shown_hint):
    edit_question(spec=Spec((*DOUBLE_SPEC.cases, Case("03", "917\n", "1834\n"))))
    student.course.refresh_from_db()
    export_data = export_student_data(student)
    exported_json = json.dumps([export_data["diagnoses"], export_data["hints"][0]["content"]])
    assert "1834" not in exported_json
    assert "`917`" not in exported_json


@pytest.mark.parametrize(
    ("changes", "expected_actual"),
    [
        ({"actual": "a\0\ud800"}, "a\ufffd\ufffd"),
        ({"actual": "x" * 8_000_000}, "x" * 4000),
        ({"input": "1" * 8_000_000}, None),
    ],
    ids=["unstorable", "long output", "long input"],
)
def test_counterexample_is_sanitized_and_truncated(
    student, question, submission, set_search_result, changes, expected_actual
):
    set_search_result(replace(SEARCH_DIAGNOSIS, counterexample=replace(COUNTEREXAMPLE, **changes)))
    advance_to_rung(student, question, 1)
    execute_search(submission.pk)
    counterexample = advance_to_rung(student, question, 3).hint.counterexample
    assert (counterexample and counterexample.actual) == expected_actual


def test_hint_command_prints_counterexample(submission, run_command):
    arguments = ["hint", "--course", "python", "--student", "student", "--question", "double"]
    report = json.loads(run_command(*arguments, "--json"))
    assert report["counterexample"] == {"input": "917\n", "expected": "1834\n"}
    assert "Expected\n    1834" in run_command(*arguments)


def test_mistakes_are_grouped_by_id_regardless_of_title(
    student, teacher, question, submit_and_judge
):
    for title, topic in ("Old title", "types"), ("New title", "arithmetic"):
        submission = submit_and_judge(student, question, CODE)
        models.Diagnosis.objects.create(
            submission=submission, mistake="operator", title=title, topic=topic
        )
    response = create_signed_in_client(teacher).get(
        reverse("staff:question_results", args=["python", question.id])
    )
    assert [(row.title, row.submissions) for row in response.context["mistakes"]] == [
        ("New title", 2)
    ]


@pytest.mark.parametrize(("is_overloaded", "expected_delay_ms"), [(False, 2_000), (True, 30_000)])
def test_provisional_hint_polls_slowly_while_search_is_deferred(
    student, question, submission, monkeypatch, is_overloaded, expected_delay_ms
):
    monkeypatch.setattr(
        "challenge.submissions.actions.diagnosing.is_live_queue_overloaded", lambda: is_overloaded
    )
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    advance_to_rung(student, question, 1)

    response = create_signed_in_client(student).get(HINT_URL)

    assert response.context["poll_delay_ms"] == expected_delay_ms
