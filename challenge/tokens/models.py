from django.db import models

from challenge.courses.models import Course, Enrolment


class Token(models.Model):
    """An API credential for one course. Only a digest of the secret is stored."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="tokens")
    # CASCADE ends a removed teacher's API access. Null if created by the command.
    created_by = models.ForeignKey(Enrolment, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="Enough of the secret to tell it by.")
    created_at = models.DateTimeField(auto_now_add=True)
    used_on = models.DateField(null=True, help_text="The last day, in UTC.")
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
