import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from challenge.gradebook import actions
from challenge.gradebook.actions.uploads import start_upload
from challenge.tables import read_table
from tests.fixtures import create_signed_in_client
from tests.gradebook.cohort import generate_score_rows

REPORTS_URL = "/c/python/staff/reports/"


def create_report(course, student_count=40, high_low_outlier_count=2):
    actions.record_scores(
        course, generate_score_rows(student_count, high_low_outlier_count=high_low_outlier_count)
    )
    return actions.generate_report(course)


def get_report_urls(report):
    suffixes = (
        "",
        "topics/0/",
        "students/talk-to/",
        "students/other/",
        "students.csv",
        "topics.csv",
    )
    return [
        REPORTS_URL,
        f"{REPORTS_URL}past/",
        *(f"{REPORTS_URL}{report.pk}/{suffix}" for suffix in suffixes),
    ]


def test_report_pages_require_course_staff(course, teacher, student, other_course_teacher, client):
    report = create_report(course)
    clients = [
        create_signed_in_client(teacher),
        create_signed_in_client(student),
        create_signed_in_client(other_course_teacher),
        client,
    ]
    for url in get_report_urls(report):
        assert [user_client.get(url).status_code for user_client in clients] == [200, 403, 404, 302]
    assert clients[2].get(f"/c/other/staff/reports/{report.pk}/").status_code == 404


def test_write_views_require_course_manager(teacher, school_teacher):
    upload = start_upload(teacher, "a.csv", b"id,Lab 1\na,1\n")
    for action in ("", "discard/", "undo/"):
        url = f"{REPORTS_URL}gradebooks/{upload.pk}/{action}"
        assert create_signed_in_client(school_teacher).post(url).status_code == 403
    assert create_signed_in_client(school_teacher).post(f"{REPORTS_URL}make/").status_code == 403


def test_school_teacher_sees_only_students_of_that_school(course, school_teacher):
    report = create_report(course)
    course.enrolments.filter(external_id="pupil-0").update(school=school_teacher.school)
    client = create_signed_in_client(school_teacher)
    combined_text = "".join(client.get(url).getvalue().decode() for url in get_report_urls(report))
    assert combined_text.count("pupil-") == combined_text.count("pupil-0") > 0


def test_query_count_is_independent_of_class_size(course, teacher):
    client = create_signed_in_client(teacher)

    def count_queries(report):
        for url in [*get_report_urls(report), f"{REPORTS_URL}gradebooks/"]:
            with CaptureQueriesContext(connection) as captured_queries:
                client.get(url)
            yield len(captured_queries)

    baseline_counts = list(count_queries(create_report(course)))
    assert (
        list(count_queries(create_report(course, 300, high_low_outlier_count=20)))
        == baseline_counts
    )
    assert max(baseline_counts) <= 7


def test_csv_export_preserves_numbers_and_escapes_formulas(course, teacher):
    report = create_report(course)
    course.enrolments.filter(external_id="pupil-0").update(name="=1+1")
    client = create_signed_in_client(teacher)
    assert ",'=1+1," in client.get(f"{REPORTS_URL}{report.pk}/students.csv").getvalue().decode()
    table = read_table(
        client.get(f"{REPORTS_URL}{report.pk}/topics.csv").getvalue(), ["discrepancy"]
    )
    assert table.parse_numbers("discrepancy") == [
        row.discrepancy for row in report.statistics.topics
    ]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"name,colour\nAl,red\n", "No marks were found in a.csv"),
        (b"id,Lab 1 /5\na,6\n", "6 is over the maximum of 5"),
        (b"id,Exam\na,6\n", "Give topics for these columns"),
        (b"student,assessment,score\n1,2,3\n", "has no column"),
    ],
)
def test_upload_page_displays_validation_error(teacher, content, expected_message):
    file = SimpleUploadedFile("a.csv", content)
    assert (
        expected_message
        in create_signed_in_client(teacher)
        .post(f"{REPORTS_URL}gradebooks/", {"file": file}, follow=True)
        .text
    )


@pytest.mark.parametrize(
    "text",
    [
        "Imię,Lab 1 pętle /10\nŁukasz,5\n",
        "student,assessment,kind,topics,score,max\nŁukasz,Lab,formative,loops,5,10\n",
    ],
    ids=["gradebook", "scores-file"],
)
def test_preview_displays_encoding_and_applies_selected_encoding(teacher, text):
    client = create_signed_in_client(teacher)
    url = f"{REPORTS_URL}gradebooks/{start_upload(teacher, 'a.csv', text.encode('cp1250')).pk}/"

    def submit_form(response, **values):
        form = response.context["form"] if response.context["preview"].mapping else None
        forms = [form, *(row.form for row in form.rows.values())] if form else []
        form_data = {field.html_name: field.value() or "" for subform in forms for field in subform}
        return client.post(url, form_data | {"confirm": ""} | values, follow=True)

    preview_response = client.get(url)
    assert "was read as Western European (Windows-1252)" in preview_response.text
    assert "£ukasz" in preview_response.text
    preview_response = submit_form(preview_response, encoding="cp1250")
    assert "was read as Central European (Windows-1250)" in preview_response.text
    assert not teacher.course.enrolments.filter(role="student").exists()
    submit_form(preview_response, encoding="cp1250")
    assert teacher.course.enrolments.get(role="student").external_id == "Łukasz"
