"""The format-independent representation of a log, and shared column readers."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import itemgetter
from statistics import median

from challenge.courses.content.topics import slugify_topic
from challenge.logs.syllabus import Syllabus
from challenge.submissions.actions.recording import ImportedDiagnosis
from challenge.tables import Table
from challenge.tables.spellings import canonicalize_spellings

MAX_ID_LENGTH = 200
MAX_TOPIC_LENGTH = 100
EARLIEST_TIME = datetime(1, 1, 2, tzinfo=UTC)


@dataclass(frozen=True)
class Log:
    """Columns of equal length, with a row for each submission, marked or not."""

    student: list[str]
    question: list[str]
    passed: list[bool | None]
    time: list[datetime | None]
    code: list[str]
    score: list[float | None] | None = None
    order: list[int] | None = None
    """A sort key that replaces the order of the rows."""
    topics: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Topic slugs by question name."""
    schools: dict[str, str] = field(default_factory=dict)
    """School names by student id."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Counts of the file's non-submission rows, by reason."""
    syllabus: Syllabus | None = None
    cause: list[ImportedDiagnosis | None] | None = None
    """`syllabus` and `cause` are set only for a log written by `export_log`."""

    def __len__(self) -> int:
        return len(self.student)

    def build_histories(self) -> dict[str, list[int]]:
        """Return row indexes by student, oldest first. An untimed row follows its preceding row."""
        histories = defaultdict(list)
        for row_index, student in enumerate(self.student):
            histories[student].append(row_index)
        for row_indexes in histories.values():
            if self.order:
                row_indexes.sort(key=self.order.__getitem__)
            times = [time or EARLIEST_TIME for time in self.forward_fill_times(row_indexes)]
            row_indexes[:] = [
                row_index
                for _, row_index in sorted(zip(times, row_indexes, strict=True), key=itemgetter(0))
            ]
        return histories

    def sort_questions_by_first_attempt(self, histories: Iterable[Sequence[int]]) -> list[str]:
        """Return question names sorted by their median first-attempt index in `histories`."""
        indexes_by_question = defaultdict(list)
        for row_indexes in histories:
            for index, name in enumerate(
                dict.fromkeys(map(self.question.__getitem__, row_indexes))
            ):
                indexes_by_question[name].append(index)
        return sorted(
            indexes_by_question, key=lambda name: (median(indexes_by_question[name]), name)
        )

    def forward_fill_times(self, row_indexes: Sequence[int]) -> list[datetime | None]:
        """Return the times of `row_indexes`, replacing each None with the preceding time."""
        previous_time = None
        return [previous_time := self.time[row_index] or previous_time for row_index in row_indexes]


def read_ids(table: Table, column: str, *, required: bool = False) -> list[str]:
    values = table.parse_strings(column, required=required)
    if len(longest_value := max(values, key=len, default="")) > MAX_ID_LENGTH:
        raise table.build_cell_error(
            values.index(longest_value), column, f"it is over {MAX_ID_LENGTH} characters."
        )
    return values


def normalize_question_name(name: str) -> str:
    """Normalize the Unicode form, letter case and trailing periods of `name`."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def read_question_names(table: Table, column: str, *, required: bool = False) -> list[str]:
    return canonicalize_spellings(
        read_ids(table, column, required=required), normalize_question_name
    )


def read_topics(table: Table, column: str, question_names: list[str]) -> dict[str, tuple[str, ...]]:
    cells = table.parse_strings(column)
    topics_by_question: dict[str, tuple[str, ...]] = {}
    for question_name, cell in dict.fromkeys(zip(question_names, cells, strict=True)):
        slugs = [slug for raw_value in cell.split("|") if (slug := slugify_topic(raw_value))]
        if any(len(slug) > MAX_TOPIC_LENGTH for slug in slugs):
            message = f"a topic is over {MAX_TOPIC_LENGTH} characters. Join several with |."
            raise table.build_cell_error(cells.index(cell), column, message)
        topics_by_question[question_name] = tuple(
            dict.fromkeys([*topics_by_question.get(question_name, ()), *slugs])
        )
    return topics_by_question


def read_schools(table: Table, column: str, students: list[str]) -> dict[str, str]:
    """Return the last non-empty value of `column` for each of `students`."""
    pairs = zip(students, read_ids(table, column), strict=True)
    return {student: school for student, school in pairs if school}
