from django.db import models
from django.utils import timezone

from challenge.jobs.models import LeasedJob


class Erasure(LeasedJob):
    """An anonymous record of one erasure. Its job scrubs the SQLite file."""

    erased_at = models.DateTimeField(default=timezone.now)
    is_vacuumed = models.BooleanField(
        default=False, help_text="Only the write-ahead log remains to be truncated."
    )

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
