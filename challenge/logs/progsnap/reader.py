"""Read a data set's submissions as a `Log`."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cache
from itertools import compress, starmap
from pathlib import Path
from zoneinfo import ZoneInfo

from challenge.common.exceptions import UserError
from challenge.logs.log import Log, read_ids, read_question_names, read_schools, read_topics
from challenge.logs.progsnap.code_states import read_programs
from challenge.logs.progsnap.files import MAIN_TABLE, find_child
from challenge.logs.progsnap.ordering import rank_submissions, read_order_scope
from challenge.logs.progsnap.scores import is_passed, read_scores
from challenge.logs.syllabus import SYLLABUS_FILE, Syllabus, read_syllabus
from challenge.submissions.actions.recording import ImportedDiagnosis
from challenge.tables import Table, cells, normalize_column_name, read_table

REQUIRED_COLUMNS = ["EventType", "SubjectID", "ProblemID"]
OPTIONAL_COLUMNS = [
    *("EventID", "ParentEventID", "ExecutionID", "Order", "CodeStateID", "CodeStateSection"),
    *("ServerTimestamp", "ServerTimezone", "ClientTimestamp", "ClientTimezone"),
    *("Score", "ExtraCreditScore", "Correct", "CompileResult", "ExecutionResult"),
    *("X-Topics", "X-School", "X-Diagnosed", "X-DiagnosedTopic"),
]
ALIASES = {"ProblemID": ["AssignmentID"], "Correct": ["X-Correct"]}
UNKNOWN_SUBJECT = "UNKNOWN"


def read_progsnap(directory: Path, zone: ZoneInfo, encoding: str | None = None) -> Log:
    if not (path := find_child(directory, MAIN_TABLE)):
        raise UserError(
            f"{directory} has no {MAIN_TABLE}. Give a ProgSnap2 directory or an attempts CSV."
        )
    scope_columns = read_order_scope(directory, encoding)
    optional_columns = [*OPTIONAL_COLUMNS, *(scope_columns or ())]
    table = read_table(path, REQUIRED_COLUMNS, optional_columns, aliases=ALIASES, encoding=encoding)
    event_types = table.convert_column("EventType", normalize_column_name)
    # In a data set with no Submit events, treat each Run.Program event as a submission.
    submission_type = "submit" if "submit" in event_types else "runprogram"
    is_submission = [event_type == submission_type for event_type in event_types]

    def select_submissions[T](column: Iterable[T]) -> list[T]:
        return list(compress(column, is_submission))

    student_ids = ["" if name == UNKNOWN_SUBJECT else name for name in read_ids(table, "SubjectID")]
    question_names = read_question_names(table, "ProblemID")
    scores = select_submissions(read_scores(table, event_types, is_submission))
    state_ids, sections = read_ids(table, "CodeStateID"), table.parse_strings("CodeStateSection")
    references = compress(zip(student_ids, state_ids, sections, strict=True), is_submission)
    log = Log(
        student=select_submissions(student_ids),
        question=select_submissions(question_names),
        passed=list(
            map(is_passed, select_submissions(table.parse_booleans("Correct")), scores, strict=True)
        ),
        time=select_submissions(_read_times(table, zone)),
        code=read_programs(directory, references, encoding),
        score=scores,
        order=rank_submissions(table, is_submission, scope_columns),
        topics=read_topics(table, "X-Topics", question_names),
        schools=read_schools(table, "X-School", student_ids),
        skipped=Counter(
            f"not a submission ({name[:40] or 'no event type'})"
            for name, is_selected in zip(
                table.parse_strings("EventType"), is_submission, strict=True
            )
            if not is_selected
        ),
    )
    if (syllabus_path := directory / SYLLABUS_FILE).is_file():
        return _apply_extensions(log, read_syllabus(syllabus_path), table, is_submission)
    return log


def _apply_extensions(log: Log, syllabus: Syllabus, table: Table, is_submission: list[bool]) -> Log:
    """Return `log` with `syllabus` and the columns of `table` that only `export_log` writes."""
    # `ProblemID` holds case-sensitive slugs here, so its spellings are not canonicalized.
    questions = table.parse_strings("ProblemID")
    diagnoses = zip(
        table.parse_booleans("X-Diagnosed"), table.parse_strings("X-DiagnosedTopic"), strict=True
    )
    build_cause = cache(
        lambda is_diagnosed, topic: ImportedDiagnosis(topic[:100]) if is_diagnosed else None
    )
    return replace(
        log,
        syllabus=syllabus,
        question=list(compress(questions, is_submission)),
        topics=read_topics(table, "X-Topics", questions),
        code=list(map(cache(cells.unescape_leading_formula), log.code)),
        cause=list(starmap(build_cause, compress(diagnoses, is_submission))),
    )


def _read_times(table: Table, zone: ZoneInfo) -> list[datetime | None]:
    """Return the server timestamp of each row of `table`, or the client timestamp if missing."""

    def read_timestamps(column_prefix: str) -> list[datetime | None]:
        times = table.parse_times(f"{column_prefix}Timestamp", zone)
        row_zones = table.convert_column(f"{column_prefix}Timezone", _parse_timezone)
        if not any(row_zones):
            return times
        return [
            time.replace(tzinfo=row_zone) if time and row_zone and time.tzinfo is zone else time
            for time, row_zone in zip(times, row_zones, strict=True)
        ]

    server_times = read_timestamps("Server")
    if all(server_times):
        return server_times
    client_times = read_timestamps("Client")
    return [
        server_time or client_time
        for server_time, client_time in zip(server_times, client_times, strict=True)
    ]


def _parse_timezone(cell: str) -> tzinfo | None:
    if not (cell := cell.strip()):
        return None
    # A spreadsheet parses +0100 as a number and saves it as 100.
    if re.fullmatch(r"[+-]?\d{1,4}", cell):
        is_hours_only = abs(int(cell)) <= 14
        cell = f"{int(cell) * (100 if is_hours_only else 1):+05d}"
    try:
        return datetime.strptime(cell, "%z").tzinfo
    except ValueError:
        try:
            return ZoneInfo(cell)
        except KeyError, ValueError, OSError:
            raise ValueError("this is not a time zone. Write an offset such as +0100.") from None
