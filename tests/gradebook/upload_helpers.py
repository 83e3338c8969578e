"""Uploads a gradebook through the actions that the pages call."""

from dataclasses import replace

from challenge.gradebook import queries
from challenge.gradebook.actions import uploads
from challenge.gradebook.queries.previews import get_preview


def start_upload(teacher, content, name="marks.csv", **settings):
    """Return a draft upload of `content`, with "loops" as the default topic of each column."""
    content = content.encode() if isinstance(content, str) else content
    upload = uploads.start_upload(teacher, name, content)
    if mapping := get_preview(upload).mapping:
        columns = {
            key: replace(choice, topics=choice.topics or ("loops",))
            for key, choice in mapping.columns.items()
        }
        uploads.change_mapping(upload, replace(mapping, columns=columns, **settings))
    return upload


def save_upload(teacher, content, name="marks.csv", **settings):
    upload = start_upload(teacher, content, name, **settings)
    uploads.confirm_upload(upload)
    return upload


def get_mean_scores(course):
    """Return the mean scores in `course` out of 100, by assessment and then by student id."""
    external_ids = dict(course.enrolments.values_list("id", "external_id"))
    fractions_by_assessment = {}
    for item, marks in queries.iterate_uploaded_marks(course):
        for student, mark in marks.items():
            if mark.fraction is not None:
                assessment = fractions_by_assessment.setdefault(item.assessment, {})
                assessment.setdefault(external_ids[student], []).append(mark.fraction)
    return {
        assessment: {
            student: round(100 * sum(student_fractions) / len(student_fractions))
            for student, student_fractions in fractions_by_student.items()
        }
        for assessment, fractions_by_student in fractions_by_assessment.items()
    }
