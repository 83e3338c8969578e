"""Converts site marks to score records. Practice is formative and exams are summative."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import batched
from math import nan
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from challenge.courses.models import Course
from challenge.courses.queries import get_students
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.submissions.models import Progress, Submission
from challenge.submissions.queries.committed import build_committed_filter, has_unfinished_import
from challenge.submissions.queries.exam_marks import compute_exam_marks
from challenge.submissions.queries.progress import compute_progress_rows
from mining.discrepancy.records import Item, Record
from mining.marks import FULL_MARK

STUDENT_BATCH_SIZE = 500

StudentQuestionKey = tuple[int, int]
"""An enrolment id and a question id."""


def iterate_site_records(course: Course, as_of: datetime) -> Iterator[Record]:
    """Yield the site's score records at `as_of`, with the enrolment id as student."""
    questions_by_id = {question.id: question for question in get_catalogue(course).active_questions}
    if not questions_by_id:
        return
    items_by_question_id = {
        question.id: _build_item(question) for question in questions_by_id.values()
    }
    exam_ids_by_week = defaultdict(list)
    for question in questions_by_id.values():
        is_open = question.closes is not None and as_of < question.closes
        if question.exam and question.is_released(as_of) and not is_open:
            exam_ids_by_week[question.week].append(question.id)
    enrolment_ids = list(get_students(course).order_by("id").values_list("id", flat=True))
    committed_submissions = Submission.objects.filter(build_committed_filter(course))
    for enrolment_id_batch in batched(enrolment_ids, STUDENT_BATCH_SIZE):
        submissions = committed_submissions.filter(enrolment_id__in=enrolment_id_batch)
        marks, overridden_keys = _load_marks(course, enrolment_id_batch, submissions)
        answered_exam_ids: dict[tuple[int, int], set[int]] = defaultdict(set)
        on_time_submissions = submissions.filter(late=False).exclude(submitted_at__gt=as_of)
        for key, mark in compute_exam_marks(course, on_time_submissions).items():
            if key not in overridden_keys:
                marks[key] = mark / FULL_MARK
        for enrolment_id, question_id, intervals in _iterate_score_intervals(
            _aggregate_attempts(on_time_submissions), marks, overridden_keys, items_by_question_id
        ):
            for fraction, earned_at, replaced_at in intervals:
                yield (
                    str(enrolment_id),
                    items_by_question_id[question_id],
                    fraction,
                    earned_at,
                    replaced_at,
                )
            if questions_by_id[question_id].exam:
                answered_exam_ids[enrolment_id, questions_by_id[question_id].week].add(question_id)
        for (enrolment_id, week), answered_ids in answered_exam_ids.items():
            for question_id in exam_ids_by_week[week]:
                if question_id not in answered_ids:
                    yield str(enrolment_id), items_by_question_id[question_id], 0.0, nan, nan


def _build_item(question: QuestionSummary) -> Item:
    assessment = f"Week {question.week} {'exam' if question.exam else 'practice'}"
    return Item(assessment, question.exam, question.slug, question.topics)


def _load_marks(
    course: Course, enrolment_ids: Sequence[int], submissions: QuerySet[Submission]
) -> tuple[dict[StudentQuestionKey, float], set[StudentQuestionKey]]:
    """Return the marks of `enrolment_ids` as fractions, and the keys of the overridden marks."""
    progress_records = Progress.objects.filter(enrolment_id__in=enrolment_ids)
    rows = list(progress_records.values_list("enrolment_id", "question_id", "mark", "overridden"))
    if has_unfinished_import(course):
        # The stored marks include rows of the unfinished import, so recompute them.
        computed_rows = [
            (row[0], row[1], row[5], False) for row in compute_progress_rows(course, submissions)
        ]
        rows = computed_rows + [row for row in rows if row[3]]
    marks = {
        (enrolment_id, question_id): mark / FULL_MARK
        for enrolment_id, question_id, mark, _ in rows
        if mark is not None
    }
    return marks, {
        (enrolment_id, question_id)
        for enrolment_id, question_id, _, is_overridden in rows
        if is_overridden
    }


def _iterate_score_intervals(
    attempt_rows: Iterable[tuple[Any, ...]],
    marks: dict[StudentQuestionKey, float],
    overridden_keys: set[StudentQuestionKey],
    items: dict[int, Item],
) -> Iterator[tuple[int, int, list[tuple[float, float, float]]]]:
    """Yield (enrolment_id, question_id, intervals) for each attempted or overridden question.

    Each interval is (fraction, earned_at, replaced_at), with NaN for a missing timestamp.
    """
    for row in attempt_rows:
        enrolment_id, question_id, first_submitted_at, pass_count, passed_at, verdict_count = row
        if question_id not in items:
            continue
        key = (enrolment_id, question_id)
        mark, start_time = marks.get(key), _convert_to_timestamp(first_submitted_at)
        if mark is None or (not verdict_count and key not in overridden_keys):
            # A submission with a pending verdict produces no score, even in an exam.
            intervals = []
        elif key in overridden_keys or items[question_id].summative:
            overridden_keys.discard(key)
            intervals = [(mark, start_time, nan)]
        elif not pass_count or passed_at == first_submitted_at:
            intervals = [(mark if pass_count else 0.0, start_time, nan)]
        else:
            pass_time = _convert_to_timestamp(passed_at)
            intervals = [(0.0, start_time, pass_time)] if passed_at else []
            intervals.append((mark, pass_time, nan))
        yield enrolment_id, question_id, intervals
    for enrolment_id, question_id in overridden_keys:
        if question_id in items:
            yield enrolment_id, question_id, [(marks[enrolment_id, question_id], nan, nan)]


def _aggregate_attempts(submissions: QuerySet[Submission]) -> list[tuple[Any, ...]]:
    return list(
        submissions.values_list("enrolment_id", "question_id").annotate(
            first_submitted_at=Min("submitted_at"),
            pass_count=Count("id", filter=Q(passed=True)),
            passed_at=Min("submitted_at", filter=Q(passed=True)),
            verdict_count=Count("passed"),
        )
    )


def _convert_to_timestamp(value: datetime | None) -> float:
    return value.timestamp() if value else nan
