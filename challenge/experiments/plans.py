"""An experiment's design, and its validation."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from challenge.common.exceptions import UserError
from challenge.courses.models import Course, Policy
from challenge.experiments.models import Consent, Experiment, Measure, UnitKind

MAX_DURATION = timedelta(days=400)
PUBLISHED_RUN_IN_DURATION = timedelta(weeks=1)
PUBLISHED_TRIAL_DURATION = timedelta(weeks=4)
UNIT_PLURALS: dict[str, str] = {
    UnitKind.SCHOOL: "schools",
    UnitKind.CLASS: "classes",
    UnitKind.STUDENT: "students",
}


@dataclass(frozen=True)
class Plan:
    name: str
    arms: tuple[str, ...]
    """Policies, the control first."""
    unit: str
    outcome: str
    consent: str
    starts_at: datetime
    run_in_days: int
    ends_at: datetime


def build_published_plan(course: Course, now: datetime) -> Plan:
    """Return a plan for `course` with a 1-week run-in and a 4-week trial randomized by school.

    This is the design of Dominguez, Yacef and Curran.
    """
    opening_times = (
        course.weeks.exclude(opens=None).order_by("opens").values_list("opens", flat=True)
    )
    next_opening = next(
        (
            opens_at
            for opens_at in opening_times
            if opens_at and opens_at + PUBLISHED_RUN_IN_DURATION > now
        ),
        None,
    )
    starts_at = (next_opening or now.replace(second=0, microsecond=0)).astimezone(course.zone)
    return Plan(
        name="Do mined hints help?",
        arms=(Policy.NONE.value, Policy.CLASSIC.value),
        unit=UnitKind.SCHOOL,
        outcome=Measure.PRACTICE,
        consent=Consent.OPT_OUT,
        starts_at=starts_at,
        run_in_days=PUBLISHED_RUN_IN_DURATION.days,
        ends_at=starts_at + PUBLISHED_RUN_IN_DURATION + PUBLISHED_TRIAL_DURATION,
    )


def validate_plan(experiment: Experiment, now: datetime) -> None:
    arms = experiment.arms
    if len(arms) < 2 or len(set(arms)) < len(arms) or not set(arms) <= set(Policy.values):
        raise UserError("Choose at least one policy that differs from the control's.", "arms")
    if experiment.run_in_days < 1:
        raise UserError("The run-in must last at least a day.", "run_in_days")
    if abs(experiment.starts_at - now) > MAX_DURATION:
        raise UserError(f"The start must be within {MAX_DURATION.days} days of today.", "starts_at")
    if experiment.run_in_ends_at <= now:
        raise UserError("The run-in would already be over. Choose a later start.", "starts_at")
    validate_end(experiment, experiment.ends_at)


def validate_end(experiment: Experiment, ends_at: datetime) -> None:
    if ends_at <= experiment.run_in_ends_at:
        raise UserError("The end must come after the run-in.", "ends_at")
    if ends_at - experiment.starts_at > MAX_DURATION:
        raise UserError(f"An experiment can last at most {MAX_DURATION.days} days.", "ends_at")


def describe_unit_shortage(experiment: Experiment, unit_count: int, min_unit_count: int) -> str:
    advice = "" if experiment.unit == UnitKind.STUDENT else " Try assigning smaller units."
    return (
        f"{len(experiment.arms)} arms need at least {min_unit_count} "
        f"{UNIT_PLURALS[experiment.unit]}, "
        f"and this cohort has {unit_count}. With so few, even a large difference could be chance."
        f"{advice}"
    )
