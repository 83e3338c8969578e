import pytest

from challenge.submissions.actions.diagnosing import ensure_static_diagnosis
from tests.fixtures import create_signed_in_client


def test_csp_forbids_inline_and_cross_origin_scripts(client, db):
    response = client.get("/sign-in/")
    policy = dict(
        directive.split(" ", 1) for directive in response["Content-Security-Policy"].split("; ")
    )
    assert (policy["default-src"], policy["script-src"]) == ("'none'", "'self'")
    assert policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert "unsafe" not in str(policy)


@pytest.mark.parametrize("path", ["/sign-in/", "/join/", "/c/python/staff/people/"])
def test_null_character_in_request_is_rejected(teacher, path):
    client = create_signed_in_client(teacher)
    responses = [
        client.post(path, {"username": "a\0"}),
        client.get(path, {"q": "a\0"}),
        client.get(f"{path}%00/"),
        client.get(path, headers={"Cookie": r'sessionid="abcdefgh\000"'}),
    ]
    assert {
        (response.status_code, "null character" in response.text) for response in responses
    } == {(400, True)}


@pytest.mark.parametrize(
    ("action", "field"), [("submit", "code"), ("draft", "code"), ("run", "code"), ("run", "given")]
)
def test_null_character_in_editor_field_gets_inline_error(student, question, action, field):
    form = {"code": "pass", field: "\0"}
    response = create_signed_in_client(student).post(f"/c/python/q/double/-/{action}/", form)
    assert (response.status_code, "null character" in response.text) == (200, True)


@pytest.mark.parametrize(
    "program",
    [
        r"print('\0')",
        r"import os; os.write(1, b'\xed\xa0\x80\xff'); os.write(2, b'\0')",
        r"odd = '\0\ud800'; raise ValueError(odd)",
        r"raise type('E' * 5000, (Exception,), {})('x' * 200_000)",
        r"odd = float('nan'); print({}['\0'])",
        r"print('\0'.nope)",
        f"print({'n' * 3000})",
    ],
    ids=lambda program: program[:20],
)
def test_unusual_program_output_is_stored_diagnosed_and_rendered(
    student, question, submit_and_judge, program
):
    assert submit_and_judge(student, question, program).passed is False
    client = create_signed_in_client(student)
    assert client.get("/c/python/q/double/").status_code == 200
    for rung in "123":
        assert client.post("/c/python/q/double/-/hint/", {"rung": rung}).status_code == 200
    assert ensure_static_diagnosis(student.submissions.get().pk)
