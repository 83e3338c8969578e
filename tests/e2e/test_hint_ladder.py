import pytest
from django.utils import timezone
from playwright.sync_api import expect

from challenge.submissions.actions.diagnosing import ensure_static_diagnosis
from challenge.submissions.models import Diagnosis
from challenge.submissions.queries.diagnoses import SEARCH_TIMEOUT
from judge import Case, Spec
from tests.e2e.steps import assert_accessible, sign_in, type_code
from tests.fixtures import create_question

# PROGRAM passes the sample case, so only a generated input can expose its bug.
PROGRAM = """\
numbers = [int(word) for word in input().split()]
best = 0
for number in numbers:
    if number > best:
        best = number
print(best)
"""
SOLUTION = PROGRAM.replace("best = 0", "best = numbers[0]")
CASES = (
    Case("sample", "3 9 4\n", "9\n"),
    Case("01", "-7 -2 -5\n", "-2\n"),
    Case("02", "12 -8 40 6\n", "40\n"),
    Case("03", "-31 -18\n", "-18\n"),
)


@pytest.fixture
def question(course):
    statement = "Read some numbers and print the largest."
    return create_question(
        course, "largest", statement=statement, solution=SOLUTION, spec=Spec(CASES)
    )


@pytest.mark.parametrize("width", [1280, 360])
def test_last_rung_shows_runnable_counterexample(page, student, question, sandbox, width):
    page.set_viewport_size({"width": width, "height": 740})
    sign_in(page, student)
    page.goto(question.url)
    type_code(page, PROGRAM)
    page.get_by_role("button", name="Submit").click()
    for button_name in "Give me a hint", "Show me where to look", "I am still stuck":
        page.get_by_role("button", name=button_name).click()
    run_button = page.get_by_role("button", name="Run this example")
    expect(run_button).to_be_visible()
    expect(page.locator(".cm-hintedLine")).to_have_text("best = 0")

    counterexample = page.locator(".counterexample")
    input_text, expected, actual = counterexample.locator("pre").all_text_contents()
    assert input_text.split() not in [case.given.split() for case in CASES]
    assert int(expected) == max(map(int, input_text.split()))
    assert int(actual) == 0
    expect(counterexample.locator(".variables")).to_contain_text("numbers")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert_accessible(page)

    run_button.click()
    expect(page.locator("#result .transcript")).to_have_text(f"{input_text.strip()}\n0")
    expect(page.get_by_role("heading", name="Your program ran")).to_be_in_viewport()
    assert student.submissions.count() == 1


def test_late_diagnosis_updates_hint_and_highlighted_line(page, student, course, submit_and_judge):
    question = create_question(course, "double")
    code = "number = int(input())\nanswer = number * 3\nprint(answer)\n"
    ensure_static_diagnosis(submit_and_judge(student, question, code).pk)
    Diagnosis.objects.update(message="A first guess.", line=3)

    def extend_pending_search(request):
        """Simulate a requested search whose task message was never delivered."""
        Diagnosis.objects.update(search_requested_at=timezone.now() + SEARCH_TIMEOUT * 0.9)

    page.on("request", extend_pending_search)
    sign_in(page, student)
    page.goto(question.url)
    for button_name in "Give me a hint", "Show me where to look":
        page.get_by_role("button", name=button_name).click()
    marked_line = page.locator(".cm-hintedLine")
    expect(marked_line).to_have_text("print(answer)")

    page.remove_listener("request", extend_pending_search)
    Diagnosis.objects.update(search_requested_at=None)
    expect(page.locator("#hint")).to_contain_text("This hint was updated")
    expect(page.locator("#hint")).not_to_contain_text("A first guess.")
    expect(marked_line).to_have_text("answer = number * 3")
    expect(page.locator("#hint h3").first).to_be_focused()

    type_code(page, code.replace("3", "2"))
    expect(marked_line).to_have_count(0)
    type_code(page, f"{code}# an edit elsewhere")
    expect(marked_line).to_have_count(1)
    type_code(page, "print(1)")
    expect(marked_line).to_have_count(0)
