from datetime import timedelta

import pytest
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.queries.catalogue import get_catalogue
from challenge.gradebook import actions, queries
from challenge.gradebook.actions import uploads
from challenge.gradebook.actions.external import record_external_scores
from challenge.gradebook.models import Score, Upload
from challenge.gradebook.queries.previews import get_preview
from tests.gradebook.cohort import generate_score_rows
from tests.gradebook.upload_helpers import save_upload, start_upload


def get_saved_fractions(course):
    external_ids = dict(course.enrolments.values_list("id", "external_id"))
    records = queries.iterate_score_records(course, timezone.now())
    return sorted((external_ids[int(student)], fraction) for student, _, fraction, *_ in records)


def test_confirm_upload_saves_scores_and_clears_content(teacher, course):
    upload = start_upload(teacher, "id,name,Lab 1 /10\n007,Jo Bond,5\n")
    assert (get_saved_fractions(course), course.enrolments.count(), course.topics.count()) == (
        [],
        1,
        0,
    )
    uploads.confirm_upload(upload)
    assert get_saved_fractions(course) == [("007", 0.5)]
    new_student = course.enrolments.get(external_id="007")
    assert (new_student.name, new_student.user) == ("Jo Bond", None)
    assert "unit-1" in get_catalogue(course).topics
    assert bytes(Upload.objects.get().content) == b""


def test_confirm_upload_rejects_second_confirmation(teacher):
    upload = start_upload(teacher, "id,Lab 1 /10\na,5\n")
    stale_upload = Upload.objects.get()
    uploads.confirm_upload(upload)
    with pytest.raises(UserError, match="already been confirmed"):
        uploads.confirm_upload(stale_upload)
    assert Score.objects.count() == 1


def test_second_upload_overrides_first_and_both_can_be_undone(teacher, course):
    first_upload = save_upload(teacher, "id,Lab 1 /10\na,1\nb,2\nc,3\n")
    second_upload = start_upload(teacher, "ID,LAB 1 /10\na,9\nb,EX\nd,4\n")
    assert get_preview(second_upload).counts == {
        "changed": 1,
        "cleared": 1,
        "new": 1,
    }
    uploads.confirm_upload(second_upload)
    assert get_saved_fractions(course) == [("a", 0.9), ("c", 0.3), ("d", 0.4)]
    actions.undo_upload(second_upload)
    assert get_saved_fractions(course) == [("a", 0.1), ("b", 0.2), ("c", 0.3)]
    assert not course.enrolments.filter(external_id="d").exists()
    save_upload(teacher, "id,Lab 1 /10\na,7\n")
    actions.undo_upload(first_upload)
    assert get_saved_fractions(course) == [("a", 0.7)]


def test_cell_errors_block_save_unless_excluded(teacher, course):
    text = "id,Lab 1 /10\na,12\nb,5\n,3\n"
    with pytest.raises(UserError, match="Nothing has been saved"):
        save_upload(teacher, text)
    save_upload(teacher, text, leave_out_faults=True)
    assert get_saved_fractions(course) == [("b", 0.5)]


@pytest.mark.parametrize(
    ("header", "identity_cells"),
    [("Username", "STUDENT"), ("ID,Email", "991,Sam@School.example"), ("Student", '"Lee, Sam"')],
)
def test_students_are_matched_by_best_identity_column(teacher, student, header, identity_cells):
    student.name, student.user.email = "Sam Lee", "sam@school.example"
    student.save()
    student.user.save()
    save_upload(teacher, f"{header},Lab 1 /4\n{identity_cells},1\n")
    assert get_saved_fractions(student.course) == [("student", 0.25)]


def test_ambiguous_student_name_is_reported(teacher, student, classmate, course):
    course.enrolments.filter(role="student").update(name="Sam Lee")
    (error,) = get_preview(start_upload(teacher, "Name,Lab 1 /10\nSam Lee,1\n")).parsed.cell_errors
    assert '2 students have the name "Sam Lee"' in error


def test_duplicate_new_student_name_is_reported(teacher):
    errors = get_preview(
        start_upload(teacher, "Name,Lab 1 /10\nSam Lee,1\nSam Lee,2\n")
    ).parsed.cell_errors
    assert len(errors) == 2
    assert "on more than one row" in errors[0]


def test_teachers_and_unenrolled_students_are_skipped(teacher, student, course):
    save_upload(teacher, "id,Lab 1 /1\nteacher,1\nstudent,1\nstranger,1\n", add_students=False)
    assert get_saved_fractions(course) == [("student", 1)]


def test_row_per_score_file_requires_no_mapping(teacher, course):
    save_upload(
        teacher, "student,assessment,kind,topics,score,max\na,Lab,formative,For loops,1,2\n"
    )
    ((item, _),) = queries.iterate_uploaded_marks(course)
    assert (item.topics, get_saved_fractions(course)) == (("for-loops",), [("a", 0.5)])


def test_record_scores_updates_and_rejects_batch_with_invalid_row(course):
    row = {"student": "a", "assessment": "Lab", "kind": "formative", "topics": ["x"], "max": 4}
    actions.record_scores(course, [row | {"score": 1}])
    actions.record_scores(course, [row | {"score": 2}])
    with pytest.raises(UserError, match='row 2, column "score"'):
        actions.record_scores(course, [row | {"score": 3}, row | {"student": "b", "score": 5}])
    assert get_saved_fractions(course) == [("a", 0.5)]


def test_expired_draft_is_deleted(teacher):
    start_upload(teacher, "id,Lab 1 /10\na,1\n")
    saved_upload = save_upload(teacher, "id,Lab 1 /10\na,1\n")
    Upload.objects.update(status_at=timezone.now() - timedelta(days=2))
    uploads.delete_expired_uploads()
    assert list(Upload.objects.all()) == [saved_upload]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_undoing_all_uploads_removes_added_students_in_any_order(teacher, course, order):
    saved_uploads = [save_upload(teacher, f"id,Lab {number} /10\na,1\n") for number in (1, 2)]
    actions.undo_upload(saved_uploads[order[0]])
    assert get_saved_fractions(course) == [("a", 0.1)]
    actions.undo_upload(saved_uploads[order[1]])
    assert list(course.enrolments.all()) == [teacher]


def test_undo_removes_mentioned_students_but_not_classroom_members(course, classroom):
    upload = actions.record_scores(course, generate_score_rows(high_low_outlier_count=2))
    report = actions.generate_report(course)
    assert report.mentions.filter(enrolment__external_id="pupil-0").exists()
    course.enrolments.filter(external_id="pupil-9").update(classroom=classroom)
    actions.undo_upload(upload)
    assert [student.external_id for student in course.enrolments.all()] == ["pupil-9"]
    assert course.reports.get().stored_statistics == report.stored_statistics


def test_undo_removes_students_added_by_api(course, teacher):
    actions.undo_upload(record_external_scores(course, generate_score_rows(2), timezone.now()))
    assert list(course.enrolments.all()) == [teacher]
