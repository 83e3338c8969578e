"""Experiment queries for the staff pages and the API."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db.models import Count, Q, QuerySet
from django.utils.crypto import salted_hmac

from challenge.courses.models import Course, Enrolment
from challenge.courses.permissions import get_visible_students
from challenge.experiments.consent import build_consent_filter
from challenge.experiments.methods_text import describe_finding, describe_methods
from challenge.experiments.models import (
    LIKERT_SCALE,
    MEASURES,
    SURVEY_STATEMENTS,
    Event,
    Experiment,
    Stage,
)

PARTICIPANT_COLUMNS = ["arm", "entry", "ability", "baseline"]
EXPORT_HEADER = [
    "student",
    "unit",
    *PARTICIPANT_COLUMNS,
    *MEASURES,
    *SURVEY_STATEMENTS,
    "simulated",
]


@dataclass(frozen=True)
class SurveyResult:
    arm: str
    statement: str
    counts: list[int]
    """The answer count for each point of `LIKERT_SCALE`."""
    answers: int
    mean: float
    agree: float


def list_experiments(course: Course) -> QuerySet[Experiment]:
    return course.experiments.defer("stored_results")


def list_started_experiments(course: Course) -> QuerySet[Experiment]:
    return list_experiments(course).exclude(stage=Stage.DRAFT)


def get_events(experiment: Experiment) -> QuerySet[Event]:
    return experiment.events.select_related("teacher")


def find_experiment_in_progress(course: Course) -> Experiment | None:
    return Experiment.objects.filter_in_progress().filter(course=course).first()


def get_survey_results(experiment: Experiment) -> list[SurveyResult]:
    respondents = experiment.participants.filter(build_consent_filter(experiment)).exclude(
        wants_more=None
    )
    aggregates = {
        f"{field_name}_{rating}": Count("id", filter=Q(**{field_name: rating}))
        for field_name in SURVEY_STATEMENTS
        for rating in LIKERT_SCALE
    }
    arm_rows: list[Any] = list(respondents.values("arm").annotate(**aggregates).order_by("arm"))
    results = []
    for field_name, statement in SURVEY_STATEMENTS.items():
        for row in arm_rows:
            rating_counts = [row[f"{field_name}_{rating}"] for rating in LIKERT_SCALE]
            answer_count = sum(rating_counts)
            mean_rating = (
                sum(
                    rating * rating_count
                    for rating, rating_count in zip(LIKERT_SCALE, rating_counts, strict=True)
                )
                / answer_count
            )
            agreement_rate = sum(rating_counts[-2:]) / answer_count
            results.append(
                SurveyResult(
                    row["arm"], statement, rating_counts, answer_count, mean_rating, agreement_rate
                )
            )
    return results


def serialize_experiment(experiment: Experiment) -> dict[str, Any]:
    """Return the plan, results and log of `experiment` as JSON data, without per-student rows."""
    plan_fields = ["id", "name", "stage", "arms", "unit", "outcome", "consent", "run_in_days"]
    time_fields = ["starts_at", "drawn_at", "planned_end", "ends_at", "ended_at"]
    results = experiment.results
    serialized_experiment: dict[str, Any] = msgspec.to_builtins(
        {name: getattr(experiment, name) for name in (*plan_fields, *time_fields)}
        | {
            "draws_at": experiment.run_in_ends_at,
            "simulated": experiment.course.is_simulated,
            "results": results,
            "summary": results and describe_finding(experiment, results.primary, results.final),
            "methods": results and describe_methods(experiment, results),
            "survey": get_survey_results(experiment),
            "log": list(experiment.events.values("at", "text", "changes_plan")),
        }
    )
    return serialized_experiment


def get_export_rows(experiment: Experiment, teacher: Enrolment) -> Iterator[list[Any]]:
    """Yield an `EXPORT_HEADER` row for each analysed student who is visible to `teacher`."""
    base_hmac = salted_hmac(f"experiment {experiment.pk} {experiment.seed}", "", algorithm="sha256")

    def make_pseudonym(prefix: str, identity: object) -> str:
        digest = base_hmac.copy()
        digest.update(f"{prefix}{identity}".encode())
        return prefix + digest.hexdigest()[:12]

    participants = experiment.participants.filter(
        build_consent_filter(experiment),
        measurement__isnull=False,
        enrolment__in=get_visible_students(teacher),
    )
    measure_fields = [f"measurement__{name}" for name in MEASURES]
    rows = participants.values_list(
        "enrolment_id", "unit", *PARTICIPANT_COLUMNS, *measure_fields, *SURVEY_STATEMENTS
    )
    is_simulated = experiment.course.is_simulated
    # Sort by pseudonym, since enrolment order could be matched to a roster.
    yield from sorted(
        [make_pseudonym("s", student_id), make_pseudonym("u", unit_key), *values, is_simulated]
        for student_id, unit_key, *values in rows
    )
