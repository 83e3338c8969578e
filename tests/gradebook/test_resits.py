"""Tests resits and corrections in later uploads."""

import pytest

from challenge.common.exceptions import UserError
from challenge.gradebook import actions
from challenge.gradebook.queries.previews import get_preview
from tests.gradebook.upload_helpers import get_mean_scores, save_upload, start_upload
from tests.tables.workbooks import build_workbook

FIRST_SITTING_CSV = "id,Q1 /10,Q2 /10\na,2,2\nb,9,9\nc,5,5\n"
RESIT_CSV = "id,Q1 /10,Q2 /10\na,8,8\nb,6,6\nc,,\n"
EXPECTED_BY_RULE = {
    "latest": {"Midterm": {"a": 80, "b": 60, "c": 50}},
    "best": {"Midterm": {"a": 80, "b": 90, "c": 50}},
    "first": {"Midterm": {"a": 20, "b": 90, "c": 50}},
    "separate": {"Midterm": {"a": 20, "b": 90, "c": 50}, "Midterm, sitting 2": {"a": 80, "b": 60}},
}


@pytest.mark.parametrize("rule", EXPECTED_BY_RULE)
@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("Midterm resit.csv", RESIT_CSV, {}),
        ("resit.csv", RESIT_CSV, {}),
        ("Midterm.csv", RESIT_CSV, {"sitting": 2}),
        ("august.csv", "id,Midterm resit /40\na,32\nb,24\nc,\n", {}),
        ("midterm_retake.csv", "id,Total /20\na,16\nb,12\nc,absent\n", {}),
    ],
    ids=["file-name", "bare-file-name", "chosen", "column-name", "total"],
)
def test_resit_in_separate_file_applies_resit_rule(teacher, rule, name, content, settings):
    save_upload(teacher, FIRST_SITTING_CSV, "Midterm.csv")
    resit_upload = save_upload(teacher, content, name, resits=rule, **settings)
    assert get_mean_scores(teacher.course) == EXPECTED_BY_RULE[rule]
    actions.undo_upload(resit_upload)
    assert get_mean_scores(teacher.course) == EXPECTED_BY_RULE["first"]


def test_first_sitting_correction_preserves_resit(teacher):
    save_upload(teacher, FIRST_SITTING_CSV, "Midterm.csv")
    save_upload(teacher, RESIT_CSV, "Midterm resit.csv")
    save_upload(teacher, FIRST_SITTING_CSV.replace("c,5,5", "c,5,7"), "Midterm.csv")
    assert get_mean_scores(teacher.course) == {"Midterm": {"a": 80, "b": 60, "c": 60}}


def test_ambiguous_resit_requires_explicit_sitting(teacher):
    save_upload(teacher, "id,Exam /10\na,2\nb,9\n", "june.csv")
    with pytest.raises(UserError, match="a correction or a resit"):
        save_upload(teacher, "id,Exam /10\na,8\nb,\n", "august.csv")
    save_upload(teacher, "id,Exam /10\na,8\nb,\n", "august.csv", sitting=1)
    assert get_mean_scores(teacher.course) == {"Exam": {"a": 80}}


ITEMIZED_SHEET = [["id", "Q1 /10", "Q2 /10", "Total /20"], ["a", 2, 2, 4]]


@pytest.mark.parametrize(("rule", "expected"), [("latest", 80), ("best", 80), ("first", 20)])
@pytest.mark.parametrize(
    "content",
    [
        "id,Exam Q1 /10,Exam Q2 /10,Exam resit /20\na,2,2,16\n",
        "id,Exam Q1 /10,Exam Q2 /10,Exam total /20,Exam resit total /5\na,2,2,4,4\n",
        "id,Exam Q1 /10,Exam Q2 /10,Resit /20\na,2,2,16\n",
        build_workbook(**{"Exam resit": [["id", "Total /20"], ["a", 16]], "Exam": ITEMIZED_SHEET}),
        build_workbook(
            June=[["id", "Exam Q1 /10", "Exam Q2 /10"], ["a", 2, 2]],
            August=[["id", "Exam /20"], ["a", 16]],
        ),
        build_workbook(June=[["id", "Exam /20"], ["a", 4]], August=[["id", "Exam /10"], ["a", 8]]),
    ],
    ids=["column", "total-columns", "bare-column", "sheet", "unnamed-sheet", "other-maximum"],
)
def test_resit_total_is_separate_sitting(teacher, content, rule, expected):
    save_upload(teacher, content, resits=rule)
    assert get_mean_scores(teacher.course) == {"Exam": {"a": expected}}


def test_resit_total_inherits_first_sitting_topics(teacher):
    save_upload(teacher, "id,1.1 /10,2.1 /10\na,2,2\n", "Exam.csv")
    upload = start_upload(teacher, "id,Exam resit /20\na,16\n")
    (choice,) = get_preview(upload).mapping.columns.values()
    assert choice.topics == ("unit-1", "unit-2")


@pytest.mark.parametrize(
    "name", ["midterm_fixed.csv", "Copy of Midterm.csv", "Midterm final.csv", "7b marks 2.csv"]
)
def test_renamed_corrected_copy_updates_assessment(teacher, name):
    save_upload(teacher, FIRST_SITTING_CSV, "Midterm.csv")
    save_upload(teacher, FIRST_SITTING_CSV.replace("c,5,5", "c,5,7"), name)
    (scores,) = get_mean_scores(teacher.course).values()
    assert scores == {"a": 20, "b": 90, "c": 60}


@pytest.mark.parametrize(
    ("first_name", "first_content", "second_name", "second_content"),
    [
        ("Quiz 1.csv", FIRST_SITTING_CSV, "Quiz 2.csv", FIRST_SITTING_CSV),
        ("loops.csv", FIRST_SITTING_CSV, "lists.csv", RESIT_CSV),
        ("loops.csv", "id,Q1 /1\na,1\nb,1\nc,1\n", "lists.csv", "id,Q1 /1\na,1\nb,1\nc,1\n"),
    ],
    ids=["other-number", "other-marks", "full-marks"],
)
def test_distinct_assessment_with_same_columns_is_not_merged(
    teacher, first_name, first_content, second_name, second_content
):
    save_upload(teacher, first_content, first_name)
    save_upload(teacher, second_content, second_name)
    assert len(get_mean_scores(teacher.course)) == 2
