from urllib.parse import quote

import pytest

from challenge.courses.actions.external_content import save_topic
from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from tests.api.client import build_submission
from tests.fixtures import DOUBLE_SOLUTION, DOUBLE_SPEC, DOUBLE_WRONG_PROGRAM

EDGE_CASE_IDS = [
    "007",
    "7",
    "week 1/ex.2",
    "a/",
    "/a",
    "../a",
    "Ünï?#%2F",
    "=1+1",
    "bulk",
    "Q",
    "q",
]
CASES = [{"name": c.name, "input": c.given, "expected": c.expected} for c in DOUBLE_SPEC.cases]
SECTION = {"heading": "Pointers", "url": "https://example.org/c#p", "topics": ["input"]}


@pytest.mark.parametrize(
    ("resource", "body"), [("questions", {}), ("students", {}), ("notes", SECTION)]
)
def test_ids_round_trip_unchanged(api, resource, body):
    for external_id in EDGE_CASE_IDS:
        api("PUT", f"{resource}/{quote(external_id, safe='')}", body)
        assert api("GET", f"{resource}/{quote(external_id, safe='')}")["id"] == external_id
    assert [row["id"] for row in api("GET", resource)["results"]] == EDGE_CASE_IDS


def test_topics_are_listed_in_creation_order(api):
    api("PUT", "topics/Void_Pointers", {"area": "memory"})
    api("PUT", "topics/arrays%2F2d", {})
    updated_topic = api("PUT", "topics/void-pointers", {"description": "Untyped"})
    assert updated_topic == {
        "id": "void-pointers",
        "area": "memory",
        "description": "Untyped",
        "url": None,
    }
    assert [topic["id"] for topic in api("GET", "topics")["results"]][-2:] == [
        "void-pointers",
        "arrays/2d",
    ]
    assert api.get_error("PUT", "topics/a|b", {}) == (400, "id", None)


def test_concurrently_created_topic_is_updated(api, course):
    assert not get_catalogue(course).topics.get("t")
    api("PUT", "topics/t", {"area": "memory"})
    saved_topic = save_topic(course, "t", {"description": "Later"})
    assert (saved_topic.area, saved_topic.description) == ("memory", "Later")


def test_note_section_overrides_builtin_notes_until_deleted(api):
    builtin_url = api("GET", "topics/input")["url"]
    api("PUT", "notes/p", SECTION)
    assert api("GET", "topics/input")["url"] == SECTION["url"]
    api("DELETE", "notes/p")
    assert api("GET", "topics/input")["url"] == builtin_url


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "//example.org", "ftp://a", "https://", "http://a[b", "http://a\n"],
)
def test_non_http_urls_are_rejected(api, url):
    assert api.get_error("PUT", "notes/p", SECTION | {"url": url}) == (400, "url", None)
    assert api.get_error("PUT", "questions/q", {"url": url}) == (400, "url", None)


def test_unknown_topic_is_rejected_with_suggestion(api):
    error = api.send_request("PUT", "questions/q", {"topics": ["for-lops"]}).json()["error"]
    assert error["field"] == "topics"
    assert "for-loops" in error["message"]


def test_omitted_field_keeps_its_value(api, course, question):
    saved_question = api("PUT", "questions/double", {"week": 2})
    assert (saved_question["week"], saved_question["title"], saved_question["case_count"]) == (
        2,
        "Double",
        3,
    )
    assert course.questions.get().solution == DOUBLE_SOLUTION


def test_unchanged_content_does_not_invalidate_cache(api, sandbox):
    question_payload = {
        "cases": CASES,
        "solution": DOUBLE_SOLUTION,
        "forbidden": ["eval"],
        "topics": ["Input"],
    }
    versions = []
    for _ in range(2):
        api("PUT", "topics/t", {"area": "a"})
        api("PUT", "notes/p", SECTION)
        api("PUT", "questions/q", question_payload)
        versions.append(Course.objects.get().version)
    assert versions[0] == versions[1]


def test_question_response_omits_solution_and_cases(api, question):
    for path in "questions", "questions/double":
        text = str(api("GET", path))
        assert "Read a whole number" in text
        assert "3571" not in text
        assert "print(" not in text


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"cases": CASES, "solution": DOUBLE_WRONG_PROGRAM}, "solution"),
        ({"cases": CASES}, "solution"),
        ({"cases": [CASES[0], CASES[0]], "solution": DOUBLE_SOLUTION}, "cases"),
        (
            {
                "cases": [CASES[0] | {"is_call": True, "expected": "f("}],
                "solution": DOUBLE_SOLUTION,
            },
            "cases",
        ),
        ({"cases": [{"name": "a", "input": ""}]}, "cases[0].expected"),
        ({"prelude": "def"}, "prelude"),
        ({"forbidden": ["a b"]}, "forbidden"),
        ({"limits": {"cpu_seconds": 600}}, "limits.cpu_seconds"),
    ],
)
def test_question_validation_matches_course_format(api, course, sandbox, body, field):
    assert api.get_error("PUT", "questions/q", body) == (400, field, None)
    assert not course.questions.exists()


def test_converting_question_to_exam_recomputes_marks(api, course, question):
    api("POST", "submissions", build_submission(score=0.5))
    api("PUT", "questions/double", {"exam": True})
    assert course.questions.get().progress.get().mark == 5


def test_students_are_assigned_to_schools_and_classes(api, course):
    assignment = {"school": "North", "classroom": "9B"}
    api(
        "POST",
        "students",
        [{"id": "1"} | assignment, {"id": "01"} | assignment, {"id": "01", "name": "Bo"}],
    )
    assert course.classrooms.get().students.count() == 2
    updated_student = api("PUT", "students/01", {"school": "South"})
    assert updated_student == {"id": "01", "name": "Bo", "school": "South", "classroom": ""}


def test_student_endpoints_exclude_teachers(api, teacher):
    assert api.get_error("POST", "students", [{"id": "new"}, {"id": "teacher"}]) == (400, "id", 2)
    assert api.get_error("GET", "students/teacher")[0] == 404
    assert api("GET", "students")["results"] == []


def test_erase_rejects_student_with_login(api, course, student, question):
    api("POST", "submissions", build_submission())
    api("DELETE", "students/ann")
    assert api.get_error("DELETE", "students/student")[0] == 403
    assert list(course.enrolments.all()) == [student]
    assert not course.submissions.exists()


@pytest.mark.parametrize("path", ["students", "topics"])
def test_pagination_returns_each_row_once(api, path):
    api("POST", "students", [{"id": str(index)} for index in range(30)])
    rows, cursor = [], "0"
    while cursor:
        page = api("GET", f"{path}?limit=10&cursor={cursor}")
        assert 0 < len(page["results"]) <= 10
        rows, cursor = rows + page["results"], page["next"]
    assert rows == api("GET", path)["results"]
