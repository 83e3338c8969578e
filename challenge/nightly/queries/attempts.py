"""Loads a course's practice submissions into arrays.

Creating Python objects for millions of rows is much slower than mining them, so the database
returns each column of a batch as one comma-separated string, which numpy parses.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Aggregate, F, IntegerField, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone
from numpy.typing import NDArray

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.models import Diagnosis, Submission
from challenge.submissions.queries.committed import (
    build_committed_filter,
    filter_committed_students,
)
from mining.attempts import Attempts, TopicFacts
from mining.classic.sorting import argsort_stable

BATCH_SIZE = 50_000

Columns = tuple[NDArray[Any], ...]
EMPTY_COLUMNS: Columns = tuple(np.empty(0, kind) for kind in ("f8", "i4", "i4", "?", "i4"))


class _GroupConcat(Aggregate):
    template = "GROUP_CONCAT(%(expressions)s)"
    postgresql_template = "STRING_AGG((%(expressions)s)::text, ',')"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template=self.postgresql_template)


class _GroupConcatTimes(_GroupConcat):
    template = "GROUP_CONCAT(COALESCE(%(expressions)s, 'NaT'))"
    postgresql_template = (
        "STRING_AGG(COALESCE((%(expressions)s AT TIME ZONE 'UTC')::text, 'NaT'), ',')"
    )


def load_attempts(
    course: Course,
    now: datetime | None = None,
    *,
    diagnoses: bool = True,
    report_progress: Callable[[int, int], None] = lambda completed_count, total_count: None,
) -> Attempts:
    """Return the practice attempts of `course`, with students identified by external id.

    Exclude staff, exams, unjudged submissions and unfinished imports.
    """
    now = now or timezone.now()
    submissions = course.submissions.filter(build_committed_filter(course), passed__isnull=False)
    catalogue = get_catalogue(course)
    questions = [question for question in catalogue.questions.values() if not question.exam]
    students = sorted(filter_committed_students(course).values_list("external_id", "pk"))
    get_student_indexes = _build_index_lookup([pk for _, pk in students])
    get_question_indexes = _build_index_lookup([question.id for question in questions])
    topic_indexes = {slug: index for index, slug in enumerate(catalogue.topics)}

    def parse_batch(
        first_id: int, serialized_columns: dict[str, str], ids_by_topic: dict[str, str]
    ) -> Columns:
        packed_outcomes = _parse_integers(serialized_columns["outcomes"])
        submission_ids, pass_flags = packed_outcomes >> 1, (packed_outcomes & 1).astype(bool)
        student_indexes = get_student_indexes(_parse_integers(serialized_columns["students"]))
        question_indexes = get_question_indexes(_parse_integers(serialized_columns["questions"]))
        batch_topic_indexes = np.full(BATCH_SIZE, -1, dtype=np.int32)
        for slug, ids in ids_by_topic.items():
            batch_topic_indexes[_parse_integers(ids) - first_id] = topic_indexes.get(slug, -1)
        diagnosed_topic_indexes = np.where(
            pass_flags, -1, batch_topic_indexes[submission_ids - first_id]
        )
        row_indexes = np.argsort(submission_ids, kind="stable")
        row_indexes = row_indexes[((student_indexes >= 0) & (question_indexes >= 0))[row_indexes]]
        columns = (
            _parse_timestamps(serialized_columns["times"]),
            student_indexes,
            question_indexes,
            pass_flags,
            diagnosed_topic_indexes,
        )
        return tuple(column[row_indexes] for column in columns)

    # Parse each batch in a thread while the database queries the next batch.
    with ThreadPoolExecutor(1) as executor:
        futures = [
            executor.submit(
                parse_batch,
                ids[0],
                serialized_columns,
                _fetch_diagnosed_ids(course, ids) if diagnoses else {},
            )
            for ids in _iterate_id_ranges(course, report_progress)
            if (serialized_columns := _fetch_submission_columns(submissions, ids))["outcomes"]
        ]
    batches = [EMPTY_COLUMNS, *(batch.result() for batch in futures)]
    timestamps, student_indexes, question_indexes, pass_flags, diagnosed_topic_indexes = map(
        np.concatenate, zip(*batches, strict=True)
    )
    sort_indexes = _argsort_by_student_and_time(student_indexes, timestamps)
    return Attempts(
        students=tuple(external_id for external_id, _ in students),
        questions=tuple(question.get_facts(now) for question in questions),
        topics=tuple(TopicFacts(topic.slug, topic.area) for topic in catalogue.topics.values()),
        student=student_indexes[sort_indexes],
        question=question_indexes[sort_indexes],
        passed=pass_flags[sort_indexes],
        time=timestamps[sort_indexes],
        diagnosed=diagnosed_topic_indexes[sort_indexes],
    )


def _argsort_by_student_and_time(
    student_indexes: NDArray[np.int32], timestamps: NDArray[np.float64]
) -> NDArray[np.intp]:
    """Return row indexes sorted by student, then time (missing first), then submission id."""
    sort_indexes = argsort_stable(student_indexes)
    student_indexes, timestamps = (
        student_indexes[sort_indexes],
        np.fmax(timestamps[sort_indexes], -np.inf),
    )
    # Most students' rows are already in time order, so sort only those that are not.
    is_out_of_order = (student_indexes[1:] == student_indexes[:-1]) & (
        timestamps[1:] < timestamps[:-1]
    )
    rows = np.flatnonzero(np.isin(student_indexes, student_indexes[1:][is_out_of_order]))
    sort_indexes[rows] = sort_indexes[rows[np.lexsort((timestamps[rows], student_indexes[rows]))]]
    return sort_indexes


def _iterate_id_ranges(
    course: Course, report_progress: Callable[[int, int], None]
) -> Iterator[tuple[int, int]]:
    ids = Submission.objects.filter(course=course).order_by("pk").values_list("pk", flat=True)
    first_id, last_id = ids.first(), ids.last()
    if first_id is not None and last_id is not None:
        for start_id in range(first_id, last_id + 1, BATCH_SIZE):
            report_progress(start_id - first_id, last_id + 1 - first_id)
            yield start_id, min(start_id + BATCH_SIZE - 1, last_id)


def _fetch_submission_columns(
    submissions: QuerySet[Submission], id_range: tuple[int, int]
) -> dict[str, str]:
    return submissions.filter(pk__range=id_range).aggregate(
        # Each aggregate has a similar cost, so pack `passed` into the low bit of the id.
        outcomes=_GroupConcat(F("pk") * 2 + Cast("passed", IntegerField())),
        students=_GroupConcat("enrolment_id"),
        questions=_GroupConcat("question_id"),
        times=_GroupConcatTimes("submitted_at"),
    )


def _fetch_diagnosed_ids(course: Course, id_range: tuple[int, int]) -> dict[str, str]:
    """Return the comma-separated ids of the diagnosed submissions in `id_range`, by topic."""
    diagnoses = Diagnosis.objects.filter(submission__course=course, submission__pk__range=id_range)
    return dict(
        diagnoses.values("topic").annotate(ids=_GroupConcat("pk")).values_list("topic", "ids")
    )


def _build_index_lookup(ids: Sequence[int]) -> Callable[[NDArray[np.int64]], NDArray[np.int32]]:
    """Return a function that maps database ids to their indexes in `ids`, or to -1 if missing."""
    offset = min(ids, default=0) - 1
    indexes = np.full(max(ids, default=0) - offset + 2, -1, dtype=np.int32)
    indexes[np.array(ids, dtype=np.int64) - offset] = np.arange(len(ids))
    return lambda query_ids: indexes.take(query_ids - offset, mode="clip")


def _parse_integers(text: str) -> NDArray[np.int64]:
    return np.fromstring(text, dtype=np.int64, sep=",")


def _parse_timestamps(text: str) -> NDArray[np.float64]:
    instants = np.array(text.split(","), dtype="datetime64[us]")
    return np.where(np.isnat(instants), np.nan, instants.view(np.int64) / 1e6)
