"""Statistics of one question for a selection of students."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Q, Value
from django.db.models.functions import Coalesce, NullIf

from challenge.courses.queries.catalogue import QuestionSummary
from challenge.courses.queries.student_filter import StudentFilter
from challenge.submissions.models import Diagnosis, HintDecision, HintStatus, Progress
from challenge.submissions.queries.class_results import RECENT_ACTIVITY_WINDOW

MAX_ATTEMPT_BUCKET = 10
MAX_MISTAKE_COUNT = 8


@dataclass(frozen=True)
class AttemptBucket:
    """Student counts by outcome, for one number of attempts."""

    attempt_label: str
    passed: int
    gave_up: int
    in_progress: int


@dataclass(frozen=True)
class QuestionStatistics:
    attempted_count: int
    passed: int
    first_attempt_pass_count: int
    gave_up: int
    mean_give_up_attempts: float | None
    attempt_buckets: list[AttemptBucket]

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.attempted_count if self.attempted_count else None

    @property
    def first_attempt_pass_rate(self) -> float | None:
        return (
            self.first_attempt_pass_count / self.attempted_count if self.attempted_count else None
        )


@dataclass(frozen=True)
class Mistake:
    title: str
    topic: str
    students: int
    submissions: int
    example_student: int


@dataclass(frozen=True)
class HintUsage:
    """Distinct student counts for one policy and hint kind."""

    policy: str
    kind: str
    offered_count: int
    opened_count: int
    clicked_count: int
    helpful_count: int
    unhelpful_count: int


def compute_question_statistics(
    student_filter: StudentFilter, question: QuestionSummary, now: datetime
) -> QuestionStatistics:
    progress = Progress.objects.filter(
        student_filter.build_condition(), question_id=question.id, submissions__gt=0
    )
    rows = progress.values_list("passed", "failures").annotate(
        students=Count("id"),
        recent_count=Count("id", filter=Q(last_at__gte=now - RECENT_ACTIVITY_WINDOW)),
    )
    is_closed = question.closes is not None and question.closes < now
    pass_counts: Counter[int] = Counter()
    give_up_counts: Counter[int] = Counter()
    active_counts: Counter[int] = Counter()
    give_up_attempt_total = 0
    for has_passed, failure_count, student_count, recent_count in rows:
        bucket = min(failure_count + has_passed, MAX_ATTEMPT_BUCKET)
        if has_passed:
            pass_counts[bucket] += student_count
            continue
        active_count = 0 if is_closed else recent_count
        active_counts[bucket] += active_count
        give_up_counts[bucket] += student_count - active_count
        give_up_attempt_total += failure_count * (student_count - active_count)
    total_counts = pass_counts + give_up_counts + active_counts
    buckets = [
        AttemptBucket(
            f"{attempt_count}+" if attempt_count == MAX_ATTEMPT_BUCKET else str(attempt_count),
            pass_counts[attempt_count],
            give_up_counts[attempt_count],
            active_counts[attempt_count],
        )
        for attempt_count in range(1, max(total_counts, default=0) + 1)
    ]
    give_up_count = give_up_counts.total()
    mean_attempts = give_up_attempt_total / give_up_count if give_up_count else None
    return QuestionStatistics(
        total_counts.total(),
        pass_counts.total(),
        pass_counts[1],
        give_up_count,
        mean_attempts,
        buckets,
    )


def list_common_mistakes(student_filter: StudentFilter, question: QuestionSummary) -> list[Mistake]:
    diagnoses = Diagnosis.objects.filter(
        student_filter.build_condition("submission__enrolment"),
        submission__question_id=question.id,
        submission__passed=False,
    ).exclude(topic="")
    # Titles are reworded between releases, and one mistake can involve several topics.
    # An imported diagnosis may have only a topic.
    keyed_diagnoses = diagnoses.annotate(key=Coalesce(NullIf("mistake", Value("")), "topic"))
    aggregates = keyed_diagnoses.values_list("key").annotate(
        students=Count("submission__enrolment", distinct=True),
        submissions=Count("pk"),
        example=Max("submission__enrolment"),
        latest_id=Max("pk"),
    )
    rows = list(aggregates.order_by("-students", "-submissions", "key")[:MAX_MISTAKE_COUNT])
    latest_diagnoses = Diagnosis.objects.only("title", "topic").in_bulk([row[-1] for row in rows])
    return [
        Mistake(
            diagnosis.title, diagnosis.topic, student_count, submission_count, example_student_id
        )
        for _, student_count, submission_count, example_student_id, latest_id in rows
        if (diagnosis := latest_diagnoses.get(latest_id))
    ]


def compute_hint_usage(student_filter: StudentFilter, question: QuestionSummary) -> list[HintUsage]:
    def count_students(**condition: object) -> Count:
        return Count("enrolment", distinct=True, filter=Q(**condition) or None)

    decisions = HintDecision.objects.filter(
        student_filter.build_condition(), question_id=question.id
    ).exclude(status=HintStatus.WITHHELD)
    aggregates = decisions.values_list("policy", "kind").annotate(
        offered_count=count_students(),
        opened_count=count_students(status=HintStatus.SHOWN),
        clicked_count=count_students(followed=True),
        helpful_count=count_students(helpful=True),
        unhelpful_count=count_students(helpful=False),
    )
    return [HintUsage(*row) for row in aggregates.order_by("policy", "-kind")]
