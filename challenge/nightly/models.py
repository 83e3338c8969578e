from django.db import models
from django.db.models import Q
from django.utils import timezone

from challenge.courses.models import Course, CourseContent
from challenge.jobs.models import LeasedJob


class Trigger(models.TextChoices):
    NIGHTLY = "nightly"
    REQUEST = "request", "Asked for"
    COMMAND = "command", "Command line"
    RETRY = "retry", "Second try"


class MiningRun(LeasedJob):
    course = models.ForeignKey(Course, models.CASCADE, related_name="mining_runs")
    trigger = models.CharField(max_length=8, choices=Trigger)
    night = models.DateField(null=True, help_text="The local date of a nightly run.")
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    step = models.CharField(max_length=100, blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    outcome = models.TextField(blank=True, help_text="What it found, or why it failed.")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["course", "night"], name="one_run_a_night"),
            models.UniqueConstraint(
                fields=["course"], condition=Q(status="queued"), name="one_waiting_run"
            ),
        ]

    def __str__(self) -> str:
        return f"Mining run {self.pk}"

    @property
    def duration_seconds(self) -> float | None:
        if self.started_at is None or self.finished_at is None:
            return None
        return (self.finished_at - self.started_at).total_seconds()


class Snapshot(CourseContent):
    """The results of one mining run, stored in one row so that publishing is atomic."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="snapshots")
    mined_at = models.DateTimeField(help_text="When the run read the submissions.")
    findings = models.JSONField()
    learner = models.JSONField()
    abilities = models.JSONField(help_text="By group, the enrolment ids of those with results.")

    class Meta:
        ordering = ["-mined_at", "-id"]

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"


class RejectedRule(CourseContent):
    course = models.ForeignKey(Course, models.CASCADE, related_name="rejected_rules")
    key = models.CharField(max_length=310)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="one_rejection")]

    def __str__(self) -> str:
        return self.key


class Inheritance(CourseContent):
    """A copy of another course's rules and give-up point, retained if that course is deleted."""

    course = models.OneToOneField(Course, models.CASCADE, related_name="+")
    source_title = models.CharField(max_length=200)
    findings = models.JSONField()

    def __str__(self) -> str:
        return self.source_title
