import pytest

from challenge.submissions.actions.diagnosing import execute_search
from challenge.submissions.models import HintDecision
from tests.api.client import build_submission
from tests.experiments.scenario import ExperimentScenario


@pytest.fixture
def request_hint(api, question):
    """Return a function that requests a hint for a student with one failed submission."""
    api("POST", "submissions", build_submission(code="n = input()\nprint(n + 2)\n"))
    return lambda **overrides: api(
        "POST", "hints", {"student": "ann", "question": "double"} | overrides
    )


def test_ladder_advances_one_rung_per_request(request_hint):
    offered_hint = request_hint()["hint"]
    assert (offered_hint["status"], offered_hint["topics"], offered_hint["notice"]) == (
        "offered",
        [],
        "",
    )
    first_rung_hint = request_hint(rung=3)["hint"]
    assert (
        first_rung_hint["status"],
        first_rung_hint["rung"],
        first_rung_hint["line"],
        first_rung_hint["notice"],
    ) == (
        "shown",
        1,
        None,
        "",
    )
    assert first_rung_hint["topics"][0]["url"].startswith("http://127.0.0.1:8000/notes/")
    second_rung_hint = request_hint(rung=2)["hint"]
    assert (second_rung_hint["rung"], second_rung_hint["example"]) == (2, "")
    assert second_rung_hint["notice"]
    assert request_hint(rung=3)["hint"]["example"]
    assert HintDecision.objects.count() == 1


def test_reasons_require_explain_and_omit_unopened_rungs(request_hint):
    assert request_hint().keys() == {"hint"}
    reasons_by_rung = [
        request_hint(rung=rung, explain=True)["reasons_for_staff"] for rung in range(4)
    ]
    stored_reasons = HintDecision.objects.get().reasons
    assert len(stored_reasons) > 1
    assert [len(reasons) for reasons in reasons_by_rung[:3]] == [1, 1, 1]
    assert reasons_by_rung[3] == stored_reasons


def test_hint_is_null_after_pass(api, request_hint):
    api("POST", "submissions", build_submission(passed=True))
    assert request_hint(rung=1) == {"hint": None}


@pytest.mark.parametrize("change", [{"exam": True}, {"retired": True}])
def test_hint_is_null_for_exam_or_retired_question(api, request_hint, change):
    api("PUT", "questions/double", change)
    assert request_hint(rung=1) == {"hint": None}


def test_control_student_gets_no_hint_until_withdrawal(api, request_hint, course):
    scenario = ExperimentScenario(course)
    experiment = scenario.randomize_experiment()
    control_student_id = scenario.get_arm_students(experiment, "none")[0].external_id
    api("POST", "submissions/bulk", [build_submission(control_student_id) for _ in range(9)])
    assert request_hint(student=control_student_id, rung=1, explain=True) == {"hint": None}
    withheld_decision = HintDecision.objects.get(status="withheld")
    assert api.get_error("PUT", f"hints/{withheld_decision.pk}/rating", {"helpful": True})[0] == 404

    api(
        "POST",
        f"experiments/{experiment.pk}/consent",
        {"student": control_student_id, "agreed": False},
    )
    assert request_hint(student=control_student_id, rung=1)["hint"]["topics"]


def test_clicks_and_ratings_require_shown_hint(api, request_hint):
    hint_id = request_hint()["hint"]["id"]
    assert api.get_error("PUT", f"hints/{hint_id}/rating", {"helpful": True})[0] == 400
    topic_slug = request_hint(rung=1)["hint"]["topics"][0]["slug"]
    invalid_click = {"target": "question", "slug": "double"}
    assert api.get_error("POST", f"hints/{hint_id}/clicks", invalid_click) == (400, "slug", None)
    api("POST", f"hints/{hint_id}/clicks", {"target": "topic", "slug": topic_slug})
    api("PUT", f"hints/{hint_id}/rating", {"helpful": False})
    decision = HintDecision.objects.get()
    assert (decision.followed, decision.helpful) == (True, False)


def test_hint_links_to_external_note_section(api):
    api("PUT", "topics/pointers", {})
    section = {"heading": "Pointers", "url": "https://example.org/p", "topics": ["pointers"]}
    api("PUT", "notes/1", section)
    api("PUT", "questions/c%2F1", {"topics": ["pointers"]})
    api("POST", "submissions", build_submission(question="c/1", code="#include <stdio.h>"))
    hint = api("POST", "hints", {"student": "ann", "question": "c/1", "rung": 1})["hint"]
    assert [(topic["title"], topic["url"]) for topic in hint["topics"]] == [
        ("Pointers", section["url"])
    ]


def test_repeated_hint_request_takes_at_most_five_queries(
    request_hint, sandbox, django_assert_max_num_queries
):
    request_hint(rung=1)
    # Until the search ends, one more query checks for its result.
    with django_assert_max_num_queries(6):
        request_hint(rung=1)
    execute_search(HintDecision.objects.get().submission_id)
    request_hint(rung=1)
    with django_assert_max_num_queries(5):
        assert request_hint(rung=1)["hint"]["status"] == "shown"
