"""Submissions, runs, drafts and rejudges."""

import msgspec
from django.db import models
from django.db.models import F, Q

from challenge.courses.models import Course, Enrolment, Question
from challenge.jobs.models import LeasedJob
from judge.verdicts import Outcome, Verdict


class Status(models.TextChoices):
    QUEUED = "queued"
    JUDGING = "judging"
    JUDGED = "judged"
    FAULT = "fault", "Could not be judged"


class Origin(models.TextChoices):
    SITE = "site", "Judged here"
    MARKED = "marked", "Marked elsewhere"


class Submission(LeasedJob):
    OLDEST_FIRST = (F("submitted_at").asc(nulls_first=True), F("id").asc())
    NEWEST_FIRST = (F("submitted_at").desc(nulls_last=True), F("id").desc())

    course = models.ForeignKey(Course, models.CASCADE, related_name="submissions")
    enrolment = models.ForeignKey(
        Enrolment, models.CASCADE, related_name="submissions", db_index=False
    )
    question = models.ForeignKey(Question, models.CASCADE, related_name="submissions")
    submitted_at = models.DateTimeField(null=True, help_text="Null in a log without times.")
    late = models.BooleanField(db_default=False)
    origin = models.CharField(max_length=8, choices=Origin)
    status = models.CharField(max_length=8, choices=Status)
    passed = models.BooleanField(null=True, help_text="Null until there is a verdict.")
    score = models.FloatField(null=True, help_text="The share of cases passed.")
    key = models.CharField(max_length=200, db_default="", help_text="Makes resending harmless.")
    import_id = models.BigIntegerField(null=True, help_text="The import that brought it.")
    is_slow = models.BooleanField(
        db_default=False, default=False, help_text="It was moved to the slow queue."
    )
    slice_count = models.PositiveIntegerField(
        db_default=0, default=0, help_text="Slices in the slow queue."
    )
    queue_position = models.BigIntegerField(null=True, help_text="The lowest is served first.")
    digest = models.CharField(max_length=16, db_default="", help_text="Equal for the same code.")
    spec_digest = models.CharField(max_length=16, db_default="")
    # SQLite reads a row's columns in order, so the long ones come last.
    code = models.TextField(db_default="")
    stored_verdict = models.JSONField(null=True)
    checkpoint = models.JSONField(null=True, help_text="Holds outcomes of hidden cases.")

    class Meta:
        indexes = [
            models.Index(fields=["enrolment", "question"], name="submissions_by_student"),
            models.Index(fields=["heartbeat_at"], name="unjudged", condition=Q(passed=None)),
            models.Index(fields=["question", "digest"], name="failures", condition=Q(passed=False)),
        ]
        constraints = [
            models.UniqueConstraint(fields=["course", "key"], condition=~Q(key=""), name="one_key")
        ]

    def __str__(self) -> str:
        return f"Submission {self.pk}"

    @property
    def is_pending(self) -> bool:
        return self.status in (Status.QUEUED, Status.JUDGING)

    @property
    def verdict(self) -> Verdict | None:
        """The unredacted verdict. Use `judge.for_student` for student-facing output."""
        return msgspec.convert(self.stored_verdict, Verdict) if self.stored_verdict else None


class Run(LeasedJob):
    """A student's latest execution with custom input. It does not affect marks."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="runs")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    code = models.TextField()
    given = models.TextField(blank=True)
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    is_slow = models.BooleanField(
        db_default=False, default=False, help_text="It was moved to the slow queue."
    )
    stored_outcome = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["status"], name="runs_by_status")]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def outcome(self) -> Outcome | None:
        return msgspec.convert(self.stored_outcome, Outcome) if self.stored_outcome else None


class Draft(models.Model):
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="drafts", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    code = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "question"], name="one_draft")]

    def __str__(self) -> str:
        return f"Draft {self.pk}"


class Rejudge(LeasedJob):
    """A job that judges a question's submissions again after its cases changed."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="rejudges")
    total_count = models.PositiveIntegerField()
    processed_count = models.PositiveIntegerField(default=0)
    changed_count = models.PositiveIntegerField(default=0)
    error_count = models.PositiveIntegerField(default=0)
    last_submission_id = models.BigIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Rejudged {self.processed_count} of {self.total_count}"
