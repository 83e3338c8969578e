import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from challenge.common.exceptions import UserError
from challenge.courses.actions import ensure_students
from challenge.courses.actions.roster import import_roster
from challenge.courses.queries import get_students
from challenge.courses.roster.planning import plan_roster
from tests.courses.test_roster import get_student_rows, import_csv, parse_roster
from tests.fixtures import PASSWORD, create_enrolment, create_signed_in_client


@pytest.fixture
def join_by_code(course, classroom):
    def add_student(username, name):
        student = create_enrolment(course, username, classroom=classroom)
        student.name = name
        student.save()
        return student

    return add_student


def post_roster(teacher, content, **fields):
    file = SimpleUploadedFile("roster.csv", content)
    url = reverse("staff:roster", args=["python"])
    return create_signed_in_client(teacher).post(url, {"file": file} | fields)


@pytest.mark.parametrize(
    ("name", "row", "reason"),
    [
        ("zoe ng", "0071,Zoë Ng,,Year 9", "same name"),
        ("Ng Zoë", "0071,Zoë Ng,,", "same name"),
        ("Zoe N", "0071,Zoë Ng,Coder99,Year 9", "same username"),
    ],
)
def test_self_enrolled_student_gets_roster_id_and_keeps_user(
    teacher, course, join_by_code, name, row, reason
):
    student, roster = join_by_code("coder99", name), f"id,name,username,class\n{row}"
    assert reason in post_roster(teacher, roster.encode()).text
    assert import_csv(teacher, roster) == ["updated"]
    assert get_student_rows(course, "pk", "external_id", "name") == [(student.pk, "0071", "Zoë Ng")]
    assert get_students(course).get().user.check_password(PASSWORD)
    assert import_csv(teacher, roster) == ["unchanged"]


@pytest.mark.parametrize(("stored_id", "roster_id"), [("0071", "71"), ("71", "0071")])
def test_id_matches_without_leading_zeros_and_preserves_them(teacher, course, stored_id, roster_id):
    pk = ensure_students(course, [stored_id])[stored_id]
    assert import_csv(teacher, f"id,name\n{roster_id},Ada") == ["updated"]
    assert get_student_rows(course, "pk", "external_id", "name") == [(pk, "0071", "Ada")]


def test_students_with_distinct_ids_are_not_proposed(teacher):
    import_csv(teacher, "id,name\n071,Sam Lee\n5,Bo Ek")
    assert import_csv(teacher, "id,name\n71,Sam Lee\n071,Sam Lee\n6,Bo Ek") == [
        "new",
        "unchanged",
        "new",
    ]


def test_teacher_can_reject_proposed_match(teacher, course, join_by_code):
    join_by_code("sam", "Sam Lee")
    roster = b"id,name\n1,Sam Lee"
    field_name = f"match-{parse_roster(roster)[0].key}"
    assert f'name="{field_name}"' in post_roster(teacher, roster).text
    post_roster(teacher, roster, confirm="", **{field_name: "new"})
    assert get_student_rows(course, "external_id") == [("1",), ("sam",)]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("Sam", "1,Sam Lee,Year 9"),
        ("sam l.", "1,Sam Lee,Year 9"),
        ("Sam Lee", "1,Sam Lee,Year 10"),
        ("Sam Lee", "1,Sam Lee,Year 9\n2,Sam Lee,Year 9"),
    ],
)
def test_uncertain_match_blocks_import_until_decided(teacher, course, join_by_code, name, rows):
    student, roster = join_by_code("sam", name), parse_roster(f"id,name,class\n{rows}")
    assert {change.kind for change in plan_roster(teacher, roster)} == {"undecided"}
    with pytest.raises(UserError, match="Choose whether Sam Lee is new"):
        import_roster(teacher, roster)
    choices = {entry.key: "new" for entry in roster} | {roster[0].key: str(student.pk)}
    import_roster(teacher, roster, choices=choices)
    assert get_students(course).get(external_id="1") == student
    assert get_students(course).count() == len(roster)


def test_one_student_cannot_be_chosen_for_two_rows(teacher, join_by_code):
    student, roster = join_by_code("sam", "Sam"), parse_roster("id,name\n1,Sam Lee\n2,Sam Ek")
    changes = plan_roster(teacher, roster, choices={row.key: str(student.pk) for row in roster})
    assert [change.kind for change in changes] == ["updated", "undecided"]


def test_other_school_student_is_neither_proposed_nor_selectable(
    other_school_teacher, course, join_by_code
):
    student, roster = join_by_code("sam", "Sam Lee"), parse_roster("id,name\n1,Sam Lee")
    (change,) = import_roster(other_school_teacher, roster, None, {roster[0].key: str(student.pk)})
    assert (change.kind, change.match.candidates) == ("new", ())
    assert get_student_rows(course, "external_id") == [("1",), ("sam",)]


def test_preview_links_to_merge_for_duplicate_enrolments(teacher, course, join_by_code):
    enrolment_ids = ensure_students(course, ["1"])["1"], join_by_code("sam", "Sam Lee").pk
    merge_url = reverse("staff:merge_students", args=["python", *enrolment_ids])
    assert merge_url in post_roster(teacher, b"id,name\n1,Sam Lee").text


def test_adding_similar_student_requires_confirmation(teacher, course, join_by_code):
    join_by_code("sam", "Sam Lee")
    client, url = create_signed_in_client(teacher), reverse("staff:new_student", args=["python"])
    form_data = {"name": "Sam Lee", "external_id": "1"}
    html = client.post(url, form_data).text
    assert "This may be Sam Lee with the id sam" in html
    assert 'type="checkbox" name="is_distinct"' in html
    client.post(url, form_data | {"is_distinct": "on"})
    assert get_student_rows(course, "external_id") == [("1",), ("sam",)]


def test_preview_reports_legacy_encoding_and_import_uses_selection(teacher, course):
    roster = "name\nŁukasz Nowak".encode("cp1250")
    html = post_roster(teacher, roster).text
    assert "£ukasz" in html
    assert "was read as Western European (Windows-1252)" in html
    assert '<option value="cp1252" selected>' in html
    assert 'name="encoding"' not in post_roster(teacher, "name\nŁukasz".encode()).text
    assert 'name="encoding"' in post_roster(teacher, roster, encoding="no-such").text
    post_roster(teacher, roster, encoding="cp1250", confirm="")
    assert get_student_rows(course, "name", "user__username") == [("Łukasz Nowak", "lukaszn")]
