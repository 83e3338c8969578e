import os
import re
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from challenge.courses.models import Course
from tests.e2e.steps import assert_accessible, sign_in

API_DOCS_PATH = Path(__file__).parents[2] / "docs" / "api.md"


def test_token_is_created_used_in_api_docs_and_revoked(page, teacher):
    console_errors = []
    page.on(
        "console", lambda message: message.type == "error" and console_errors.append(message.text)
    )
    sign_in(page, teacher)
    page.goto("/c/python/staff/settings/")
    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("What is it for?").fill("Our judge")
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("The new token").input_value()
    assert_accessible(page)

    page.goto("/api/docs/")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".modal-ux").get_by_text("Close").click()
    page.get_by_text("Read the token's course").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Europe/London")
    assert not console_errors

    page.goto("/c/python/staff/settings/tokens/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert page.request.get("/api/v1/", headers={"Authorization": f"Bearer {token}"}).status == 401


def test_example_client_uploads_real_log_and_receives_hints(
    site, transactional_db, real_data_directory, run_command
):
    (client_source,) = re.findall(
        r"```python\n(.*?)```", API_DOCS_PATH.read_text(encoding="utf-8"), re.DOTALL
    )
    token = run_command("create_token", "--course", "c-labs", "--create").strip()
    log_path = real_data_directory / "cpack" / "attempts.csv"
    stdout = subprocess.check_output(
        [sys.executable, "-c", client_source, site, log_path],
        env=os.environ | {"HINTWISE_TOKEN": token, "no_proxy": "127.0.0.1"},
        text=True,
        timeout=120,
    )

    course = Course.objects.get()
    assert course.submissions.count() == len(log_path.read_text().splitlines()) - 1
    assert course.snapshots.exists()
    hints = stdout.splitlines()
    assert len(hints) >= 10
    assert all("https://example.org/notes/lab" in hint for hint in hints)
