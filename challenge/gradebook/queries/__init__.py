from challenge.gradebook.queries.reports import get_ready_reports, get_visible_mentions
from challenge.gradebook.queries.scores import iterate_score_records, iterate_uploaded_marks
from challenge.gradebook.queries.uploads import get_confirmed_uploads

__all__ = [
    "get_confirmed_uploads",
    "get_ready_reports",
    "get_visible_mentions",
    "iterate_score_records",
    "iterate_uploaded_marks",
]
