"""The columns that every leased job has."""

from django.db import models
from django.utils import timezone


class JobStatus(models.TextChoices):
    QUEUED = "queued", "Waiting"
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"


class LeasedJob(models.Model):
    """A row that one worker at a time may process. `challenge.jobs.leases` changes its state."""

    status = models.CharField(max_length=8, choices=JobStatus, default=JobStatus.QUEUED)
    heartbeat_at = models.DateTimeField(
        null=True, default=timezone.now, help_text="The last heartbeat or change of status."
    )
    attempt_count = models.PositiveSmallIntegerField(db_default=0)

    class Meta:
        abstract = True
