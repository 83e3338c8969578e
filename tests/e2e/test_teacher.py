from django.urls import reverse
from playwright.sync_api import expect

from challenge.accounts.permissions import get_first_account_token
from challenge.courses.models import Course
from tests.e2e.steps import assert_accessible, type_code
from tests.fixtures import PASSWORD
from tests.nightly.sample_class import RULE_KEY, add_sample_class

ROSTER = "Year 9 list\nSurname;Forename;Form\nLovelace;Ada;9A\nTuring;Alan;9A\n"


def click_link(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def click_button(page, name):
    page.get_by_role("button", name=name).click()


def create_account_and_course(page):
    page.goto(reverse("first_account", args=[get_first_account_token()]))
    page.get_by_label("Your name").fill("Grace Hopper")
    page.get_by_label("Choose a username").fill("grace")
    page.get_by_label("Choose a password").fill(PASSWORD)
    click_button(page, "Create the account")
    click_link(page, "Create a course")
    page.get_by_label("Title").fill("Coding club")
    page.get_by_label("An empty course").check()
    click_button(page, "Create course")
    expect(page.get_by_role("heading", name="Get your class started")).to_be_visible()
    assert_accessible(page)


def write_question(page):
    click_link(page, "Add questions")
    click_link(page, "New question")
    page.get_by_label("Title").fill("Twice")
    type_code(page, "Read a number and print its double.", editor_index=0)
    type_code(page, "print(int(input()) * 2)", editor_index=1)
    page.locator(".topic-choices").get_by_role("button", name="types").click()
    page.get_by_label("Input, or a call").first.fill("21")
    page.get_by_label("Expected answer").first.fill("42")
    click_button(page, "Check and save")
    expect(page.get_by_text("The solution passes every case")).to_be_visible()


def set_up_class(page):
    """Create a class from ROSTER and return the first slip's URL, username and password."""
    click_link(page, "People")
    page.get_by_label("Class name").fill("9A")
    click_button(page, "Create the class")
    expect(page.get_by_text("/join/?code=")).to_be_visible()
    assert_accessible(page)
    click_link(page, "Import a roster")
    file = {"name": "9A.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    page.get_by_label("Roster", exact=True).set_input_files(file)
    expect(page.get_by_text("2 new")).to_be_visible()
    assert_accessible(page)
    click_button(page, "Import the roster")
    click_button(page, "Make the slips")
    expect(page.locator(".slip")).to_have_count(2)
    assert_accessible(page)
    return page.locator(".slip").first.locator("dd").all_inner_texts()


def submit_failing_programs(browser, url, username, password):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url)
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(password)
        click_button(page, "Sign in")
        click_link(page, "Twice")
        for undefined_name in "aa", "bb", "cc":
            type_code(page, f"print({undefined_name})")
            click_button(page, "Submit")
            expect(page.locator(".verdict")).to_contain_text(f"'{undefined_name}' is not defined")


def inspect_struggling_student(page):
    click_link(page, "Class")
    expect(page.get_by_text("1 of 2 students is stuck.")).to_be_visible()
    assert_accessible(page)
    click_link(page, "Ada Lovelace")
    expect(page.locator(".submission pre").first).to_contain_text("print(cc)")
    assert_accessible(page)
    click_link(page, "Class")
    click_link(page, "Twice")
    expect(page.locator("figure svg").last).to_be_visible()
    assert_accessible(page)


def reject_rule(page):
    click_link(page, "Mining")
    click_button(page, "Run now")
    expect(page.get_by_text("Students: ")).to_be_visible()
    click_link(page, "Rules")
    click_button(page, "Reject")
    expect(page.get_by_role("link", name="Rejected (1)")).to_be_visible()


def test_teacher_workflow_from_empty_site_to_rejected_rule(page, browser, sandbox):
    create_account_and_course(page)
    write_question(page)
    submit_failing_programs(browser, *set_up_class(page))
    inspect_struggling_student(page)

    # Insert students directly: mining a rule needs too many to drive through the browser.
    course = Course.objects.get()
    add_sample_class(course)
    reject_rule(page)
    assert course.rejected_rules.get().key == RULE_KEY
