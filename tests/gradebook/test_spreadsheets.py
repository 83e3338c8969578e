from dataclasses import replace
from datetime import UTC

import pytest

from challenge.common.exceptions import UserError
from challenge.gradebook.spreadsheets.layout import read_layouts
from challenge.gradebook.spreadsheets.mapping import build_default_mapping
from challenge.gradebook.spreadsheets.marks import read_marks
from tests.tables.workbooks import build_workbook


def propose_file_mapping(content, name="marks.csv", previous_mappings=()):
    layouts = read_layouts(content.encode() if isinstance(content, str) else content, name)
    identity = next(iter(layouts[0].identities))
    return layouts, build_default_mapping(
        layouts, identity, ["lists", "loops", "for-loops"], list(previous_mappings)
    )


def parse_gradebook(content, column_overrides=None, **settings):
    layouts, mapping = propose_file_mapping(content)
    columns = {
        key: replace(choice, **column_overrides or {}) for key, choice in mapping.columns.items()
    }
    mapping = replace(mapping, columns=columns, **settings)
    return read_marks(layouts, mapping, lambda raw_id, name: raw_id, UTC)


def get_fractions(parsed_marks):
    return {
        (item.assessment, item.name, student): mark.fraction
        for item, marks in parsed_marks.marks.items()
        for student, mark in marks.items()
    }


@pytest.mark.parametrize(
    ("header", "kind", "assessment", "topics", "maximum"),
    [
        ("Lab 03 (123456)", "formative", "Lab 03", ("unit-3",), None),
        ("Quiz 2 [Total Pts: 15 Score] |9911", "formative", "Quiz 2", ("unit-2",), 15),
        ("Quiz: For loops (Real)", "formative", "For loops", ("for-loops",), None),
        ("Aufgabe: Labor 1 / Teil 2 (Punkte)", "formative", "Labor 1", ("unit-1",), None),
        ("Midterm Q3 lists /20", "summative", "Midterm", ("lists",), 20),
        ("Final exam (out of 60)", "summative", "Final exam", (), 60),
        ("Exam total", "summative", "Exam", (), None),
        ("Loops (5 marks)", "formative", "marks", ("loops",), 5),
        ("Course total (Real)", "skip", "marks", (), None),
        ("Lab 3: Running total /5", "formative", "Lab 3", ("unit-3",), 5),
        ("Quiz: Average (Real)", "formative", "Average", (), None),
        ("Sum of lists /5", "formative", "marks", ("lists",), 5),
        ("Loops total", "skip", "marks", ("loops",), None),
    ],
)
def test_default_mapping_is_derived_from_header(header, kind, assessment, topics, maximum):
    (choice,) = propose_file_mapping(f"ID,{header}\n1,4\n")[1].columns.values()
    assert (choice.kind, choice.assessment, choice.topics) == (kind, assessment, topics)
    assert choice.maximum == maximum


@pytest.mark.parametrize(
    "text",
    [
        "Student,ID,Lab 1\n,,Manual Posting\n  Points Possible,,10\nAl,01,2.5\nBo,02,EX\n",
        "\ufeffClass 7b\n\nid;name;Lab 1 /10\n01;Al;2,5\n;;\n02;Bo;-\nAverage;;2,5\n",
        "SID\tLab 1\tLab 1 - Max Points\n01\t2.5\t10\n02\t\t10\n",
        "who,Lab 1\n01,25%\n02,absent\n",
    ],
)
def test_gradebook_format_variants_parse_to_same_marks(text):
    parsed_marks = parse_gradebook(text)
    assert get_fractions(parsed_marks) == {
        ("Lab 1", "Lab 1", "01"): 0.25,
        ("Lab 1", "Lab 1", "02"): None,
    }
    assert parsed_marks.cell_errors == parsed_marks.mapping_errors == []


def test_invalid_cells_are_reported_and_omitted():
    text = "id;Lab 1 /10\n1;11\n2;7?\n3;1,234\n4;0\n"
    parsed_marks = parse_gradebook(text)
    assert [error.split(":")[0] for error in parsed_marks.cell_errors] == [
        f'Row {row}, column "Lab 1"' for row in (2, 3, 4)
    ]
    assert get_fractions(parsed_marks) == {("Lab 1", "Lab 1", "4"): 0}
    lenient_result = parse_gradebook(text, {"zero_is_absent": True}, cap_at_maximum=True)
    assert get_fractions(lenient_result) == {
        ("Lab 1", "Lab 1", "1"): 1,
        ("Lab 1", "Lab 1", "4"): None,
    }


@pytest.mark.parametrize(
    "content",
    [
        "id,Exam Q1 /10,Exam Q2 /2\n1,8,0\n1,3,2\n",
        "id,Exam Q1 /10,Exam resit Q1 /10,Exam Q2 /2,Exam resit Q2 /2\n1,8,3,0,2\n",
        build_workbook(
            June=[["id", "Exam Q1 /10", "Exam Q2 /2"], [1, 8, 0]],
            August=[["id", "Exam Q1 /10", "Exam Q2 /2"], [1, 3, 2]],
        ),
    ],
    ids=["rows", "columns", "sheets"],
)
@pytest.mark.parametrize(
    ("rule", "expected"),
    [("latest", [0.3, 1]), ("first", [0.8, 0]), ("best", [0.8, 0]), ("separate", [0.8, 0, 0.3, 1])],
)
def test_resit_rule_selects_whole_sitting(content, rule, expected):
    parsed_marks = parse_gradebook(content, resits=rule)
    assert list(get_fractions(parsed_marks).values()) == expected
    assert parsed_marks.resitters == {"1"}


def test_same_question_numbers_in_two_exams_are_not_merged():
    parsed_marks = parse_gradebook(
        build_workbook(Midterm=[["id", "Q1 /4"], [1, 1]], Final=[["id", "Q1 /4"], [1, 2]])
    )
    assert get_fractions(parsed_marks) == {("Midterm", "Q1", "1"): 0.25, ("Final", "Q1", "1"): 0.5}


def test_previous_mapping_is_reused_with_updated_maximum():
    _, previous_mapping = propose_file_mapping("id,Q1 /10\n1,5\n", "midterm.csv")
    previous_mapping = replace(
        previous_mapping,
        columns={
            key: replace(choice, topics=("x",)) for key, choice in previous_mapping.columns.items()
        },
    )
    (reused_choice,) = propose_file_mapping(
        "id,q1 /12\n1,5\n", "Midterm (2).csv", [previous_mapping]
    )[1].columns.values()
    assert (reused_choice.assessment, reused_choice.topics, reused_choice.maximum) == (
        "midterm",
        ("x",),
        12,
    )
    (unrelated_choice,) = propose_file_mapping("id,Q1 /10\n1,5\n", "final.csv", [previous_mapping])[
        1
    ].columns.values()
    assert (unrelated_choice.assessment, unrelated_choice.topics) == ("final", ())


def test_file_without_marks_is_rejected():
    with pytest.raises(UserError, match="No marks were found"):
        propose_file_mapping("name,colour\nAl,red\n")


@pytest.mark.parametrize(
    ("name", "identity", "student_count", "column_count", "maximum"),
    [
        ("canvas.csv", "SIS User ID", 4, 3, 10),
        ("gradescope.csv", "SID", 4, 18, 10),
        ("moodle-german.csv", "E-Mail-Adresse", 3, 18, None),
        ("blackboard.tsv", "Username", 9, 1, 10),
    ],
)
def test_real_exports_parse_to_expected_layout(
    real_data_directory, name, identity, student_count, column_count, maximum
):
    (layout,), mapping = propose_file_mapping(
        (real_data_directory / "gradebooks" / name).read_bytes(), name
    )
    used_choices = [choice for choice in mapping.columns.values() if choice.kind != "skip"]
    assert next(column for column, ids in layout.identities.items() if all(ids)) == identity
    assert (len(layout.row_numbers), len(used_choices), used_choices[0].maximum) == (
        student_count,
        column_count,
        maximum,
    )
