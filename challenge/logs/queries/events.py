"""Submissions, hints and clicks as the rows of a ProgSnap2 main table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple

import msgspec
from django.db.models import Q

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.experiments.consent import filter_consenting_students
from challenge.submissions.models import HintClick, HintDecision, HintStatus, Submission
from challenge.submissions.queries.committed import (
    build_committed_filter,
    filter_committed_students,
    get_uncommitted_question_ids,
)

COLUMNS = (
    *("EventType", "ServerTimestamp", "ProblemID", "X-Topics"),
    *("Score", "X-Correct", "X-Diagnosed", "X-DiagnosedTopic", "ResourceID", "EventInitiator"),
    *("InterventionCategory", "InterventionType", "InterventionMessage"),
    *("X-Policy", "X-Arm", "X-Rung", "X-Helpful"),
)
HINT_EVENT_TYPES: dict[str, str] = {
    HintStatus.SHOWN: "Intervention",
    HintStatus.OFFERED: "X-Hint.Offered",
    HintStatus.WITHHELD: "X-Hint.Withheld",
}
UNTIMED = datetime.min.replace(tzinfo=UTC)

type EventKey = tuple[str, int]
"""The kind of row (submission, hint or click) and its primary key."""


class Event(NamedTuple):
    student_id: int
    question_id: int
    time: datetime
    key: EventKey
    parent_key: EventKey | None
    code: str | None
    """None for an event that does not change the student's program."""
    cells: tuple[object, ...]
    """The values of `COLUMNS`."""


@dataclass(frozen=True)
class ExportScope:
    """The exportable data. It excludes unfinished imports and non-consenting students."""

    students: Sequence[tuple[int, int | None]]
    """Enrolment and school ids."""
    without_consent_count: int
    question_cells: Mapping[int, tuple[str, str]]
    """ProblemID and X-Topics, by question id."""
    submission_filter: Q


def get_export_scope(course: Course) -> ExportScope:
    students = filter_committed_students(course)
    consenting_students = list(
        filter_consenting_students(course, students).values_list("pk", "school_id")
    )
    uncommitted_ids = get_uncommitted_question_ids(course)
    question_cells = {
        pk: (question.slug, "|".join(question.topics))
        for pk, question in get_catalogue(course).by_id.items()
        if pk not in uncommitted_ids
    }
    excluded_count = students.count() - len(consenting_students)
    return ExportScope(
        consenting_students, excluded_count, question_cells, build_committed_filter(course)
    )


def get_events(
    scope: ExportScope, student_ids: Sequence[int], with_code: bool
) -> dict[int, list[Event]]:
    """Return the events of `student_ids` by enrolment id, oldest first."""
    events = [
        *_get_submission_events(scope, student_ids, with_code),
        *_get_hint_events(scope, student_ids),
        *_get_click_events(scope, student_ids),
    ]
    events_by_student = defaultdict(list)
    for event in sorted(events, key=attrgetter("time")):
        events_by_student[event.student_id].append(event)
    return events_by_student


def _get_submission_events(
    scope: ExportScope, student_ids: Sequence[int], with_code: bool
) -> Iterator[Event]:
    submissions = Submission.objects.filter(
        scope.submission_filter, enrolment_id__in=student_ids, passed__isnull=False
    )
    columns = ["enrolment_id", "question_id", "submitted_at", "score", "passed", "diagnosis__topic"]
    rows = submissions.order_by("id").values_list("id", *columns, *["code"] * with_code)
    for pk, student_id, question_id, time, score, passed, topic, *code in rows:
        if question_cells := scope.question_cells.get(question_id):
            cells = _pad_cells(
                "Submit", time, *question_cells, score, passed, topic is not None, topic
            )
            key = ("submission", pk)
            yield Event(student_id, question_id, time or UNTIMED, key, None, "".join(code), cells)


def _get_hint_events(scope: ExportScope, student_ids: Sequence[int]) -> Iterator[Event]:
    for row in HintDecision.objects.filter(enrolment_id__in=student_ids).order_by("id"):
        if not (question := scope.question_cells.get(row.question_id)):
            continue
        time, rung = (row.shown_at, row.rung) if row.shown_at else (row.created_at, 0)
        event_type, key = HINT_EVENT_TYPES[row.status], ("hint", row.pk)
        initiator = "UserDirectAction" if rung and not row.unasked else "ToolReaction"
        parent_key = ("submission", row.submission_id) if row.submission_id else None
        versions = [
            (replacement.hint, replacement.replaced_at) for replacement in row.replaced_hints
        ]
        for hint, replaced_at in [*versions, (row.hint.limit_to_rung(rung), time)]:
            message = msgspec.json.encode(hint).decode() if rung else ""
            cells = (
                *(event_type, time, *question, *[None] * 5, initiator),
                *("Hint", row.kind, message, row.policy, row.arm, rung, row.helpful),
            )
            yield Event(row.enrolment_id, row.question_id, time, key, parent_key, None, cells)
            # Each later version is an update of the first event.
            event_type, initiator, time = "X-Hint.Updated", "ToolReaction", replaced_at
            key, parent_key = ("hint update", row.pk), ("hint", row.pk)


def _get_click_events(scope: ExportScope, student_ids: Sequence[int]) -> Iterator[Event]:
    clicks = HintClick.objects.filter(decision__enrolment_id__in=student_ids).order_by("id")
    for pk, hint_id, student_id, question_id, time, target, slug in clicks.values_list(
        *("id", "decision_id", "decision__enrolment_id", "decision__question_id"),
        *("created_at", "target", "slug"),
    ):
        if question := scope.question_cells.get(question_id):
            resource_cells = (*[None] * 4, f"{target}/{slug}", "UserDirectAction")
            cells = _pad_cells("Resource.View", time, *question, *resource_cells)
            parent_key = ("hint", hint_id)
            yield Event(student_id, question_id, time, ("click", pk), parent_key, None, cells)


def _pad_cells(*cells: object) -> tuple[object, ...]:
    return cells + (None,) * (len(COLUMNS) - len(cells))
