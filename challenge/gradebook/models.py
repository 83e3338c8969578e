import msgspec
from django.db import models
from django.db.models import Q

from challenge.courses.models import Course, Enrolment
from challenge.jobs.models import LeasedJob
from mining.discrepancy import results


class Upload(models.Model):
    """A batch of scores. It overrides earlier batches until it is undone."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        SAVING = "saving"
        SAVED = "saved"
        UNDONE = "undone"

    course = models.ForeignKey(Course, models.CASCADE, related_name="uploads")
    teacher = models.ForeignKey(Enrolment, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=200)
    status = models.CharField(max_length=8, choices=Status, default=Status.DRAFT)
    status_at = models.DateTimeField()
    scores = models.PositiveIntegerField(default=0)
    students = models.PositiveIntegerField(default=0)
    stored_mapping = models.JSONField(null=True, help_text="Null for a file with a row per score.")
    added_students = models.JSONField(default=list, help_text="Ids of the enrolments it made.")
    content = models.BinaryField(default=b"", help_text="The file, kept only while it is a draft.")
    encoding = models.CharField(
        max_length=40, blank=True, default="", help_text="Chosen for a file that is not Unicode."
    )

    def __str__(self) -> str:
        return self.name


class Column(models.Model):
    """One version of an item, as defined by one upload."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="columns")
    assessment = models.TextField()
    name = models.TextField()
    summative = models.BooleanField()
    topics = models.JSONField()
    maximum = models.FloatField(null=True, help_text="Its weight when sittings are compared.")
    sitting = models.PositiveSmallIntegerField(
        default=1, help_text="From 2 for a resit's own file."
    )
    resit_rule = models.CharField(max_length=8, default="latest", help_text="Which sitting counts.")

    def __str__(self) -> str:
        return self.name

    @property
    def item_key(self) -> tuple[str, int, str]:
        """The key shared by all versions of the same item."""
        return self.assessment.casefold(), self.sitting, self.name.casefold()


class Score(models.Model):
    column = models.ForeignKey(Column, models.CASCADE, related_name="scores")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="scores")
    share = models.FloatField(null=True, help_text="From 0 to 1. Null is an absence.")
    earned = models.FloatField(null=True, help_text="Seconds since 1970.")

    def __str__(self) -> str:
        return f"Score {self.share}"


class Report(LeasedJob):
    """A discrepancy report. Once ready, it changes only when a student is erased or removed."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        MAKING = "making"
        READY = "ready"
        FAILED = "failed"

    course = models.ForeignKey(Course, models.CASCADE, related_name="reports")
    as_of = models.DateTimeField()
    week = models.DateField(null=True, help_text="The Monday of a weekly report.")
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    email_due = models.BooleanField(default=False)
    finding = models.TextField(blank=True)
    stored_metadata = models.JSONField(default=dict)
    stored_statistics = models.JSONField(null=True, help_text="Everything that names no student.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "week"], name="one_weekly_report"),
            models.UniqueConstraint(
                fields=["course"],
                condition=Q(week=None, status="queued", attempt_count=0),
                name="one_asked_for",
            ),
        ]

    def __str__(self) -> str:
        return f"Report of {self.as_of:%Y-%m-%d}"

    @property
    def statistics(self) -> results.Report:
        return msgspec.convert(self.stored_statistics, results.Report)


class PendingEmail(models.Model):
    """An unsent weekly report e-mail to one teacher."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="+")
    teacher = models.ForeignKey(Enrolment, models.CASCADE, related_name="pending_emails")
    next_attempt_at = models.DateTimeField(null=True, help_text="Null while it is being sent.")

    def __str__(self) -> str:
        return f"The e-mail of report {self.report_id} to enrolment {self.teacher_id}"


class Mention(models.Model):
    """A per-student row of a report. It is deleted with the enrolment."""

    TALK_TO = "talk-to"

    report = models.ForeignKey(Report, models.CASCADE, related_name="mentions", db_index=False)
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="mentions")
    listing = models.CharField(max_length=8, help_text="TALK_TO, or a group of outliers.")
    rank = models.PositiveIntegerField()
    figures = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["report", "listing", "rank"], name="one_mention")
        ]

    def __str__(self) -> str:
        return f"{self.listing} {self.rank}"
