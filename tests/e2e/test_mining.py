from playwright.sync_api import expect

from tests.e2e.steps import assert_accessible, sign_in
from tests.nightly.sample_class import add_sample_class


def test_teacher_runs_mining_then_rejects_and_restores_rule(page, course, teacher):
    add_sample_class(course)
    sign_in(page, teacher)
    page.goto("/c/python/staff/mining/")
    page.get_by_role("button", name="Run now").click()
    expect(page.get_by_text("Students: 10 weak, 10 medium, 10 strong.")).to_be_visible()
    expect(page.locator("figure svg")).to_have_count(2)
    assert_accessible(page)

    page.get_by_role("link", name="All the rules").click()
    assert_accessible(page)
    page.get_by_role("button", name="Reject").click()
    page.get_by_role("link", name="Rejected (1)").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("No rule has been rejected.")).to_be_visible()

    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_text("Read 100 submissions by 30 students.")).to_be_visible()
    assert_accessible(page)
