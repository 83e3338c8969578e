"""Invalidate the per-process course caches of `courses.caching`.

Every model that a cached function reads inherits `CourseContent`. Any ORM write to such a model
replaces `Course.version` in the same transaction. Raw SQL must not write to these tables.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from django.db import models, transaction

from challenge.courses.models.course import Course


@contextmanager
def _invalidate_caches(course_ids: Iterable[int]) -> Iterator[None]:
    with transaction.atomic(savepoint=False):
        # Update the version first, so that every writer locks the course row before any content
        # row.
        Course.replace_versions(set(course_ids))
        yield


class CourseContentQuerySet[M: models.Model](models.QuerySet[M]):
    """`create`, `bulk_update` and the rest are implemented by these methods or by `save`."""

    def update(self, **kwargs: Any) -> int:
        with _invalidate_caches(self._get_course_ids()):
            return super().update(**kwargs)

    def delete(self) -> tuple[int, dict[str, int]]:
        with _invalidate_caches(self._get_course_ids()):
            return super().delete()

    # As on QuerySet: without it, `Model.objects.delete()` would exist and delete every row.
    delete.queryset_only = True  # type: ignore[attr-defined]

    def bulk_create(self, objs: Iterable[M], *args: Any, **kwargs: Any) -> list[M]:
        rows = list(objs)
        with _invalidate_caches(row.serializable_value("course") for row in rows):
            return super().bulk_create(rows, *args, **kwargs)

    def _get_course_ids(self) -> Iterable[int]:
        return self.values_list("course_id", flat=True)


class CourseContent(models.Model):
    """Base class for a model that has a `course` foreign key and is cached per course."""

    objects: ClassVar[models.Manager[Self]] = CourseContentQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **kwargs: Any) -> None:
        with _invalidate_caches([self.serializable_value("course")]):
            super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        with _invalidate_caches([self.serializable_value("course")]):
            return super().delete(*args, **kwargs)
