from pathlib import Path

import pytest

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.actions import enrol_user, ensure_students
from challenge.courses.actions.roster import import_roster
from challenge.courses.queries import get_students
from challenge.courses.roster.parsing import parse_entries, read_roster_table
from challenge.courses.roster.planning import plan_roster
from tests.fixtures import PASSWORD
from tests.tables.workbooks import build_workbook

CANVAS_ROSTER = Path(__file__).with_name("roster-canvas.csv")
CANONICAL_ROSTER = "id,name,class\n007,Ada Lovelace,9A\n008,Zoë Ng,9B\n"


def parse_roster(text):
    content = text if isinstance(text, bytes) else text.encode()
    return parse_entries(read_roster_table(content, "roster.csv"))


def import_csv(teacher, text, classroom=None):
    return [change.kind for change in import_roster(teacher, parse_roster(text), classroom)]


def get_student_rows(course, *fields):
    return list(get_students(course).order_by("external_id").values_list(*fields))


@pytest.mark.parametrize(
    "content",
    [
        "Year 9\n\nStudent ID;Full name;Form\r\n007;Ada  Lovelace;9A\r\n;;\r\n008;Zoë Ng;9B".encode(
            "cp1252"
        ),
        "Surname,Forename,UPN,Section\nLovelace,Ada,007,9A\nNg,Zoë,008,9B\n",
        "Name,Surname,id,class\nAda,Lovelace,007,9A\nZoë,Ng,008,9B\n",
        'Student,ID,Section\n  Points Possible,,\n"Lovelace, Ada",007,9A\n"Ng, Zoë",008,9B\n',
        "OrgDefinedId,Last Name,First Name,class,End-of-Line Indicator\n"
        "#007,Lovelace,Ada,9A,#\n#008,Ng,Zoë,9B,#\n",
        "student,name,class\n007,Ada Lovelace,9A\n008,Zoë Ng,9B\n",
        build_workbook(Sheet1=[line.split(",") for line in CANONICAL_ROSTER.splitlines()]),
    ],
    ids=range(7),
)
def test_roster_format_variants_parse_identically(content):
    assert parse_roster(content) == parse_roster(CANONICAL_ROSTER)


def test_import_creates_classrooms_and_users_without_passwords(teacher, course):
    assert import_csv(teacher, CANONICAL_ROSTER) == ["new", "new"]
    assert get_student_rows(course, "external_id", "user__username", "classroom__name") == [
        ("007", "adal", "9A"),
        ("008", "zoen", "9B"),
    ]
    assert not User.objects.get(username="adal").has_usable_password()


def test_plan_roster_writes_nothing(teacher, course):
    assert len(plan_roster(teacher, parse_roster("name,class,school\nAda,9A,East\n"))) == 1
    assert not get_students(course).exists()
    assert not course.classrooms.exists()


def test_reimport_updates_supplied_fields_only(teacher, course):
    import_csv(teacher, CANONICAL_ROSTER)
    assert import_csv(teacher, CANONICAL_ROSTER) == ["unchanged", "unchanged"]
    assert import_csv(teacher, "id,name,class\n007,Ada King,\n008,,9a\n") == ["updated", "updated"]
    assert get_student_rows(course, "name", "user__username", "classroom__name") == [
        ("Ada King", "adal", "9A"),
        ("Zoë Ng", "zoen", "9A"),
    ]


def test_import_without_ids_is_idempotent(teacher, course):
    roster = "name,class\nSam Lee,9A\nSam Lee,9B\nSam Law,9A\n"
    import_csv(teacher, roster)
    assert import_csv(teacher, roster) == ["unchanged"] * 3
    assert get_student_rows(course, "user__username") == [("saml",), ("saml2",), ("saml3",)]


def test_same_name_in_other_classroom_is_new_student_with_note(teacher):
    import_csv(teacher, "name,class\nSam Lee,9A\n")
    (change,) = plan_roster(teacher, parse_roster("name,class\nSam Lee,9B\n"))
    assert change.kind == "new"
    assert "another class" in change.note


def test_import_adds_user_to_existing_enrolment(teacher, course):
    enrolment_id = ensure_students(course, ["007"])["007"]
    import_csv(teacher, CANONICAL_ROSTER)
    assert User.objects.get(username="adal").enrolments.get().pk == enrolment_id


def test_import_never_reuses_existing_user(teacher, course, other_course_teacher):
    roster = "name,username\nMallory,Outsider\n"
    import_csv(teacher, roster)
    assert import_csv(teacher, roster) == ["unchanged"]
    assert get_student_rows(course, "user__username") == [("outsider2",)]
    existing_user = User.objects.get(username="outsider")
    assert existing_user.check_password(PASSWORD)
    assert existing_user.enrolments.count() == 1


def test_school_teacher_imports_into_own_school(school_teacher, course, classroom):
    import_csv(school_teacher, "name,class\nAda,year 9\nBo,Year 10\nCy,\n")
    assert get_student_rows(course, "school__name", "classroom__name") == [
        ("North School", "Year 9"),
        ("North School", "Year 10"),
        ("North School", None),
    ]


def test_import_assigns_school_of_classroom(teacher, course, classroom):
    import_csv(teacher, "name,class\nAda,Year 9\n")
    import_csv(teacher, "name\nBo\n", classroom)
    assert (
        get_student_rows(course, "school", "classroom") == [(classroom.school_id, classroom.pk)] * 2
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n1,Fine\nstudent,Moved\n", "row 3: student is the id of someone"),
        ("id,name\nsouthteacher,Me\n", "not your student"),
        ("name,school\nAda,North School\n", "only to South School"),
        ("id,name\n1,Ada\n1,Bo\n", "row 3: 1 is also in roster.csv, row 2"),
        ("name\nAda\nada\n", "listed twice"),
        ("name,username\nAda,ada l\n", "no spaces"),
        ("name,class\n,9A\n", "no name, id or username"),
        (f"name\n{'a' * 201}\n", "over 200"),
        ("name\n", "no students"),
        ("name\nAda\n-----\n", "row 3: ----- is not a name"),
        ("id,name\n1,Ada\nTotal: 1,\n", "row 3: Total: 1 has no name"),
        ("colour\nred\n", "no column"),
    ],
    ids=range(12),
)
def test_invalid_roster_is_rejected_atomically(
    other_school_teacher, student, course, text, message
):
    with pytest.raises(UserError, match=message):
        import_csv(other_school_teacher, text)
    assert get_student_rows(course, "name", "school__name") == [("Student", "North School")]


def test_same_classroom_name_at_two_schools_creates_two_classrooms(teacher, course):
    course.classrooms.create(name="9A")
    import_csv(teacher, "name,class,school\nAda,9A,East\nBo,9A,West\n")
    assert get_student_rows(course, "classroom__school__name") == [("East",), ("West",)]


def test_import_renames_user_only_if_enrolled_in_one_course(
    teacher, course, student, classmate, other_course_teacher
):
    enrol_user(other_course_teacher.course, classmate.user)
    import_csv(teacher, "id,name\nclassmate,Ada\nstudent,Bo\n")
    assert get_student_rows(course, "name", "user__name") == [("Ada", "Classmate"), ("Bo", "Bo")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name,surname\nLeena,Lee\nLee,Lee", ["Leena Lee", "Lee Lee"]),
        ("name,surname\nMary Lee,Lee\nAda,Byron", ["Mary Lee Lee", "Ada Byron"]),
        ("name,surname\nAda Byron,BYRON\nJo de Wit,de Wit", ["Ada Byron", "Jo de Wit"]),
        ('first name,last name\nMartin,"King, Jr."', ["Martin King, Jr."]),
        ('name\n"Martin King, Jr."\n"Tom Ford, III"', ["Martin King, Jr.", "Tom Ford, III"]),
        ('name\n"King, Martin, Jr."\n"King, Sr, Bo"', ["Martin King, Jr.", "Bo King, Sr"]),
        ('name\n"Nguyen, Vi"\n"Silva, Junior"', ["Vi Nguyen", "Junior Silva"]),
    ],
    ids=range(7),
)
def test_name_parsing_preserves_all_parts_in_order(text, expected):
    assert [entry.name for entry in parse_roster(text)] == expected


def test_canvas_export_enrols_students_by_sis_id(teacher, course):
    assert import_csv(teacher, CANVAS_ROSTER.read_bytes()) == ["new"] * 12
    assert get_student_rows(course, "external_id", "name", "user__username") == [
        (str(1001 + index), f"First{letter} Last{letter}", f"user{letter.lower()}")
        for index, letter in enumerate("ABCDEFGHIJKL")
    ]


def test_student_in_two_classrooms_is_enrolled_once_with_note(teacher, course):
    (change,) = import_roster(teacher, parse_roster("id,name,class\n1,Ada,9A\n1,Ada,9B\n"))
    assert "enrolled in 9A only" in change.note
    assert import_csv(teacher, "id,name,class\n1,Ada,9B\n1,Ada,9A\n") == ["unchanged"]
    assert get_student_rows(course, "classroom__name") == [("9A",)]
