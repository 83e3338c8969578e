"""Builds a small demo site with edge-case values in each column type."""

from django.utils import timezone

from challenge.courses.queries.catalogue import get_question_by_slug
from challenge.demo import builder
from challenge.gradebook.actions.uploads import start_upload
from challenge.submissions.actions import save_draft, submit_program
from challenge.submissions.actions.judging import judge_submission
from challenge.tokens.actions import create_token
from tests.fixtures import PASSWORD

EDGE_CASE_PROGRAM = "print('Zoë 🐍 \\0 \\\\N \\t', 0.1 + 0.2)  # \u2028 \x85 \t \\. %s\n"


def populate_site():
    builder.STUDENT_COUNT, builder.SCHOOL_COUNT = 48, 12
    course = builder.build_demo(PASSWORD, timezone.now(), lambda completed_count, total_count: None)
    teacher = course.enrolments.get(user__username="teacher")
    question = get_question_by_slug(course, "leg-count")
    save_draft(teacher, question, EDGE_CASE_PROGRAM)
    judge_submission(submit_program(teacher, question, EDGE_CASE_PROGRAM).pk)
    create_token(course, "Another site")
    upload = start_upload(teacher, "marks.csv", b"student,Quiz 1\nada,3\n")
    course.uploads.filter(pk=upload.pk).update(content=bytes(range(256)))
