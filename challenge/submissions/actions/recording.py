"""Store externally marked submissions: from a log, another site or the simulator."""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Max

from challenge.common.bulk import insert_rows
from challenge.courses.models import Course
from challenge.submissions.actions import marks
from challenge.submissions.models import Diagnosis, Origin, Status, Submission
from challenge.submissions.programs import source

SUBMISSION_COLUMNS = (
    *("course_id", "origin", "status", "import_id"),
    *("enrolment_id", "question_id", "passed", "score", "submitted_at", "key", "code", "digest"),
)
DIAGNOSIS_COLUMNS = (
    *("submission_id", "topic", "topics", "mistake", "title"),
    *("message", "searched", "spec_digest"),
)


class ImportedDiagnosis(NamedTuple):
    """An imported diagnosis that cannot be recomputed, because the code or cases are missing."""

    topic: str
    mistake: str = ""
    title: str = ""


class MarkedSubmission(NamedTuple):
    enrolment_id: int
    question_id: int
    passed: bool
    submitted_at: datetime | None = None
    score: float | None = None
    """From 0 to 1. By default 1 for a pass and 0 for a failure."""
    code: str = ""
    key: str = ""
    diagnosis: ImportedDiagnosis | None = None
    """Supported only in a batch without keys."""


def record_marked_submissions(
    course: Course, rows: Sequence[MarkedSubmission], import_id: int | None = None
) -> int:
    """Insert `rows`, skipping existing keys, and return the number inserted.

    Rows without `submitted_at` keep their input order.
    """
    return SubmissionBatch(course, rows, import_id).save()


class SubmissionBatch:
    """`record_marked_submissions` in two steps, of which only `save` accesses the database."""

    def __init__(
        self, course: Course, rows: Sequence[MarkedSubmission], import_id: int | None
    ) -> None:
        self.course, self.rows, self.import_id = course, rows, import_id
        adapt_datetime = connection.ops.adapt_datetimefield_value
        common_values = (course.pk, Origin.MARKED.value, Status.JUDGED.value, import_id)
        self.values = [
            (
                *common_values,
                row.enrolment_id,
                row.question_id,
                row.passed,
                float(row.passed) if row.score is None else row.score,
                adapt_datetime(row.submitted_at),
                row.key,
                row.code,
                source.compute_source_digest(row.code),
            )
            for row in rows
        ]

    # With a savepoint, SQLite would copy every page before modifying it.
    @transaction.atomic(savepoint=False)
    def save(self) -> int:
        if any(row.diagnosis for row in self.rows):
            inserted_count = self._insert_with_diagnoses()
        else:
            inserted_count = insert_rows(Submission, SUBMISSION_COLUMNS, self.values)
        if inserted_count:
            marks.recompute_progress(self.course, {row.enrolment_id for row in self.rows})
        return inserted_count

    def _insert_with_diagnoses(self) -> int:
        previous_max_id = Submission.objects.aggregate(last=Max("pk", default=0))["last"]
        inserted_count = insert_rows(Submission, SUBMISSION_COLUMNS, self.values)
        new_submissions = self.course.submissions.filter(
            pk__gt=previous_max_id, import_id=self.import_id
        )
        rows_with_ids = zip(
            new_submissions.order_by("pk").values_list("pk", flat=True), self.rows, strict=True
        )
        diagnoses = [
            (pk, *_serialize_diagnosis(row.diagnosis)) for pk, row in rows_with_ids if row.diagnosis
        ]
        insert_rows(Diagnosis, DIAGNOSIS_COLUMNS, diagnoses)
        return inserted_count


@lru_cache(maxsize=1000)
def _serialize_diagnosis(diagnosis: ImportedDiagnosis) -> tuple[object, ...]:
    topics = json.dumps([diagnosis.topic] if diagnosis.topic else [])
    return diagnosis.topic, topics, diagnosis.mistake, diagnosis.title, "", True, ""
