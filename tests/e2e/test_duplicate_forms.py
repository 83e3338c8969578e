"""Double clicks and reloads in a real browser."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.e2e.steps import sign_in

SEND_CONCURRENTLY = """button => {
    const options = { method: "POST", body: new FormData(button.form) };
    const send = () => fetch(button.form.action, options);
    return Promise.all([send(), send()].map(async (response) => (await response).text()));
}"""


def click_button_twice(page, name):
    """Click button `name` twice. The server handles both, but the first response is discarded."""

    def discard_response(route):
        route.fetch(max_redirects=0)
        route.fulfill(status=204)

    page.route(page.url, discard_response, times=1)
    button = page.get_by_role("button", name=name)
    with page.expect_response(page.url):
        button.click()
    button.click()


def test_duplicate_submit_and_reload_show_valid_password(page, teacher, student):
    sign_in(page, teacher)
    page.goto(reverse("staff:slips", args=["python"]))
    page.locator("[name=who][value=unused]").check()
    click_button_twice(page, "Make the slips")
    password = page.locator(".slip dd").last.inner_text()
    page.reload()
    expect(page.locator(".slip dd").last).to_have_text(password)
    student.user.refresh_from_db()
    assert student.user.check_password(password)


def test_duplicate_question_save_shows_one_confirmation(page, teacher, question, sandbox):
    sign_in(page, teacher)
    page.goto(reverse("staff:edit_question", args=["python", question.slug]))
    page.get_by_label("Title").fill("Twice")
    click_button_twice(page, "Check and save")
    expect(page.get_by_text("Saved. The solution passes every case.")).to_have_count(1)


def test_concurrent_duplicates_create_one_token(page, course, teacher):
    sign_in(page, teacher)
    page.goto(reverse("staff:api_tokens", args=["python"]))
    page.get_by_label("What is it for?").fill("Moodle")
    first_html, second_html = page.locator("main form button").evaluate(SEND_CONCURRENTLY)
    assert "The new token" in first_html
    assert first_html == second_html
    assert course.tokens.count() == 1
