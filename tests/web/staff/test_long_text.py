from django.urls import reverse

from challenge.web.staff.authoring.question_form import QuestionForm
from judge import Case, Spec
from tests.fixtures import create_question, create_signed_in_client


def test_hint_field_counts_crlf_as_one_character():
    hint_field = QuestionForm.base_fields["hint"]
    assert hint_field.clean("a\r\n" * 9000 + "b") == "a\n" * 9000 + "b"


def test_student_page_truncates_failed_case_list(course, student, teacher, submit_and_judge):
    cases = tuple(Case(f"{index:02}", "", "1\n") for index in range(25))
    submit_and_judge(student, create_question(course, "one", spec=Spec(cases)), "print(2)")
    html = (
        create_signed_in_client(teacher)
        .get(reverse("staff:student", args=["python", student.pk]))
        .text
    )
    assert html.count("<li>Case ") == 20
    assert "And 5 more" in html
