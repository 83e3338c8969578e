import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from challenge.submissions.actions.judging import judge_submission
from challenge.submissions.models import Progress
from tests.api.client import build_submission
from tests.fixtures import DOUBLE_SOLUTION, create_question

pytestmark = pytest.mark.usefixtures("question")
TEN_OCLOCK, ELEVEN_OCLOCK = "2026-03-02T10:00:00Z", "2026-03-02T11:00:00Z"


def test_resending_submission_is_idempotent(api, course):
    row = build_submission(code="int main() {}\r\n", time=TEN_OCLOCK, score=0.25)
    receipt = api("POST", "submissions", row)
    repeated_receipts = api(
        "POST", "submissions/bulk", [row, row | {"time": "2026-03-02T11:00:00+01:00"}]
    )
    assert receipt["is_new"]
    assert repeated_receipts == [receipt | {"is_new": False}] * 2
    assert Progress.objects.get().submissions == 1


@pytest.mark.parametrize(
    "change",
    [
        *({"student": "bo"}, {"question": "other"}, {"passed": True}, {"passed": None}),
        *({"score": 0.5}, {"code": "y"}, {"time": ELEVEN_OCLOCK}),
    ],
)
def test_reused_key_with_different_content_returns_conflict(api, course, change):
    create_question(course, "other")
    row = build_submission(code="x", time=TEN_OCLOCK)
    assert api.get_error("POST", "submissions/bulk", [row, row | change]) == (409, "key", 2)
    assert not course.submissions.exists()
    api("POST", "submissions", row)
    assert api.get_error("POST", "submissions", row | change) == (409, "key", None)
    assert (course.submissions.count(), course.enrolments.count()) == (1, 1)


@pytest.mark.parametrize(
    ("invalid_fields", "field"),
    [
        ({"question": "triple"}, "question"),
        ({"score": "half"}, "score"),
        ({"question": "elsewhere", "passed": None, "code": "x"}, "question"),
    ],
)
def test_invalid_row_is_reported_and_rejects_whole_list(api, course, invalid_fields, field):
    api("PUT", "questions/elsewhere", {})
    rows = [
        build_submission(),
        build_submission(passed=None, code=DOUBLE_SOLUTION),
        build_submission() | invalid_fields,
    ]
    assert api.get_error("POST", "submissions/bulk", rows) == (400, field, 3)
    assert not course.submissions.exists()
    assert not course.enrolments.exists()


def test_bulk_rejects_empty_and_oversized_lists(api):
    for rows in (
        [],
        [build_submission()] * 5001,
        [build_submission(passed=None, code=DOUBLE_SOLUTION)] * 101,
    ):
        assert api.get_error("POST", "submissions/bulk", rows) == (400, None, None)


def test_history_is_ordered_by_time_not_arrival(api):
    api("POST", "submissions", build_submission(passed=True, time=ELEVEN_OCLOCK))
    api("POST", "submissions/bulk", [build_submission(time=TEN_OCLOCK) for _ in range(5)])
    progress = Progress.objects.get()
    assert (progress.failures, progress.mark) == (5, 9)


def test_rows_without_times_keep_list_order(api):
    api(
        "POST",
        "submissions/bulk",
        [build_submission(), build_submission(passed=True), build_submission()],
    )
    assert Progress.objects.get().failures == 1


def test_bulk_query_count_is_independent_of_row_count(api):
    def count_queries(student_ids):
        with CaptureQueriesContext(connection) as captured_queries:
            api(
                "POST",
                "submissions/bulk",
                [build_submission(student_id) for student_id in student_ids for _ in range(9)],
            )
        return len(captured_queries)

    count_queries(["warm"])
    # Inserts take one query for the full batches and one for the remainder.
    assert count_queries([f"s{index}" for index in range(100)]) == count_queries("abcdefghij")


def test_verdict_response_omits_hidden_cases(api, sandbox):
    row = build_submission(
        passed=None, code="n = int(input())\nprint(n * 2 if n < 9 else int(f'x{n}'))"
    )
    submission_id = api("POST", "submissions", row)["id"]
    assert api("GET", f"submissions/{submission_id}")["status"] == "queued"
    judge_submission(submission_id)

    response = api.send_request("GET", f"submissions/{submission_id}")
    body = response.json()
    assert (body["status"], body["passed"]) == ("judged", False)
    assert [outcome["case"] for outcome in body["verdict"]["outcomes"]][::2] == [
        "sample",
        "hidden 2",
    ]
    assert "3571" not in str(body["verdict"])
    assert "7142" not in str(body["verdict"])
    assert api("POST", "submissions", row) == {
        "id": submission_id,
        "key": row["key"],
        "is_new": False,
    }


def test_exam_submission_enforces_opening_and_attempt_limit(api):
    api("PUT", "questions/double", {"exam": True, "attempts": 1})
    assert (
        api.get_error("POST", "submissions", build_submission(passed=None, code=DOUBLE_SOLUTION))[0]
        == 400
    )
    api("PUT", "questions/double", {"opened_by_staff": True})
    api("POST", "submissions", build_submission(passed=None, code=DOUBLE_SOLUTION))
    assert (
        api.get_error("POST", "submissions", build_submission(passed=None, code=DOUBLE_SOLUTION))[0]
        == 400
    )


def test_list_filters_by_student_and_question(api, course):
    create_question(course, "other")
    api(
        "POST",
        "submissions/bulk",
        [build_submission("07"), build_submission("7"), build_submission("7", "other")],
    )
    (submission,) = api("GET", "submissions?student=7&question=double")["results"]
    assert (submission["student"], submission["question"]) == ("7", "double")


def test_crlf_counts_as_one_character_in_length_limit(api, course, question):
    code = "#\r\n" * 45_000

    api("POST", "submissions", build_submission(code=code))
    api("POST", "submissions/bulk", [build_submission(code=code)])
    api("PUT", "questions/double", {"statement": code})

    assert set(course.submissions.values_list("code", flat=True)) == {"#\n" * 45_000}
    assert api.get_error("POST", "submissions/bulk", [build_submission(code=code * 2)]) == (
        400,
        "code",
        1,
    )
