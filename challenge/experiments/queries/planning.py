"""Assess a draft experiment's statistical power and preconditions."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from challenge.common.exceptions import UserError
from challenge.courses.queries import get_students
from challenge.experiments.models import Experiment, UnitKind
from challenge.experiments.plans import describe_unit_shortage, validate_plan
from challenge.experiments.queries.reporting import find_experiment_in_progress
from challenge.experiments.queries.scope import describe_missing_outcome, get_counted_questions
from challenge.experiments.queries.units import get_unit_keys
from mining.trials.planning import (
    CannotReachSignificance,
    DetectableEffect,
    compute_detectable_effect,
)


@dataclass(frozen=True)
class PlanAssessment:
    student_count: int
    unit_count: int
    ungrouped_count: int
    """The number of students with no school or class. Each is a separate unit."""
    practice_count: int
    exam_count: int
    detectable: DetectableEffect | None
    errors: list[str]
    """The validation errors that prevent the experiment from starting."""


def assess_plan(draft: Experiment, now: datetime) -> PlanAssessment:
    """Assess `draft` against the currently enrolled students."""
    unit_sizes = Counter(get_unit_keys(draft.unit, get_students(draft.course)).values())
    ungrouped_count = sum(unit_key.startswith(UnitKind.STUDENT) for unit_key in unit_sizes)
    questions = get_counted_questions(draft, draft.ends_at)
    exam_count = sum(question.exam for question in questions)
    detectable_effect = compute_detectable_effect(list(unit_sizes.values()), len(draft.arms))

    errors = []
    if isinstance(detectable_effect, CannotReachSignificance):
        errors.append(
            describe_unit_shortage(draft, len(unit_sizes), detectable_effect.units_needed)
        )
    if error := describe_missing_outcome(draft, draft.ends_at):
        errors.append(error)
    if find_experiment_in_progress(draft.course):
        errors.append("Another experiment is under way in this course. Only one runs at a time.")
    try:
        validate_plan(draft, now)
    except UserError as plan_error:
        errors.append(str(plan_error))
    return PlanAssessment(
        student_count=unit_sizes.total(),
        unit_count=len(unit_sizes),
        ungrouped_count=0 if draft.unit == UnitKind.STUDENT else ungrouped_count,
        practice_count=len(questions) - exam_count,
        exam_count=exam_count,
        detectable=detectable_effect if isinstance(detectable_effect, DetectableEffect) else None,
        errors=errors,
    )
