"""Write a course's submissions and hints as pseudonymous ProgSnap2, in batches of students."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import batched, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from challenge.common.exceptions import UserError
from challenge.courses.models import Course
from challenge.logs.progsnap import files
from challenge.logs.queries.events import (
    COLUMNS,
    Event,
    EventKey,
    ExportScope,
    get_events,
    get_export_scope,
)
from challenge.logs.queries.syllabus import get_syllabus
from challenge.logs.syllabus import SYLLABUS_FILE
from challenge.tables import generate_csv_lines

STUDENT_BATCH_SIZE = 200
MAIN_HEADER = [
    *("EventID", "Order", "SubjectID", "X-School", "ToolInstances", "CodeStateID", "ParentEventID"),
    *COLUMNS,
]
CODE_HEADER = ["CodeStateID", "Code"]
METADATA = {
    "Version": "1.0",
    "IsEventOrderingConsistent": "true",
    "EventOrderScope": "Restricted",
    "EventOrderScopeColumns": "SubjectID",
    "CodeStateRepresentation": "Table",
}
README_TEMPLATE = """\
# A ProgSnap2 log written by Hintwise

{simulated}Students and schools have random pseudonyms, new for each export. The key was not kept.
Programs and times are as they were recorded, and a program may name its author: treat this log
as personal data.

| EventType | Meaning |
| --- | --- |
| `Submit` | A marked submission. `Score` may be fractional; `X-Correct` says whether it passed. |
| `Intervention` | A hint that was shown. `InterventionMessage` holds the rungs that were reached. |
| `X-Hint.Updated` | What replaced a shown hint when a later diagnosis was stored. |
| `X-Hint.Offered` | A hint that was available and not opened. |
| `X-Hint.Withheld` | A hint that an experiment held back. |
| `Resource.View` | A click on one of a hint's links. |

`CodeStateID` is blank where the program is unknown or was left out. A text cell that a spreadsheet
would run as a formula has an apostrophe added in front of it. `Syllabus.json` lists the weeks,
topics and questions.
"""

type ReportProgress = Callable[[int, int], None]


@dataclass(frozen=True)
class ExportSummary:
    students: int
    submissions: int
    hints: int
    clicks: int
    without_consent: int
    """The number of students excluded for lack of consent."""


def export_log(
    course: Course,
    directory: Path,
    *,
    with_code: bool = True,
    report_progress: ReportProgress = lambda done_count, total_count: None,
) -> ExportSummary:
    """Export `course` to `directory` atomically, and return the exported row counts."""
    directory = directory.resolve()
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise UserError(f"{directory} already exists. Name a new or empty directory.")
    directory.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=directory.parent, prefix=".export-") as temporary_directory:
        staging_directory = Path(temporary_directory) / "log"
        staging_directory.mkdir(mode=0o700)
        summary = _write_events(
            get_export_scope(course), staging_directory, with_code, report_progress
        )
        _append_rows(
            staging_directory / files.METADATA_TABLE, ["Property", "Value"], METADATA.items()
        )
        syllabus_json = msgspec.json.encode(get_syllabus(course))
        (staging_directory / SYLLABUS_FILE).write_bytes(msgspec.json.format(syllabus_json))
        simulation_notice = (
            "**The students and results are simulated.**\n\n" if course.is_simulated else ""
        )
        (staging_directory / files.README).write_text(
            README_TEMPLATE.format(simulated=simulation_notice), "utf-8"
        )
        staging_directory.replace(directory)
    return summary


def _write_events(
    scope: ExportScope, directory: Path, with_code: bool, report_progress: ReportProgress
) -> ExportSummary:
    main_path = directory / files.MAIN_TABLE
    code_path = directory / files.CODE_STATES_DIRECTORY / files.CODE_STATES_TABLE
    code_path.parent.mkdir()
    _append_rows(main_path, MAIN_HEADER, [])
    _append_rows(code_path, CODE_HEADER, [])

    # Shuffle, since enrolment order could be matched to a roster.
    students = secrets.SystemRandom().sample(scope.students, len(scope.students))
    school_numbers, event_ids = count(1), count(1)
    school_pseudonyms = defaultdict[int | None, str](
        lambda: f"school-{next(school_numbers)}", {None: ""}
    )
    tool_name = f"Hintwise {version('hintwise')}"
    counts: Counter[str] = Counter()
    for batch in batched(enumerate(students, 1), STUDENT_BATCH_SIZE):
        events_by_student = get_events(scope, [pk for _, (pk, _) in batch], with_code)
        main_rows: list[Sequence[object]] = []
        code_rows: list[Sequence[object]] = []
        for student_number, (pk, school_id) in batch:
            subject_cells = (
                f"student-{student_number:06d}",
                school_pseudonyms[school_id],
                tool_name,
            )
            state_ids: dict[str, int] = {}
            main_rows += _build_rows(events_by_student[pk], subject_cells, event_ids, state_ids)
            code_rows += ((state_id, code) for code, state_id in state_ids.items())
            counts.update(event.key[0] for event in events_by_student[pk])
            counts["student"] += bool(events_by_student[pk])
        _append_rows(main_path, MAIN_HEADER, main_rows)
        _append_rows(code_path, CODE_HEADER, code_rows)
        report_progress(batch[-1][0], len(students))
    return ExportSummary(
        students=counts["student"],
        submissions=counts["submission"],
        hints=counts["hint"],
        clicks=counts["click"],
        without_consent=scope.without_consent_count,
    )


def _build_rows(
    events: list[Event], subject: Sequence[str], event_ids: Iterator[int], state_ids: dict[str, int]
) -> Iterator[Sequence[object]]:
    """Yield a main table row for each of `events`, and add their programs to `state_ids`."""
    ids_by_key: dict[EventKey | None, int] = {}
    state_ids_by_question: dict[int, int | None] = {}
    for order, event in enumerate(events, 1):
        ids_by_key[event.key] = event_id = next(event_ids)
        if event.code is not None:
            state_id = state_ids.setdefault(event.code, event_id) if event.code else None
            state_ids_by_question[event.question_id] = state_id
        link_cells = state_ids_by_question.get(event.question_id), ids_by_key.get(event.parent_key)
        yield event_id, order, *subject, *link_cells, *event.cells


def _append_rows(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Append `rows` to `path`. Write `header` only if the file is new."""
    lines = generate_csv_lines(header, rows, byte_order_mark=False, code_columns=["Code"])
    first_line_index = 1 if path.exists() else 0
    with path.open("a", encoding="utf-8", newline="") as file:
        file.writelines(islice(lines, first_line_index, None))
