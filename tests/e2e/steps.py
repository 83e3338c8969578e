from axe_playwright_python.sync_playwright import Axe

from tests.fixtures import PASSWORD

MOCK_RESPONSE_HEADER = "x-staged-by-test"


def sign_in(page, enrolment):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(enrolment.user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for()


def type_code(page, code, editor_index=0):
    page.locator(".cm-content").nth(editor_index).click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(code)


def create_error_handler(status):
    """Return a route handler that responds with a mock error page and `status`."""
    html = "<html><head><title>Error page</title></head><body><h1>Error page</h1></body></html>"
    headers = {MOCK_RESPONSE_HEADER: "yes", "content-type": "text/html"}
    return lambda route: route.fulfill(status=status, headers=headers, body=html)


def assert_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
