from challenge.gradebook.actions.reports import generate_report, request_report
from challenge.gradebook.actions.scores import erase_student, record_scores, undo_upload

__all__ = ["erase_student", "generate_report", "record_scores", "request_report", "undo_upload"]
