"""Compare the per-request raw SQL queries with their ORM equivalents."""

import time
from collections.abc import Callable

from benchmarks.measurement import Measurement, choose_seed, print_measurements
from benchmarks.sites import COURSE_SLUG, get_simulated_site, run_in_site
lazy from challenge.accounts.models import User
lazy from challenge.common.sql import fetch_instance
lazy from challenge.courses.models import Enrolment

STUDENT_COUNT = 712
REPEAT_COUNT = 2000


def main() -> None:
    site_directory = get_simulated_site(STUDENT_COUNT, choose_seed())
    measurements = [
        Measurement(
            name,
            f"{sql_microseconds:.0f} µs",
            f"{orm_microseconds:.0f} µs",
            f"{orm_microseconds / sql_microseconds:.1f} times as fast",
        )
        for name, (sql_microseconds, orm_microseconds) in run_in_site(
            site_directory, _time_queries
        ).result.items()
    ]
    print_measurements("CPU time of one query: plain SQL against the ORM", measurements)


def _time_queries() -> dict[str, tuple[float, float]]:
    user = User.objects.create(username="benchmark")
    Enrolment.objects.filter(pk=Enrolment.objects.earliest("pk").pk).update(user=user)
    condition = "user_id = %s AND course.slug = %s"
    enrolments_with_course = Enrolment.objects.select_related("course")
    return {
        "One row by id": (
            _measure_microseconds(lambda: fetch_instance(User, "id = %s", user.pk)),
            _measure_microseconds(lambda: User.objects.get(pk=user.pk)),
        ),
        "One row with a join": (
            _measure_microseconds(
                lambda: fetch_instance(Enrolment, condition, user.pk, COURSE_SLUG, related="course")
            ),
            _measure_microseconds(
                lambda: enrolments_with_course.get(user=user.pk, course__slug=COURSE_SLUG)
            ),
        ),
    }


def _measure_microseconds(execute_query: Callable[[], object]) -> float:
    if execute_query() is None:
        raise SystemExit("The query matched no row.")
    start_time = time.process_time()
    for _ in range(REPEAT_COUNT):
        execute_query()
    return (time.process_time() - start_time) / REPEAT_COUNT * 1e6
