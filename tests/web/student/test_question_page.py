from datetime import UTC, datetime

import pytest
from django.urls import reverse

from challenge.submissions.actions.running import execute_run
from judge import Case, CaseKind, Spec
from tests.fixtures import (
    DOUBLE_SOLUTION,
    DOUBLE_WRONG_PROGRAM,
    create_question,
    create_signed_in_client,
)

QUESTION_PATH = "/c/python/q/double/"
SAMPLE_PASSING_PREFIX = "n = int(input())\nif n < 100:\n    print(n * 2)\nelse:\n"


def get_verdict_response(enrolment, submission):
    return create_signed_in_client(enrolment).get(f"{QUESTION_PATH}-/submissions/{submission.pk}/")


def test_failed_sample_shows_expected_and_actual(student, question, submit_and_judge):
    html = get_verdict_response(
        student, submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    ).text
    assert "<mark>8</mark>" in html
    assert "<mark>44</mark>" in html


def test_runtime_error_shows_source_line(student, question, submit_and_judge):
    html = get_verdict_response(
        student, submit_and_judge(student, question, "n = input()\nprint(n + 1)")
    ).text
    assert "Line 2" in html
    assert "print(n + 1)" in html
    assert "TypeError" in html


@pytest.mark.parametrize(
    "leaking_statement",
    ["print(n)", "raise ValueError(n)", "raise type(f'E{n}', (Exception,), {})()"],
)
def test_verdict_page_omits_hidden_case_data(
    student, question, submit_and_judge, leaking_statement
):
    submission = submit_and_judge(
        student, question, f"{SAMPLE_PASSING_PREFIX}    {leaking_statement}"
    )
    combined_html = (
        get_verdict_response(student, submission).text
        + create_signed_in_client(student).get(QUESTION_PATH).text
    )
    assert "hidden one" in combined_html
    assert "3571" not in combined_html
    assert "7142" not in combined_html


def test_program_output_is_escaped(student, question, submit_and_judge):
    html = get_verdict_response(
        student, submit_and_judge(student, question, "print('<script>')")
    ).text
    assert "&lt;script&gt;" in html
    assert "<script>" not in html


def test_verdict_page_returns_404_for_classmate(student, classmate, question, submit_and_judge):
    assert (
        get_verdict_response(
            classmate, submit_and_judge(student, question, DOUBLE_SOLUTION)
        ).status_code
        == 404
    )


def test_draft_is_visible_only_to_author(student, classmate, question):
    create_signed_in_client(student).post(f"{QUESTION_PATH}-/draft/", {"code": "# half done"})
    assert "# half done" in create_signed_in_client(student).get(QUESTION_PATH).text
    assert "# half done" not in create_signed_in_client(classmate).get(QUESTION_PATH).text


def test_save_draft_from_stale_page_returns_conflict(student, question):
    def save_draft(code, replaces):
        return create_signed_in_client(student).post(
            f"{QUESTION_PATH}-/draft/", {"code": code, "replaces": replaces}
        )

    assert save_draft("one\r\n", "").status_code == 204
    assert save_draft("two", "one\r\n").status_code == 204
    stale_response = save_draft("three", "one\r\n")
    assert (stale_response.status_code, stale_response.text) == (409, "two")
    assert student.drafts.get().code == "two"


@pytest.mark.parametrize("action", ["run", "submit"])
def test_run_or_submit_from_stale_page_preserves_newer_draft(student, question, action):
    create_signed_in_client(student).post(f"{QUESTION_PATH}-/draft/", {"code": "# newer"})
    assert (
        "Checking"
        in create_signed_in_client(student)
        .post(f"{QUESTION_PATH}-/{action}/", {"code": DOUBLE_SOLUTION})
        .text
    )
    assert student.drafts.get().code == "# newer"


def test_run_uses_custom_input_and_creates_no_submission(student, question, sandbox):
    client = create_signed_in_client(student)
    client.post(f"{QUESTION_PATH}-/run/", {"code": DOUBLE_SOLUTION, "given": "21\r\n"})
    execute_run(student.runs.get().pk)
    assert "42" in client.get(f"{QUESTION_PATH}-/run/{student.runs.get().pk}/").text
    assert not student.submissions.exists()


def test_unopened_exam_is_hidden_from_students(course, student, teacher):
    create_question(course, "surprise", exam=True)
    assert "Surprise" not in create_signed_in_client(student).get("/c/python/").text
    assert create_signed_in_client(student).get("/c/python/q/surprise/").status_code == 404
    assert create_signed_in_client(teacher).get("/c/python/q/surprise/").status_code == 200


def test_deadline_uses_course_timezone(course, student):
    course.weeks.create(number=1, closes=datetime(2020, 7, 1, 16, tzinfo=UTC))
    create_question(course, "double")
    assert "17:00 BST" in create_signed_in_client(student).get(QUESTION_PATH).text


def test_home_page_suggests_last_failed_question(course, student, question, submit_and_judge):
    create_question(course, "another")
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    assert (
        create_signed_in_client(student).get("/c/python/").context["next_row"].question.slug
        == "double"
    )


def test_home_page_query_count_is_independent_of_question_count(
    course, student, django_assert_max_num_queries
):
    for index in range(30):
        create_question(course, f"q{index}", week=index % 5 + 1)
    client = create_signed_in_client(student)
    with django_assert_max_num_queries(7):
        client.get("/c/python/")


def test_resubmission_before_verdict_is_deduplicated(student, question):
    client = create_signed_in_client(student)
    for _ in range(2):
        client.post(f"{QUESTION_PATH}-/submit/", {"code": DOUBLE_SOLUTION, "seen": 0})
    first_submission = student.submissions.get()
    client.post(f"{QUESTION_PATH}-/submit/", {"code": DOUBLE_SOLUTION, "seen": first_submission.pk})
    assert student.submissions.count() == 2


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_large_sample_is_truncated_and_difference_is_shown(
    course, student, teacher, submit_and_judge, separator
):
    common_output = separator.join(["1234567"] * 100_000)
    case = Case("sample", "x" * 8_000_000, f"{common_output}{separator}right\n")
    question = create_question(course, "double", spec=Spec((case,)))
    code = f"print(*['1234567'] * 100_000, 'wrong', sep={separator!r})"
    submit_and_judge(student, question, code)
    client = create_signed_in_client(student)
    response = client.get(QUESTION_PATH)
    assert len(response.content) < 50_000
    (line,) = response.context["feedback"].compared_lines
    assert "".join(text for text, _ in line.expected).endswith("right")
    assert "".join(text for text, _ in line.actual).endswith("wrong")
    assert "7,995,000 more characters" in response.text
    assert client.get(f"{QUESTION_PATH}-/samples/1.in").text == case.given
    assert client.get(f"{QUESTION_PATH}-/samples/1.ans").text == case.expected
    for name, argument in ("staff:student", student.pk), ("staff:edit_question", "double"):
        staff_response = create_signed_in_client(teacher).get(
            reverse(name, args=["python", argument])
        )
        assert staff_response.status_code == 200
        assert len(staff_response.content) < 50_000


def test_samples_share_total_length_limit(course, student):
    cases = tuple(Case(f"sample{index}", "x" * 9000, "y" * 9000) for index in range(100))
    create_question(course, "double", spec=Spec(cases))
    assert len(create_signed_in_client(student).get(QUESTION_PATH).content) < 150_000


def test_large_return_value_is_truncated(course, student, submit_and_judge):
    case = Case("sample", "f()", repr("x" * 1_000_000), kind=CaseKind.CALL)
    question = create_question(course, "double", spec=Spec((case,)))
    response = get_verdict_response(
        student, submit_and_judge(student, question, "def f():\n    return 1")
    )
    assert len(response.content) < 10_000


@pytest.mark.parametrize("action", ["draft", "run", "submit"])
def test_crlf_counts_as_one_character(student, question, action):
    code = "x=1\n" * 22_500
    fields = {"code": code.replace("\n", "\r\n"), "given": "1\r\n" * 45_000}
    assert (
        "too long"
        not in create_signed_in_client(student).post(f"{QUESTION_PATH}-/{action}/", fields).text
    )
    assert student.drafts.get().code == code


def test_closed_exam_omits_remaining_attempts(course, student):
    opens_at, closes_at = datetime(2020, 7, 1, tzinfo=UTC), datetime(2020, 7, 2, tzinfo=UTC)
    course.weeks.create(number=1, exam_opens=opens_at, exam_closes=closes_at)
    create_question(course, "double", exam=True)
    html = create_signed_in_client(student).get(QUESTION_PATH).text
    assert "This exam closed" in html
    assert "attempts left" not in html


def test_notes_page_links_back_to_referring_question(student, question):
    question_url = reverse("student:question", args=[student.course.slug, question.slug])

    response = create_signed_in_client(student).get(
        "/notes/numbers/", headers={"Referer": f"http://testserver{question_url}"}
    )

    assert response.context["back_url"] == question_url
