"""A small class with a mining result that can be computed manually."""

from challenge.courses.actions import ensure_students
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from tests.fixtures import create_question

RULE_KEY = "arithmetic|division|types"
HISTORIES = {"weak": ("xxx", "xx"), "medium": ("P", "xx"), "strong": ("P", "P")}


def add_sample_class(course):
    """Add ten students per ability group, which produce one rule and a give-up point of 2.5."""
    questions = [
        create_question(course, "greet", topics=["print"]),
        create_question(course, "share", topics=["arithmetic", "division", "types"]),
    ]
    external_ids = [f"{ability}-{index:02}" for ability in HISTORIES for index in range(10)]
    enrolment_ids = ensure_students(course, external_ids)
    rows = [
        MarkedSubmission(enrolment_ids[external_id], question.id, mark == "P")
        for external_id in external_ids
        for question, marks in zip(questions, HISTORIES[external_id.split("-")[0]], strict=True)
        for mark in marks
    ]
    record_marked_submissions(course, rows)
