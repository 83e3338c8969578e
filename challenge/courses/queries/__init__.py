"""Database reads for course content, classrooms and enrolments."""

from challenge.courses.queries.courses import (
    get_course_by_slug,
    get_topic_slugs,
    get_used_topic_slugs,
)
from challenge.courses.queries.enrolments import (
    find_enrolment,
    get_student_by_external_id,
    get_students,
)

__all__ = [
    "find_enrolment",
    "get_course_by_slug",
    "get_student_by_external_id",
    "get_students",
    "get_topic_slugs",
    "get_used_topic_slugs",
]
