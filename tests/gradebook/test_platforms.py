"""Tests the students, assessments and maxima parsed from each platform's export."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from challenge.common.exceptions import UserError
from challenge.gradebook import actions
from challenge.gradebook.queries.previews import get_preview
from tests.gradebook.upload_helpers import get_mean_scores, save_upload, start_upload
from tests.tables.workbooks import FormattedCell, build_workbook

EXPORTS_DIRECTORY = Path(__file__).parent / "exports"


def get_used_columns(upload):
    choices = get_preview(upload).mapping.columns.values()
    return [
        (choice.assessment, choice.kind, choice.maximum)
        for choice in choices
        if choice.kind != "skip"
    ]


@pytest.mark.parametrize(
    ("platform", "lab", "exam", "first_id"),
    [
        ("moodle", "Loops lab", "Midterm exam", "1001"),
        ("brightspace", "Loops lab", "Midterm", "1001"),
        ("classroom", "Loops lab", "Midterm", "usera@example.org"),
        ("nbgrader", "loops_lab", "midterm", "1001"),
    ],
)
def test_platform_export_imports_two_assessments_for_twelve_students(
    teacher, platform, lab, exam, first_id
):
    content = (EXPORTS_DIRECTORY / f"gradebook-{platform}.csv").read_bytes()
    expected_columns = [(lab, "formative", 10), (exam, "summative", 100)]
    assert get_used_columns(start_upload(teacher, content)) == expected_columns
    upload = save_upload(teacher, content)
    assert (upload.students, upload.scores) == (12, 24)
    assert get_mean_scores(teacher.course)[exam][first_id] == 40
    (row,) = actions.generate_report(teacher.course).statistics.topics
    assert (row.topic, row.students) == ("loops", 12)
    assert (row.practice_mean, row.exam_mean) == pytest.approx((0.8, 0.51))


def test_brightspace_usernames_match_and_subtotals_are_not_marks(teacher, student):
    header = "Username,Lab 1 Points Grade <Numeric MaxPoints:2.5 Category:Exam labs>"
    header += ",Labs Subtotal Numerator,Labs Subtotal Denominator,End-of-Line Indicator"
    save_upload(teacher, f"{header}\n#student,2,2,2.5,#\n")
    assert get_mean_scores(teacher.course) == {"Lab 1": {"student": 80}}


def test_french_moodle_details_are_not_marks(teacher):
    text = (
        "Prénom;Nom de famille;Numéro d\u2019identification;Département;Adresse de courriel;"
        "Test\u00a0: Boucles (Brut);Test\u00a0: Boucles (Pourcentage);Total du cours (Brut);"
        "Dernier téléchargement depuis ce cours\n"
        "Zoé;Roy;1001;75;zoe@example.org;5,00;33,33 %;5,00;1790000000\n"
    )
    assert get_used_columns(start_upload(teacher, text)) == [("Boucles", "formative", 15)]
    save_upload(teacher, text)
    assert teacher.course.enrolments.get(external_id="1001").name == "Zoé Roy"


def test_timestamps_are_not_marks_in_any_language(teacher):
    upload = start_upload(teacher, "id,Lab 1 /10,Senast nedladdad\na,1,1790000000\n")
    assert get_used_columns(upload) == [("Lab 1", "formative", 10)]


def test_moodle_percentages_are_used_when_maximum_cannot_be_derived(teacher):
    save_upload(teacher, "id,Lab 1 (Real),Lab 1 (Percentage)\na,6,20 %\nb,10,100 %\n")
    assert get_mean_scores(teacher.course) == {"Lab 1": {"a": 20, "b": 100}}


def test_gradescope_question_titles_are_not_totals(teacher):
    header = "SID,Total Score,Max Points,2.1: Sum of a list (4.0 pts),3: Unit tests (6.0 pts)"
    upload = start_upload(teacher, f"{header}\na,5,10,2,3\n", "Midterm.csv")
    assert get_used_columns(upload) == [("Midterm", "summative", 4), ("Midterm", "summative", 6)]


def test_blackboard_grading_status_parses_embedded_score(teacher):
    rows = "a\tNeeds Grading(8.00)\nb\tIn Progress(3.00)\nc\tNeeds Grading\n"
    save_upload(teacher, f"Username\tQuiz 3 [Total Pts: 10 Score] |66\n{rows}")
    assert get_mean_scores(teacher.course) == {"Quiz 3": {"a": 80, "b": 30}}


def test_nbgrader_missing_submission_is_absent_and_errors_include_row(teacher):
    text = "assignment,timestamp,student_id,score,max_score\n"
    text += "ps1,2026-06-01 09:00:00,a,0.0,4\nps1,,b,0.0,4\nps2,,a,9,4\nps2,,b,1,4\n"
    parsed_marks = get_preview(start_upload(teacher, text)).parsed
    first_column, _ = parsed_marks.marks.values()
    assert first_column["a"] == (0, datetime(2026, 6, 1, 9, tzinfo=UTC).timestamp())
    assert first_column["b"].fraction is None
    assert parsed_marks.cell_errors == ['Row 4, column "ps2": 9 is over the maximum of 4.']


@pytest.mark.parametrize(
    "row", [",,,13", ",,,6.5", ",,Total,13", ",Grand total:,,13", "2,Totals,,13", "Max,,,8"]
)
def test_summary_row_is_not_a_student(teacher, row):
    upload = save_upload(teacher, f"id,name,class,Lab 1 /10\na,Al,7b,5\nb,Bo,7b,8\n{row}\n")
    assert get_mean_scores(teacher.course) == {"Lab 1": {"a": 50, "b": 80}}
    assert upload.students == 2


def test_footnote_and_filler_rows_are_not_students(teacher):
    text = "id,First name,Last name,Lab 1 /10\n-,-,-,-\na,Al,Ng,5\nMarked by Jo,,,\n"
    assert save_upload(teacher, text).students == 1


def test_nbgrader_rows_are_grouped_by_id_despite_name_variants(teacher):
    text = "assignment,student_id,last_name,score,max_score\nps1,a,Ng,1,4\nps2,a,NG.,2,4\n"
    save_upload(teacher, text)
    assert get_mean_scores(teacher.course) == {"ps1": {"a": 25}, "ps2": {"a": 50}}


def test_unlabelled_non_aggregate_row_is_reported(teacher):
    (error,) = get_preview(start_upload(teacher, "id,Lab 1 /10\na,5\nb,8\n,3\n")).parsed.cell_errors
    assert error.startswith('Row 4, column "id": the cell is empty')


@pytest.mark.parametrize(
    "text",
    [
        "Last name,First name,Lab 1 /10\nSum,Wai,1\nDate,Ai,1\nNg,Bo,1\n",
        "Name,Lab 1 /10\nAl,1\nMax,1\nZoe,1\n",
        "Name,Lab 1 /10\nAl,1\nMin,1\nZoe,1\nMin,1\n",
    ],
)
def test_student_names_matching_summary_labels_are_imported(teacher, text):
    assert save_upload(teacher, text).students == 3


@pytest.mark.parametrize("last_row", ["", "Max,9\n"])
def test_maximum_is_not_inferred_from_highest_mark(teacher, last_row):
    with pytest.raises(
        UserError, match="Give a maximum for these columns, or leave them out: Lab 1"
    ):
        save_upload(teacher, f"id,Lab 1\na,9\nb,3\n{last_row}")


def test_workbook_upload_parses_percentages_and_skips_hidden_sheet(teacher):
    content = build_workbook(
        Marks=[["id", "Exam"], ["a", FormattedCell(0.9)]],
        Draft=[["id", "Exam"], ["a", FormattedCell(0.1)]],
        sheet_states={"Draft": "hidden"},
    )
    save_upload(teacher, content)
    assert get_mean_scores(teacher.course) == {"Exam": {"a": 90}}


def test_percentage_maximum_scales_percentage_cells(teacher):
    save_upload(
        teacher,
        build_workbook(A=[["id", "Exam"], ["Max", FormattedCell(0.2)], ["a", FormattedCell(0.15)]]),
    )
    assert get_mean_scores(teacher.course) == {"Exam": {"a": 75}}


def test_uncomputed_formula_is_an_error_unless_its_column_is_skipped(teacher):
    content = build_workbook(
        Marks=[["id", "Lab 1 /10", "Total"], ["a", "=2+3", "=B2"], ["b", 4, "=B3"]]
    )
    (error,) = get_preview(start_upload(teacher, content)).parsed.cell_errors
    assert 'row 2, column "Lab 1": the cell is a formula with no stored value' in error
