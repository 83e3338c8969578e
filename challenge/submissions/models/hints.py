"""Diagnoses, hint decisions and hint clicks."""

from dataclasses import dataclass
from datetime import datetime

import msgspec
from django.db import models

from challenge.courses.models import Enrolment, Question
from challenge.submissions.models.programs import Submission
from hints.hint import Hint

DIGEST_HELP = "Of the cases and the solution that the diagnosis was made with."


class Diagnosis(models.Model):
    submission = models.OneToOneField(
        Submission, models.CASCADE, primary_key=True, related_name="diagnosis"
    )
    topic = models.CharField(max_length=100, blank=True, help_text="Blank if only tags are known.")
    topics = models.JSONField(default=list, help_text="Best first.")
    line = models.PositiveIntegerField(null=True)
    message = models.TextField(blank=True)
    mistake = models.CharField(max_length=100, blank=True)
    title = models.CharField(max_length=200, blank=True, help_text="The mistake, named for staff.")
    rule_id = models.CharField(max_length=200, blank=True, default="", db_default="")
    fields = models.JSONField(default=dict, db_default={}, help_text="The template's values.")
    confidence = models.FloatField(null=True, help_text="The probability that the line is faulty.")
    counterexample = models.JSONField(null=True)
    findings = models.JSONField(default=list, db_default=[], help_text="Every fault, best first.")
    searched = models.BooleanField(default=False, help_text="Whether edits have been tried.")
    search_requested_at = models.DateTimeField(null=True)
    spec_digest = models.CharField(max_length=16, blank=True, help_text=DIGEST_HELP)

    class Meta:
        indexes = [
            models.Index(
                fields=["search_requested_at"],
                condition=models.Q(searched=False, search_requested_at__isnull=False),
                name="searches_waiting",
            )
        ]

    def __str__(self) -> str:
        return self.title


class HintStatus(models.TextChoices):
    OFFERED = "offered", "Available, not opened"
    SHOWN = "shown"
    WITHHELD = "withheld", "Withheld by an experiment"


@dataclass(frozen=True)
class ReplacedHint:
    """Hint content that was displayed before a later diagnosis replaced it."""

    hint: Hint
    """Only the rungs that were shown."""
    rung: int
    replaced_at: datetime


class HintDecision(models.Model):
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="hints", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="hints")
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="hints")
    # An idempotency key, so that reloading a page creates no new decision.
    key = models.CharField(max_length=100)
    kind = models.CharField(max_length=16)
    policy = models.CharField(max_length=16)
    arm = models.CharField(max_length=100, blank=True)
    snapshot_id = models.BigIntegerField(null=True)
    status = models.CharField(max_length=8, choices=HintStatus)
    unasked = models.BooleanField(default=False, help_text="Whether it opened by itself.")
    rung = models.PositiveSmallIntegerField(default=0, help_text="How many rungs were shown.")
    followed = models.BooleanField(default=False)
    helpful = models.BooleanField(null=True)
    created_at = models.DateTimeField()
    opened_at = models.DateTimeField(null=True)
    shown_at = models.DateTimeField(null=True)
    reasons = models.JSONField(default=list, help_text="For staff only.")
    content = models.JSONField(default=dict)
    replaced_content = models.JSONField(default=list, db_default=[], help_text="Oldest first.")
    is_provisional = models.BooleanField(
        default=False, db_default=False, help_text="Whether it was shown before the search ended."
    )
    spec_digest = models.CharField(
        max_length=16, blank=True, default="", db_default="", help_text=DIGEST_HELP
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["enrolment", "question", "key"], name="one_decision")
        ]

    def __str__(self) -> str:
        return f"{self.policy} {self.kind} hint"

    @property
    def hint(self) -> Hint:
        """The hint with all rungs. Use `get_shown_hint` for student-facing output."""
        return msgspec.convert(self.content, Hint)

    @property
    def replaced_hints(self) -> list[ReplacedHint]:
        return msgspec.convert(self.replaced_content, list[ReplacedHint])

    @property
    def is_preparing(self) -> bool:
        """Whether the hint was opened and is waiting for the search to finish."""
        return self.status == HintStatus.OFFERED and self.rung > 0


class HintClick(models.Model):
    decision = models.ForeignKey(HintDecision, models.CASCADE, related_name="clicks")
    target = models.CharField(max_length=8, choices=[("topic", "Topic"), ("question", "Question")])
    slug = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.target} {self.slug}"
