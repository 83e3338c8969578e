from django.db import models


class FormRequest(models.Model):
    """A form submission that is being executed or has changed something."""

    id = models.CharField(primary_key=True, max_length=64)
    created_at = models.DateTimeField(db_index=True)
    duplicate_count = models.PositiveIntegerField(default=0)
    is_finished = models.BooleanField(default=False)
    encrypted_response = models.BinaryField(
        null=True, help_text="Its key is derived from the request, and is never stored."
    )

    def __str__(self) -> str:
        return self.id
