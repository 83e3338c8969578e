"""Fixtures for browser tests against a server with web processes, broker, workers and sandbox."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.e2e.steps import MOCK_RESPONSE_HEADER
from tests.server import run_server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def site(django_db_setup):
    # Omit Celery beat, so that mining and reports run only when a test requests them.
    with run_server("--only", "web", "live", "slow", "diagnosis", "batch") as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    chromium_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium_path:
        pytest.skip("needs Chromium on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop, which triggers Django's async safety check.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium_path, args=["--disable-quic"])


def _is_csp_violation(message):
    # Ignore the inline style that Chromium itself inserts when replacing highlighted text.
    is_from_chromium = (
        message.location["url"] == message.page.url and message.location["lineNumber"] == 0
    )
    return "Content Security Policy" in message.text and not is_from_chromium


def _is_server_error(response):
    return response.status >= 500 and MOCK_RESPONSE_HEADER not in response.headers


@pytest.fixture
def page(browser, site, transactional_db):
    """A page that fails the test on a JavaScript error, CSP violation or server error."""
    errors = []
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console", lambda message: _is_csp_violation(message) and errors.append(message.text)
        )
        page.on(
            "response", lambda response: _is_server_error(response) and errors.append(response.url)
        )
        yield page
    assert not errors
