import uuid
from collections.abc import Collection
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

from django.db import models


class Policy(models.TextChoices):
    ADAPTIVE = "adaptive", "Adaptive: reads each student's code and history"
    CLASSIC = "classic", "Classic: mined from the class, as first published"
    STATIC = "static", "Static: the same hint for everyone"
    NONE = "none", "No hints"


class Course(models.Model):
    slug = models.SlugField(max_length=100, unique=True)
    title = models.CharField(max_length=200)
    timezone = models.CharField(max_length=64, default="UTC")
    policy = models.CharField(max_length=16, choices=Policy, default=Policy.ADAPTIVE)
    is_simulated = models.BooleanField(default=False)
    edited_in_browser = models.BooleanField(default=False)
    # The cache key: replaced by every write to this row or to a `CourseContent` row.
    version = models.UUIDField(default=uuid.uuid4)
    created_at = models.DateTimeField(auto_now_add=True)

    # The last version that this process wrote, for any course. An instance created before that
    # write may hold an outdated `version`, which `get_current_version` then reloads.
    _last_written_version: ClassVar[uuid.UUID | None] = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._last_seen_write = Course._last_written_version

    def __str__(self) -> str:
        return self.title

    def save(self, **kwargs: Any) -> None:
        # Writing back the loaded `version` could make an outdated cache entry current again.
        self.version = Course._last_written_version = uuid.uuid4()
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = [*kwargs["update_fields"], "version"]
        super().save(**kwargs)

    @staticmethod
    def replace_versions(course_ids: Collection[int]) -> None:
        if course_ids:
            version = uuid.uuid4()
            Course.objects.filter(pk__in=course_ids).update(version=version)
            Course._last_written_version = version

    def get_current_version(self) -> uuid.UUID:
        """Return `version`, reloading it if this process has since written course content."""
        last_write = Course._last_written_version
        if self._last_seen_write != last_write:
            stored_versions = Course.objects.filter(pk=self.pk).values_list("version", flat=True)
            self.version = stored_versions.first() or self.version
            self._last_seen_write = last_write
        return self.version

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
