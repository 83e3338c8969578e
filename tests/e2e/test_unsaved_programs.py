"""Signing out or closing the tab prompts before discarding an unsaved program."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.e2e.steps import sign_in, type_code

CODE = "# an hour's work"


def disconnect_network(page, student, question):
    page.route("**/draft/", lambda route: route.abort())


def expire_session(page, student, question):
    Session.objects.all().delete()


def create_conflicting_draft(page, student, question):
    student.drafts.create(question_id=question.id, code="# the other tab")


def register_dialog_handler(page, *accept_flags):
    """Accept or dismiss successive dialogs on `page` according to `accept_flags`, and return the
    list that records them.
    """
    dialogs, remaining_flags = [], iter(accept_flags)

    def handle_dialog(dialog):
        dialogs.append(dialog)
        dialog.accept() if next(remaining_flags) else dialog.dismiss()

    page.on("dialog", handle_dialog)
    return dialogs


def get_stored_text(page):
    return page.evaluate("JSON.stringify([sessionStorage, localStorage])")


@pytest.fixture
def editor_page(page, student, question):
    sign_in(page, student)
    with page.expect_response("**/hint/"):
        page.goto(question.url)
    return page


@pytest.mark.parametrize(
    "cause_save_failure", [disconnect_network, expire_session, create_conflicting_draft]
)
def test_sign_out_prompts_before_discarding_draft(
    editor_page, student, question, cause_save_failure
):
    page = editor_page
    cause_save_failure(page, student, question)
    dialogs = register_dialog_handler(page, False, True)
    type_code(page, CODE)
    with page.expect_event("dialog"):
        page.get_by_role("button", name="Sign out").click()
    assert "“Double” are not saved" in dialogs[0].message
    expect(page.locator(".cm-content")).to_have_text(CODE)

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert len(dialogs) == 2
    assert CODE not in get_stored_text(page)


def test_closing_tab_offline_prompts_for_confirmation(editor_page, student):
    page = editor_page
    dialogs = register_dialog_handler(page, False)
    page.context.set_offline(True)
    type_code(page, CODE)
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)
    assert dialogs[0].type == "beforeunload"
    page.context.set_offline(False)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert student.drafts.get().code == CODE


def test_navigation_saves_draft_without_prompt(editor_page, student):
    page = editor_page
    dialogs = register_dialog_handler(page, True)
    type_code(page, CODE)
    page.get_by_role("link", name="Notes", exact=True).click()
    page.wait_for_url("**/notes/")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert not dialogs
    assert student.drafts.get().code == CODE


def test_sign_out_from_other_page_prompts_for_unsaved_draft(editor_page, student, question):
    page = editor_page
    create_conflicting_draft(page, student, question)
    dialogs = register_dialog_handler(page, False)
    type_code(page, CODE)
    page.get_by_role("link", name="Notes", exact=True).click()
    page.wait_for_url("**/notes/")
    with page.expect_event("dialog"):
        page.get_by_role("button", name="Sign out").click()
    assert "“Double” are not saved" in dialogs[0].message
    page.get_by_role("link", name="Questions").click()
    page.get_by_role("link", name="Double").click()
    expect(page.locator(".cm-content")).to_have_text(CODE)


def test_draft_is_cleared_when_different_user_signs_in(editor_page, student, classmate, question):
    page = editor_page
    expire_session(page, student, question)
    type_code(page, CODE)
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert CODE in get_stored_text(page)
    sign_in(page, classmate)
    page.wait_for_load_state()
    assert CODE not in get_stored_text(page)
    assert not classmate.drafts.exists()
