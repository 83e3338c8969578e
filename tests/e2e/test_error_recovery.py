"""Recovery from network errors, server errors and expired sessions on the question page."""

import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.e2e.steps import create_error_handler, sign_in, type_code
from tests.fixtures import DOUBLE_SOLUTION, DOUBLE_WRONG_PROGRAM, PASSWORD, create_question

pytestmark = pytest.mark.usefixtures("sandbox")

VERDICT_URL_PATTERN = re.compile(r"/submissions/\d+/$")


def test_program_is_restored_after_session_expiry(page, student, question):
    sign_in(page, student)
    with page.expect_response("**/hint/"):
        page.goto(question.url)
    Session.objects.all().delete()
    type_code(page, "# not saved anywhere")
    page.get_by_role("button", name="Submit").click()
    page.get_by_label("Username").fill(student.user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator(".cm-content")).to_have_text("# not saved anywhere")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert student.drafts.get().code == "# not saved anywhere"


def test_retry_after_dropped_response_consumes_one_attempt(page, course, student):
    exam = create_question(course, "final", exam=True, opened_by_staff=True, attempts=2)
    dialog_messages = []
    page.on("dialog", lambda dialog: (dialog_messages.append(dialog.message), dialog.accept()))
    sign_in(page, student)
    page.goto(exam.url)
    submit_button = page.get_by_role("button", name="Submit")

    page.route("**/submit/", lambda route: (route.fetch(), route.abort()), times=1)
    type_code(page, DOUBLE_WRONG_PROGRAM)
    submit_button.click()
    expect(page.get_by_role("alert")).to_contain_text("did not get through")
    submit_button.click()
    expect(page.get_by_role("heading", name="Not quite")).to_be_visible()
    expect(page.locator("#standing")).to_contain_text("1 attempt left")
    expect(page.get_by_role("alert")).to_be_hidden()

    type_code(page, DOUBLE_SOLUTION)
    submit_button.click()
    expect(page.get_by_role("heading", name="Passed")).to_be_visible()
    expect(submit_button).to_be_disabled()
    assert "your last attempt" in dialog_messages[-1]


def test_stale_tab_prompts_before_overwriting_newer_draft(page, student, question):
    def save_draft(tab, code):
        type_code(tab, code)
        with tab.expect_response("**/draft/"):
            tab.get_by_role("button", name="Run").click()

    sign_in(page, student)
    other_tab = page.context.new_page()
    for tab in page, other_tab:
        tab.goto(question.url)
    save_draft(other_tab, "# an hour's work")

    save_draft(page, "# stale")
    expect(page.locator("#other-draft")).to_contain_text("# an hour's work")
    assert student.drafts.get().code == "# an hour's work"
    page.get_by_role("button", name="Keep the one below").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert student.drafts.get().code == "# stale"

    save_draft(other_tab, "# more")
    other_tab.get_by_role("button", name="Use the other one").click()
    expect(other_tab.locator(".cm-content")).to_have_text("# stale")


def test_dropped_save_response_does_not_cause_conflict(page, student, question):
    sign_in(page, student)
    page.goto(question.url)
    page.route("**/draft/", lambda route: (route.fetch(), route.abort()), times=1)
    type_code(page, "# first")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#saved")).to_contain_text("Keep this page open")
    type_code(page, "# second")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert student.drafts.get().code == "# second"


@pytest.mark.parametrize(
    ("route_handler", "expected_alert"),
    [
        (lambda route: route.abort(), "did not get through"),
        (create_error_handler(502), "our fault"),
    ],
    ids=["no reply", "server error"],
)
def test_failed_poll_is_retried(page, student, question, route_handler, expected_alert):
    sign_in(page, student)
    page.goto(question.url)
    page.route(VERDICT_URL_PATTERN, route_handler, times=2)
    type_code(page, DOUBLE_SOLUTION)
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_contain_text(expected_alert)
    expect(page.locator("#result")).to_contain_text("Checking your program")
    expect(page.get_by_role("heading", name="Passed")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_timed_out_poll_is_retried(page, student, question):
    sign_in(page, student)
    page.clock.install()
    page.goto(question.url)
    pending_routes = []
    page.route(VERDICT_URL_PATTERN, lambda route: pending_routes.append(route), times=1)
    type_code(page, DOUBLE_SOLUTION)
    with page.expect_request(VERDICT_URL_PATTERN):
        page.get_by_role("button", name="Submit").click()
    page.clock.fast_forward(20_000)
    expect(page.get_by_role("alert")).to_contain_text("did not get through")
    expect(page.get_by_role("heading", name="Passed")).to_be_visible()


def test_error_response_preserves_program_and_result(page, student, question):
    sign_in(page, student)
    page.goto(question.url)
    type_code(page, DOUBLE_SOLUTION)
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#result .transcript")).to_be_visible()
    for status, expected_alert in (403, "out of date"), (413, "too large"), (500, "our fault"):
        page.route("**/submit/", create_error_handler(status), times=1)
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_role("alert")).to_contain_text(expected_alert)
        expect(page.locator("#result .transcript")).to_be_visible()
    expect(page.locator(".cm-content")).to_contain_text(DOUBLE_SOLUTION.splitlines()[0])
    assert "Error page" not in page.content()
