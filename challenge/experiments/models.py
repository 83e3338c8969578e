from datetime import datetime, timedelta
from typing import Self

import msgspec
from django.db import models
from django.db.models import Q

from challenge.courses.models import Course, Enrolment, Policy
from challenge.experiments.results import OutcomeScope, Results

ARM_NAMES: dict[str, str] = {
    Policy.NONE: "No hints",
    Policy.STATIC: "Static hints",
    Policy.CLASSIC: "Classic hints",
    Policy.ADAPTIVE: "Adaptive hints",
}


class Stage(models.TextChoices):
    DRAFT = "draft"
    SCHEDULED = "scheduled"
    RUN_IN = "run-in", "In its run-in"
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED = "stopped", "Stopped early"


IN_PROGRESS_STAGES = [Stage.SCHEDULED, Stage.RUN_IN, Stage.RUNNING]


class UnitKind(models.TextChoices):
    SCHOOL = "school"
    CLASS = "class"
    STUDENT = "student"


class Measure(models.TextChoices):
    PRACTICE = "practice", "Practice mark"
    EXAM = "exam", "Exam mark"
    ACTIVE_WEEKS = "active_weeks", "Weeks active"


MEASURES = ["practice", "tried", "exam", "active_weeks", "hints_shown"]
"""The outcome fields of `Measurement`. Those in `Measure` are defined for every student."""
MEASUREMENT_DETAILS = [
    *("active_week_mask", "has_moved", "hints_followed", "hints_withheld"),
    *("hints_rated", "hints_helpful", "hints_in_arm"),
]
"""The other `Measurement` fields that the report totals."""

SURVEY_STATEMENTS = {
    "topics_relevant": "The topics in the hints were the ones I needed to review.",
    "questions_relevant": "The questions that the hints suggested were useful.",
    "wants_more": "I would like more hints.",
}
"""The closing survey's statements, by `Participant` field."""
LIKERT_SCALE = {
    1: "Strongly disagree",
    2: "Disagree",
    3: "Not sure",
    4: "Agree",
    5: "Strongly agree",
}


class Consent(models.TextChoices):
    OPT_OUT = "opt-out", "Opt-out: students take part unless they decline"
    OPT_IN = "opt-in", "Opt-in: students take part only if they agree"


class Entry(models.TextChoices):
    DRAWN = "drawn"
    LATE = "late", "Joined after the draw"
    LEFT_OUT = "left-out", "No submission in the run-in"


class ExperimentQuerySet(models.QuerySet["Experiment"]):
    def filter_in_progress(self) -> Self:
        return self.filter(stage__in=IN_PROGRESS_STAGES)


class Experiment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="experiments")
    name = models.CharField(max_length=200)
    arms = models.JSONField(help_text="Each arm's policy, the control first.")
    unit = models.CharField(max_length=8, choices=UnitKind)
    outcome = models.CharField(max_length=16, choices=Measure, help_text="The primary one.")
    consent = models.CharField(max_length=8, choices=Consent)
    starts_at = models.DateTimeField()
    run_in_days = models.PositiveSmallIntegerField()
    planned_end = models.DateTimeField(help_text="Results from before this are never final.")
    ends_at = models.DateTimeField()
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.DRAFT)

    seed = models.BigIntegerField(null=True)
    course_policy = models.CharField(max_length=16, choices=Policy, blank=True)
    give_up_point = models.FloatField(null=True)
    logged_questions = models.JSONField(null=True, help_text="Counted questions, as last logged.")
    drawn_at = models.DateTimeField(null=True)
    max_imbalance = models.BigIntegerField(null=True, help_text="The randomization's constraint.")
    ended_at = models.DateTimeField(null=True)
    stored_scope = models.JSONField(null=True, help_text="The `OutcomeScope`, frozen at the end.")

    stale_since = models.DateTimeField(null=True, help_text="Set while new results are owed.")
    analysed_at = models.DateTimeField(null=True)
    stored_results = models.JSONField(null=True)

    objects = ExperimentQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["course"],
                condition=Q(stage__in=IN_PROGRESS_STAGES),
                name="one_experiment_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def run_in_ends_at(self) -> datetime:
        # Use wall-clock arithmetic in the course's time zone, as DST may change during the run-in.
        return self.starts_at.astimezone(self.course.zone) + timedelta(days=self.run_in_days)

    @property
    def is_in_progress(self) -> bool:
        return self.stage in IN_PROGRESS_STAGES

    @property
    def is_final(self) -> bool:
        """Whether it ran to `planned_end`. An early end may be biased by the interim results."""
        return self.stage == Stage.FINISHED and self.ends_at >= self.planned_end

    @property
    def results(self) -> Results | None:
        return msgspec.convert(self.stored_results, Results) if self.stored_results else None

    @property
    def frozen_scope(self) -> OutcomeScope | None:
        return msgspec.convert(self.stored_scope, OutcomeScope) if self.stored_scope else None

    @property
    def arm_names(self) -> list[str]:
        return [ARM_NAMES[policy] for policy in self.arms]


class Unit(models.Model):
    """A randomized school, class or student, with the inputs of the permutation test."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="units", db_index=False)
    key = models.CharField(max_length=50)
    arm = models.CharField(max_length=16, choices=Policy)
    block = models.IntegerField(null=True, help_text="Null for a unit assigned after the rest.")
    weak = models.PositiveIntegerField(db_default=0)
    medium = models.PositiveIntegerField(db_default=0)
    strong = models.PositiveIntegerField(db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experiment", "key"], name="one_unit")]

    def __str__(self) -> str:
        return self.key


class Participant(models.Model):
    """A student's consent and assignment. Once `entry` is set, the assignment is final."""

    experiment = models.ForeignKey(
        Experiment, models.CASCADE, related_name="participants", db_index=False
    )
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="participations")
    agreed = models.BooleanField(null=True, help_text="Null until the student answers.")
    answered_at = models.DateTimeField(null=True)
    entry = models.CharField(max_length=8, choices=Entry, db_default="")
    unit = models.CharField(max_length=50, db_default="", help_text="A `Unit`'s key.")
    arm = models.CharField(max_length=16, choices=Policy, db_default="")
    ability = models.CharField(max_length=8, db_default="", help_text="At the draw.")
    baseline = models.FloatField(null=True, help_text="Mean mark in the run-in.")
    topics_relevant = models.PositiveSmallIntegerField(null=True)
    questions_relevant = models.PositiveSmallIntegerField(null=True)
    wants_more = models.PositiveSmallIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["experiment", "enrolment"], name="one_participant")
        ]

    def __str__(self) -> str:
        return f"Participant {self.pk}"


class Measurement(models.Model):
    """One analysed student's outcomes. The results and the export are both computed from these."""

    participant = models.OneToOneField(
        Participant, models.CASCADE, primary_key=True, related_name="measurement"
    )
    practice = models.FloatField(null=True)
    tried = models.FloatField(null=True)
    exam = models.FloatField(null=True)
    active_weeks = models.FloatField(null=True)
    hints_shown = models.FloatField(null=True)
    active_week_mask = models.BigIntegerField(db_default=0, help_text="Bit n: active in week n.")
    has_moved = models.BooleanField(db_default=False, help_text="To a unit in another arm.")
    hints_followed = models.PositiveIntegerField(db_default=0)
    hints_withheld = models.PositiveIntegerField(db_default=0)
    hints_rated = models.PositiveIntegerField(db_default=0)
    hints_helpful = models.PositiveIntegerField(db_default=0)
    hints_in_arm = models.PositiveIntegerField(db_default=0)
    is_frozen = models.BooleanField(db_default=False, help_text="Never measured again once set.")

    def __str__(self) -> str:
        return f"Measurement {self.pk}"


class Event(models.Model):
    """An entry in an experiment's audit log. `text` never identifies a student."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="events")
    at = models.DateTimeField()
    teacher = models.ForeignKey(Enrolment, models.SET_NULL, null=True, related_name="+")
    text = models.CharField(max_length=700)
    changes_plan = models.BooleanField(default=False)

    class Meta:
        ordering = ["at", "id"]

    def __str__(self) -> str:
        return self.text
