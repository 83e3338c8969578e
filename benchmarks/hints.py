"""Compare hint latency over HTTP with an authenticated three-query view on the same server."""

import random
import statistics
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from http.client import HTTPConnection

from benchmarks.measurement import Measurement, choose_seed, print_measurements
from benchmarks.sites import (
    COURSE_SLUG,
    build_site_environment,
    create_session_cookies,
    get_simulated_site,
    run_in_site,
    run_server_process,
)
from tests.server import find_free_port
lazy from challenge.courses.models import Question
lazy from challenge.submissions.models import HintDecision, Progress

STUDENT_COUNTS = (712, 100_000)
SESSION_COUNT = 250
WARM_UP_ITERATIONS = 20
BASELINE_LABEL = "Baseline"


@dataclass(frozen=True)
class StudentSession:
    cookie: str
    failed_slug: str
    unattempted_slug: str


def main() -> None:
    seed = choose_seed()
    durations: dict[tuple[int, str], list[float]] = defaultdict(list)
    with ExitStack() as stack:
        clients_by_student_count = {
            student_count: _start_server(stack, student_count, seed)
            for student_count in STUDENT_COUNTS
        }
        # Interleave the sites, so that all measurements run under the same system load.
        for iteration in range(SESSION_COUNT):
            for student_count, (connection, sessions) in clients_by_student_count.items():
                for label, elapsed_seconds in _time_requests(
                    connection, sessions[iteration]
                ).items():
                    durations[student_count, label] += (
                        [elapsed_seconds] if iteration >= WARM_UP_ITERATIONS else []
                    )
    medians = {key: statistics.median(samples) * 1000 for key, samples in durations.items()}
    measurements = []
    for (student_count, label), milliseconds in medians.items():
        baseline_milliseconds = medians[student_count, BASELINE_LABEL]
        if label != BASELINE_LABEL:
            cells = (
                f"{milliseconds:.2f} ms",
                f"{baseline_milliseconds:.2f} ms",
                f"{milliseconds / baseline_milliseconds:.1f} times",
                "at most 3",
            )
            measurements.append(
                Measurement(
                    f"{label}, {student_count:,} students",
                    *cells,
                    milliseconds <= 3 * baseline_milliseconds,
                )
            )
    print_measurements("A hint over HTTP, median, simulated students", measurements)


def _start_server(
    stack: ExitStack, student_count: int, seed: int
) -> tuple[HTTPConnection, list[StudentSession]]:
    site_directory, port = get_simulated_site(student_count, seed), find_free_port()
    sessions = run_in_site(site_directory, _create_sessions, seed).result
    command = [sys.executable, "-m", "granian", "--interface", "asginl", "--port", str(port)]
    command += ["--log-level", "error", "benchmarks.baseline_app:application"]
    stack.enter_context(run_server_process(command, port, build_site_environment(site_directory)))
    return HTTPConnection("127.0.0.1", port), sessions


def _time_requests(connection: HTTPConnection, session: StudentSession) -> dict[str, float]:
    def time_request(path: str, expected: str = "") -> float:
        start_time = time.perf_counter()
        connection.request("GET", path, headers={"Cookie": session.cookie})
        response = connection.getresponse()
        body = response.read().decode()
        elapsed_seconds = time.perf_counter() - start_time
        if response.status != 200 or expected not in body:
            raise SystemExit(f"{path} returned status {response.status}: {body[:200]}")
        return elapsed_seconds

    # Discard the first request, which includes the latency of resuming an idle server.
    time_request("/baseline/")
    return {
        BASELINE_LABEL: time_request("/baseline/"),
        "Opening a question": time_request(
            f"/c/{COURSE_SLUG}/q/{session.unattempted_slug}/-/hint/"
        ),
        "After a failure: decided and stored": time_request(
            f"/c/{COURSE_SLUG}/q/{session.failed_slug}/-/hint/", "hint"
        ),
        "The same hint again": time_request(
            f"/c/{COURSE_SLUG}/q/{session.failed_slug}/-/hint/", "hint"
        ),
    }


def _create_sessions(seed: int) -> list[StudentSession]:

    HintDecision.objects.all().delete()
    practice_slugs = set(Question.objects.filter(exam=False).values_list("slug", flat=True))
    unpassed_progress = Progress.objects.filter(passed=False, question__exam=False)
    failed_slug_by_student = dict(unpassed_progress.values_list("enrolment_id", "question__slug"))
    slugs_by_student = {}
    for student_id in random.Random(seed).sample(
        sorted(failed_slug_by_student), len(failed_slug_by_student)
    ):
        attempted_slugs = Progress.objects.filter(enrolment=student_id).values_list(
            "question__slug", flat=True
        )
        if unattempted_slugs := practice_slugs - set(attempted_slugs):
            slugs_by_student[student_id] = (
                failed_slug_by_student[student_id],
                max(unattempted_slugs),
            )
        if len(slugs_by_student) == SESSION_COUNT:
            break
    return [
        StudentSession(cookie, *slugs_by_student[student_id])
        for student_id, cookie in create_session_cookies(slugs_by_student).items()
    ]
