from playwright.sync_api import expect

from challenge.courses.actions import ensure_students
from tests.e2e.steps import assert_accessible, sign_in


def choose_file(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Roster", exact=True).click()
    chooser.value.set_files(path)


def test_roster_import_supports_reupload_matching_and_merging(
    page, course, teacher, student, tmp_path
):
    sign_in(page, teacher)
    page.goto("/c/python/staff/people/students/import/")
    path = tmp_path / "roster.csv"
    path.write_text("id,name\n1,Ada\n1,Bo\n")
    choose_file(page, path)
    expect(page.get_by_text("with other details")).to_be_visible()

    path.write_bytes("id,name\n1,Łukasz Nowak\n2,Student Lee\n".encode("cp1250"))
    choose_file(page, path)
    page.get_by_label("Encoding").select_option("cp1250")
    expect(page.get_by_role("rowheader", name="Łukasz Nowak")).to_be_visible()
    expect(page.get_by_text("with other details")).to_be_hidden()
    assert_accessible(page)
    page.get_by_label("Who is Student Lee?").select_option(str(student.pk))
    page.get_by_role("button", name="Import the roster").click()
    expect(page.get_by_text("1 new, 1 updated")).to_be_visible()

    ensure_students(course, ["002"])
    page.goto(f"/c/python/staff/class/students/{student.pk}/")
    page.get_by_role("link", name="Merge a duplicate").click()
    assert_accessible(page)
    page.get_by_role("link", name="002").click()
    assert_accessible(page)
    page.get_by_role("button", name="Merge them").click()
    expect(page.get_by_text("Id 002 · username student")).to_be_visible()
