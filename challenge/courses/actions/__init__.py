"""Database writes for course content, classrooms and enrolments."""

from challenge.courses.actions.courses import ensure_topics, lock_course
from challenge.courses.actions.enrolments import (
    ENROLMENT_BATCH_SIZE,
    enrol_user,
    ensure_students,
    join_as_new_student,
    join_classroom,
    remove_unused_students,
)

__all__ = [
    "ENROLMENT_BATCH_SIZE",
    "enrol_user",
    "ensure_students",
    "ensure_topics",
    "join_as_new_student",
    "join_classroom",
    "lock_course",
    "remove_unused_students",
]
