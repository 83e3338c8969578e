"""Course-wide results for a selection of students."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import batched

from django.db.models import Count, Q, QuerySet

from challenge.courses.models import Course, Question
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.courses.queries.student_filter import StudentFilter
from challenge.submissions.models import Diagnosis, Progress, Rejudge, Submission

MIN_STRUGGLING_FAILURES = 3
RECENT_ACTIVITY_WINDOW = timedelta(hours=48)
EXPORT_BATCH_SIZE = 900


@dataclass(frozen=True)
class StrugglingStudent:
    progress: Progress
    question: QuestionSummary
    diagnosis: Diagnosis | None


@dataclass(frozen=True)
class PassRate:
    question: QuestionSummary
    attempted_count: int = 0
    passed_count: int = 0

    @property
    def fraction(self) -> float | None:
        return self.passed_count / self.attempted_count if self.attempted_count else None


def filter_struggling_progress(student_filter: StudentFilter, now: datetime) -> QuerySet[Progress]:
    """Return unpassed practice progress with repeated recent failures, most recent first."""
    practice_question_ids = [
        question.id
        for question in get_catalogue(student_filter.teacher.course).active_questions
        if not question.exam
    ]
    return Progress.objects.filter(
        student_filter.build_condition(),
        question_id__in=practice_question_ids,
        passed=False,
        failures__gte=MIN_STRUGGLING_FAILURES,
        last_at__gte=now - RECENT_ACTIVITY_WINDOW,
    ).order_by("-last_at", "pk")


def count_students(progress: QuerySet[Progress]) -> int:
    return progress.order_by().values("enrolment").distinct().count()


def get_latest_rejudge(question: Question) -> Rejudge | None:
    return question.rejudges.order_by("pk").last()


def attach_latest_diagnoses(
    course: Course, struggling_progress: QuerySet[Progress]
) -> list[StrugglingStudent]:
    """Return each row of `struggling_progress` paired with its latest diagnosis."""
    rows = list(struggling_progress.prefetch_related("enrolment__classroom"))
    student_diagnoses = Diagnosis.objects.filter(
        submission__enrolment__in={row.enrolment_id for row in rows}
    )
    diagnoses = student_diagnoses.select_related("submission").defer(
        "submission__code", "submission__stored_verdict"
    )
    latest_diagnoses = {
        (diagnosis.submission.enrolment_id, diagnosis.submission.question_id): diagnosis
        for diagnosis in diagnoses.order_by("submission__submitted_at", "pk")
    }
    questions_by_id = get_catalogue(course).by_id
    return [
        StrugglingStudent(
            row,
            questions_by_id[row.question_id],
            latest_diagnoses.get((row.enrolment_id, row.question_id)),
        )
        for row in rows
    ]


def compute_pass_rates(student_filter: StudentFilter) -> list[PassRate]:
    questions = get_catalogue(student_filter.teacher.course).active_questions
    progress = Progress.objects.filter(student_filter.build_condition(), submissions__gt=0)
    # With both filters, SQLite would scan the whole course for one class.
    if student_filter.is_whole_course:
        progress = progress.filter(question_id__in=[question.id for question in questions])
    rows = progress.values_list("question_id").annotate(
        attempted_count=Count("id"), passed_count=Count("id", filter=Q(passed=True))
    )
    counts_by_question = {
        question_id: (student_count, pass_count) for question_id, student_count, pass_count in rows
    }
    return [PassRate(question, *counts_by_question.get(question.id, ())) for question in questions]


def get_verdict_histories(
    course: Course, student_ids: Sequence[int]
) -> dict[int, list[tuple[str, bool]]]:
    """Return (question slug, passed) practice results by student id, oldest first."""
    questions_by_id = get_catalogue(course).by_id
    judged_submissions = Submission.objects.filter(
        enrolment_id__in=student_ids, passed__isnull=False
    )
    rows = judged_submissions.order_by(*Submission.OLDEST_FIRST).values_list(
        "enrolment", "question", "passed"
    )
    histories = defaultdict(list)
    for student_id, question_id, passed in rows:
        if (question := questions_by_id.get(question_id)) and not question.exam:
            histories[student_id].append((question.slug, bool(passed)))
    return histories


def build_marks_table(student_filter: StudentFilter) -> tuple[list[str], Iterator[list[object]]]:
    """Return a header and one row per student. Unattempted questions have a mark of None."""
    questions = get_catalogue(student_filter.teacher.course).active_questions
    header = ["student", "name", "school", "class", "practice total", "exam total"]
    return header + [question.slug for question in questions], _generate_mark_rows(
        student_filter, questions
    )


def _generate_mark_rows(
    student_filter: StudentFilter, questions: Sequence[QuestionSummary]
) -> Iterator[list[object]]:
    column_indexes = {question.id: index for index, question in enumerate(questions)}
    exam_question_ids = {question.id for question in questions if question.exam}
    student_rows = list(
        student_filter.students.values_list(
            "pk", "external_id", "name", "school__name", "classroom__name"
        )
    )
    # Exclude the row that remains after an override on an unattempted question is cleared.
    has_mark = Q(submissions__gt=0) | Q(overridden=True)
    for batch in batched(student_rows, EXPORT_BATCH_SIZE):
        marks_by_student: dict[int, list[float | None]] = {
            row[0]: [None] * len(column_indexes) for row in batch
        }
        totals_by_student = {row[0]: [0.0, 0.0] for row in batch}
        progress = Progress.objects.filter(has_mark, enrolment_id__in=list(marks_by_student))
        for student_id, question_id, mark in progress.values_list(
            "enrolment_id", "question_id", "mark"
        ):
            if question_id in column_indexes:
                marks_by_student[student_id][column_indexes[question_id]] = rounded_mark = round(
                    mark or 0.0, 2
                )
                totals_by_student[student_id][question_id in exam_question_ids] += rounded_mark
        for pk, *student_columns in batch:
            yield [
                *student_columns,
                *(round(total, 2) for total in totals_by_student[pk]),
                *marks_by_student[pk],
            ]
