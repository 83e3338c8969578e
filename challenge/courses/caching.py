"""A per-process cache of course data, keyed by `Course.version`.

A cached function may read only `Course` and subclasses of `CourseContent`.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from uuid import UUID

from challenge.courses.models import Course

MAX_CACHED_COURSES = 64
# A request that started before a write still reads the previous version.
MAX_CACHED_VERSIONS = 2

CACHED_FUNCTIONS: list[Callable[[Course], object]] = []
"""Every decorated function, so that a test can check which tables it reads."""


def cache_by_version[T](function: Callable[[Course], T]) -> Callable[[Course], T]:
    CACHED_FUNCTIONS.append(function)

    @lru_cache(MAX_CACHED_COURSES)
    def get_course_cache(course_id: int) -> Callable[[Course, UUID], T]:
        return lru_cache(MAX_CACHED_VERSIONS)(lambda course, version: function(course))

    @wraps(function)
    def get_cached_result(course: Course) -> T:
        return get_course_cache(course.pk)(course, course.get_current_version())

    return get_cached_result
