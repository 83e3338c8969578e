"""Read the attempts CSV format, which has one row per submission."""

from datetime import UTC, tzinfo
from pathlib import Path

from challenge.logs.log import Log, read_ids, read_question_names, read_schools, read_topics
from challenge.tables import read_table

_ALIASES = {
    "student": ["student id", "user id", "user"],
    "question": ["question id", "problem id", "problem"],
    "passed": ["correct", "pass"],
    "time": ["timestamp", "submitted at", "date time", "date"],
    "topics": ["topic"],
}


def read_attempts(
    path: Path, zone: tzinfo = UTC, *, for_prediction: bool = False, encoding: str | None = None
) -> Log:
    """Read `path`. If `for_prediction`, `passed` is optional and ids must not be empty."""
    required_columns = (
        ["student", "question"] if for_prediction else ["student", "question", "passed"]
    )
    optional_columns = ["passed", "time", "topics", "school", "code"]
    table = read_table(
        path, required_columns, optional_columns, aliases=_ALIASES, encoding=encoding
    )
    student_ids = read_ids(table, "student", required=for_prediction)
    question_names = read_question_names(table, "question", required=for_prediction)
    return Log(
        student_ids,
        question_names,
        table.parse_booleans("passed"),
        table.parse_times("time", zone),
        table.get_raw_cells("code"),
        topics=read_topics(table, "topics", question_names),
        schools=read_schools(table, "school", student_ids),
    )
