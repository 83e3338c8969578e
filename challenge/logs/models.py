from django.db import models
from django.db.models import Q, QuerySet

from challenge.courses.models import Course, Enrolment
from challenge.jobs.models import JobStatus, LeasedJob


class LogImport(LeasedJob):
    """The first attempt imports the log. If it does not finish, later attempts roll it back."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="log_imports")
    started_at = models.DateTimeField(auto_now_add=True)
    created = models.JSONField(default=dict, help_text="Ids of the rows that it added, by kind.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["course"],
                condition=~Q(status=JobStatus.FINISHED),
                name="one_import_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return f"Import {self.pk}"

    @property
    def created_enrolments(self) -> QuerySet[Enrolment]:
        """The enrolments created by this import, identified by `joined_at == started_at`."""
        return self.course.enrolments.filter(joined_at=self.started_at)
