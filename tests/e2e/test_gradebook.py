from playwright.sync_api import expect

from challenge.tables import format_csv
from tests.e2e.steps import assert_accessible, sign_in
from tests.gradebook.cohort import COLUMNS, generate_score_rows


def upload_gradebook(page, file):
    page.get_by_label("Gradebook file").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Preview of")


def open_gradebooks(page, teacher):
    sign_in(page, teacher)
    page.goto("/c/python/staff/reports/")
    page.get_by_role("link", name="Gradebooks", exact=True).click()


def test_epm_workbook_upload_produces_report(page, teacher, real_data_directory):
    open_gradebooks(page, teacher)
    upload_gradebook(page, real_data_directory / "epm/intermediate_grades.xlsx")
    expect(page.get_by_text("115 not in the course")).to_be_visible()
    page.get_by_label("Topics: Session 5").fill("Flip flops")
    for session_number, max_score in {2: 6, 3: 4, 4: 5, 5: 4, 6: 4}.items():
        page.get_by_label(f"Maximum: Session {session_number}").fill(str(max_score))
        page.get_by_label(f"Zero means absent: Session {session_number}").check()
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_text("absences, never counted as zero")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Confirm and save").click()
    expect(page.get_by_text("for 115 students")).to_be_visible()

    upload_gradebook(page, real_data_directory / "epm/final_grades.xlsx")
    expect(page.get_by_text("93 found by id")).to_be_visible()
    expect(page.get_by_text("21 students sat something twice")).to_be_visible()
    expect(page.get_by_label("Kind: TOTAL")).to_have_value("skip")
    expect(page.get_by_label("Maximum: ES 6.1")).to_have_value("25")
    for question_label in ("5.1", "5.2", "5.3"):
        page.get_by_label(f"Topics: ES {question_label}").fill("flip-flops")
    page.get_by_label("When a student sat something twice").select_option("first")
    page.get_by_role("button", name="Confirm and save").click()
    expect(page.get_by_text("Saved 1,488 scores for 93 students")).to_be_visible()

    page.get_by_role("button", name="Make the report now").click()
    expect(page.locator(".finding")).to_contain_text("Review Flip flops first")
    expect(page.get_by_role("region", name="Topics").locator("tbody tr")).to_have_count(5)
    expect(page.locator("figure.chart svg")).to_have_count(7)
    assert_accessible(page)


def test_gradebook_update_reuses_mapping_and_can_be_undone(page, teacher):
    def build_gradebook_file(mark):
        text = f"Name;Exam (10 points)\nAl;{mark}\nBo;absent\n"
        return {"name": "7b.csv", "mimeType": "text/csv", "buffer": text.encode()}

    open_gradebooks(page, teacher)
    upload_gradebook(page, build_gradebook_file("4,5"))
    page.get_by_role("button", name="Confirm and save").click()
    expect(page.get_by_text("Nothing has been saved yet")).to_be_visible()
    page.get_by_label("Topics: Exam").fill("lists, loops")
    page.get_by_role("button", name="Confirm and save").click()
    expect(page.get_by_text("Saved 1 score for")).to_be_visible()

    upload_gradebook(page, build_gradebook_file("7"))
    expect(page.get_by_label("Topics: Exam")).to_have_value("lists, loops")
    expect(page.locator(".finding")).to_contain_text("0 new scores, changes 1 saved earlier")
    page.get_by_role("button", name="Confirm and save").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_text("have been taken out")).to_be_visible()
    assert [score.share for score in teacher.course.enrolments.get(name="Al").scores.all()] == [
        0.45
    ]


def test_preview_pagination_keeps_unsaved_choices(page, teacher):
    text = "id,Lab 1,Lab 2\n" + "".join(f"s{index},5,5\n" for index in range(30))
    open_gradebooks(page, teacher)
    upload_gradebook(page, {"name": "7b.csv", "mimeType": "text/csv", "buffer": text.encode()})
    expect(page.get_by_label("Maximum: Lab 1")).to_have_value("")
    page.get_by_label("Topics: Lab 1").fill("recursion")
    page.get_by_label("Maximum: Lab 1").fill("20")
    page.get_by_label("Maximum for every column that has none yet").fill("10")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    expect(page.get_by_label("Topics: Lab 1")).to_have_value("recursion")
    expect(page.get_by_label("Maximum: Lab 1")).to_have_value("20")
    expect(page.get_by_label("Maximum: Lab 2")).to_have_value("10")
    assert not teacher.course.enrolments.filter(role="student").exists()


def test_html_report_renders_charts_offline(page, run_command, tmp_path):
    scores_path, report_path = tmp_path / "scores.csv", tmp_path / "report.html"
    scores_path.write_text(
        format_csv(COLUMNS, (row.values() for row in generate_score_rows())), encoding="utf-8"
    )
    run_command("discrepancy", scores_path, "--html", report_path)
    page.context.set_offline(True)
    page.goto(report_path.as_uri())
    expect(page.locator("figure.chart svg")).to_have_count(1 + 2 * 12)
    assert_accessible(page)
