from django.db import models

from challenge.courses.models import Enrolment, Question


class Progress(models.Model):
    """One student's aggregate result on one question. `recompute_progress` maintains it."""

    enrolment = models.ForeignKey(
        Enrolment, models.CASCADE, related_name="progress", db_index=False
    )
    question = models.ForeignKey(Question, models.CASCADE, related_name="progress", db_index=False)
    submissions = models.PositiveIntegerField(default=0, help_text="Those with a verdict.")
    failures = models.PositiveIntegerField(default=0, help_text="Before the first pass.")
    passed = models.BooleanField(default=False, help_text="On time or late.")
    mark = models.FloatField(null=True, help_text="Out of 10; null if all the work was late.")
    overridden = models.BooleanField(db_default=False)
    last_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            # Covering indexes for `filter_struggling_progress` and `compute_pass_rates`.
            models.Index(
                fields=["question", "last_at", "failures", "enrolment", "passed"],
                condition=models.Q(passed=False),
                name="unpassed",
            ),
            models.Index(
                fields=["question", "passed", "enrolment", "submissions"], name="pass_rates"
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["enrolment", "question"], name="one_progress")
        ]

    def __str__(self) -> str:
        return f"Mark {self.mark}"


class MarkOverride(models.Model):
    """The log of marks that teachers set. A null mark restores the earned one."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="overrides")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    mark = models.FloatField(null=True)
    reason = models.CharField(max_length=500)
    teacher = models.ForeignKey(Enrolment, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.reason
