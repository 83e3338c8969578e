"""Course-wide writes."""

from collections.abc import Iterable, Mapping

from django.db import connection

from challenge.courses.models import Course, Topic
from challenge.courses.queries import get_topic_slugs


def lock_course(course: Course) -> None:
    """Lock the row of `course` until the transaction ends. SQLite already serializes writers."""
    if connection.features.has_select_for_update:
        list(Course.objects.filter(pk=course.pk).select_for_update(no_key=True).values_list("pk"))


def update_course_settings(course: Course, changes: Mapping[str, str]) -> None:
    for field_name, value in changes.items():
        setattr(course, field_name, value)
    # `policy` is not in the course format, so loading a directory cannot overwrite it.
    course.edited_in_browser |= bool(changes.keys() - {"policy"})
    course.save(update_fields=[*changes, "edited_in_browser"])


def ensure_topics(course: Course, slugs: Iterable[str], *, edited_in_browser: bool = False) -> None:
    """Create a topic at the end of the teaching order for each of `slugs` that `course` lacks."""
    existing_slugs = set(get_topic_slugs(course))
    new_slugs = [slug for slug in dict.fromkeys(slugs) if slug not in existing_slugs]
    topics = (
        Topic(course=course, slug=slug, position=position, edited_in_browser=edited_in_browser)
        for position, slug in enumerate(new_slugs, len(existing_slugs))
    )
    Topic.objects.bulk_create(topics, ignore_conflicts=True)
