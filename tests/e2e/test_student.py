import json
import re

import pytest
from playwright.sync_api import expect

from challenge.courses.actions.loading import load_course, read_example_course
from challenge.courses.models import Classroom, Course
from challenge.submissions.models import HintDecision
from judge import Case, Spec
from tests.e2e.steps import assert_accessible, sign_in, type_code
from tests.fixtures import DOUBLE_SOLUTION, PASSWORD, create_enrolment, create_question

pytestmark = pytest.mark.usefixtures("sandbox")


def submit_code(page, code):
    type_code(page, code)
    with page.expect_response(lambda response: response.url.endswith("/hint/")):
        page.get_by_role("button", name="Submit").click()


def open_question(page, path):
    with page.expect_response(lambda response: response.url.endswith("/hint/")):
        page.goto(path)


def test_student_workflow_from_join_to_hint_to_pass(page):
    course_definition = read_example_course()
    question = next(
        candidate for candidate in course_definition.questions if candidate.slug == "leg-count"
    )
    wrong_source = next(
        candidate.source for candidate in question.wrong if candidate.name.startswith("types")
    )
    classroom = Classroom.objects.create(
        course=load_course(course_definition).course, name="Year 8"
    )

    page.goto("/")
    assert_accessible(page)
    page.get_by_role("link", name="Join with a class code").click()
    page.get_by_label("Class code").fill(classroom.formatted_join_code)
    page.get_by_label("Your name").fill("Newcomer")
    page.get_by_label("Choose a username").fill("newcomer")
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_label("Show what I type").check()
    expect(page.get_by_label("Choose a password")).to_have_attribute("type", "text")
    assert_accessible(page)
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_role("heading", name="Hello, Newcomer")).to_be_visible()
    assert_accessible(page)

    open_question(page, page.get_by_role("link", name=question.title).get_attribute("href"))
    for attempt_index in range(8):
        submit_code(page, f"{wrong_source}# attempt {attempt_index}\n")
        if HintDecision.objects.filter(unasked=True, kind="post-failure").exists():
            break
    expect(page.get_by_role("heading", name="A hint")).to_be_visible()
    assert_accessible(page)

    page.locator("#hint a").first.click()
    expect(page).to_have_url(re.compile("/notes/numbers/#"))
    expect(page.locator("h2:target")).to_contain_text(re.compile("type", re.IGNORECASE))
    expect(page.locator("h2:target")).to_be_in_viewport()
    assert_accessible(page)

    page.get_by_role("link", name="Back to your question").click()
    expect(page.locator(".cm-content")).to_contain_text("# attempt")
    type_code(page, question.solution)
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("heading", name="Passed. Well done!")).to_be_visible()
    expect(page.locator("#standing")).to_contain_text("/ 10")
    expect(page.locator("#hint")).to_be_empty()
    assert HintDecision.objects.filter(followed=True).count() == 1


def test_hint_ladder_advances_on_real_wrong_program(page, real_data_directory, run_command):
    run_command("load_course", real_data_directory / "itap" / "course")
    course = Course.objects.get()
    mistake = json.loads(
        (real_data_directory / "itap" / "mistakes.jsonl").read_text().split("\n")[0]
    )
    sign_in(page, create_enrolment(course, "climber"))
    open_question(page, f"/c/itap/q/{mistake['question']}/")
    submit_code(page, mistake["code"])
    hint = page.locator("#hint")

    hint.get_by_role("button", name="Give me a hint").click()
    expect(hint).to_contain_text("Step 1 of 3")
    expect(hint).not_to_contain_text("Where to look")
    # On a slow machine the search ends after the hint is shown, and the page polls for it.
    expect(hint.locator("[hx-get]")).to_have_count(0)
    expect(hint.get_by_role("heading", name="Topics to review")).to_be_focused()
    assert HintDecision.objects.get().hint.topics[0].slug in mistake["topics"]

    hint.get_by_role("button", name="Show me where to look").click()
    expect(hint.get_by_role("heading", name="Where to look")).to_be_focused()
    hint.get_by_role("button", name=f"Line {mistake['lines'][0]}").click()
    expect(page.locator(".cm-activeLineGutter")).to_have_text(str(mistake["lines"][0]))

    hint.get_by_role("button", name="I am still stuck").click()
    expect(hint).to_contain_text(re.compile("Questions that may help|A worked example"))
    assert_accessible(page)
    hint.get_by_role("button", name="This helped").click()
    expect(hint.get_by_text("Thanks")).to_be_focused()
    assert HintDecision.objects.values_list("rung", "helpful").get() == (3, True)


def test_hint_button_is_in_mobile_viewport_after_failure(page, course, student):
    case = Case("sample", "4\n", "".join(f"{number}\n" for number in range(25)))
    question = create_question(course, "count", spec=Spec((case,)))
    page.set_viewport_size({"width": 360, "height": 640})
    sign_in(page, student)
    open_question(page, question.url)
    submit_code(page, "print(0)")
    button = page.get_by_role("button", name="Give me a hint")
    expect(button).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("heading", name="Not quite")).to_be_in_viewport(ratio=1)
    button.click()
    expect(page.get_by_role("heading", name="Topics to review")).to_be_in_viewport()


def test_mobile_editor_supports_keyboard_and_saves_draft(page, student, question):
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, student)
    open_question(page, question.url)
    type_code(page, DOUBLE_SOLUTION)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".transcript")).to_contain_text("8")
    expect(page.locator(".transcript")).to_be_in_viewport()
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Input for Run")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    type_code(page, "# for tomorrow")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert student.drafts.get().code == "# for tomorrow"
