from playwright.sync_api import expect

from tests.e2e.steps import assert_accessible, sign_in, type_code


def test_teacher_creates_question_in_new_course(page, teacher, sandbox):
    sign_in(page, teacher)
    page.goto("/new-course/")
    page.get_by_label("Title").fill("Coding club")
    page.get_by_label("An empty course").check()
    assert_accessible(page)
    page.get_by_role("button", name="Create course").click()

    page.get_by_role("link", name="Add questions").click()
    page.get_by_role("link", name="New question").click()
    page.get_by_label("Title").fill("Backwards")
    with page.expect_request(
        lambda request: "backwards" in (request.post_data or "")
    ) as preview_request:
        type_code(page, "Print the word **backwards**.", editor_index=0)
    assert list(preview_request.value.post_data_json) == ["statement"]
    expect(page.get_by_role("region", name="Preview").locator("strong")).to_have_text("backwards")
    type_code(page, "print(input()[::-1])", editor_index=1)
    page.locator(".topic-choices").get_by_role("button", name="slicing").click()
    page.get_by_label("Input, or a call").first.fill("stop")
    page.get_by_role("button", name="Add a case").click()
    page.keyboard.type("live")
    page.get_by_role("button", name="Fill in answers").click()
    expect(page.get_by_label("Expected answer").last).to_have_value("evil\n")
    assert_accessible(page)
    page.get_by_role("button", name="Check and save").click()
    expect(page.get_by_text("The solution passes every case")).to_be_visible()

    page.get_by_role("link", name="Back to the questions").click()
    expect(page.get_by_role("listitem")).to_contain_text("slicing")
    assert_accessible(page)
