"""Load test: 1,000 signed-in students submit real programs every 30 s and request hints."""

import asyncio
import json
import random
import re
import statistics
import time
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import urlencode

from benchmarks.measurement import (
    Measurement,
    choose_seed,
    get_real_data_directory,
    print_measurements,
)
from benchmarks.sites import (
    build_site_environment,
    create_session_cookies,
    get_scratch_directory,
    run_in_site,
    run_server_process,
)
from challenge.tables import read_table
from tests.server import HINTWISE_EXECUTABLE, find_free_port
lazy from challenge.courses.actions import ensure_students
lazy from challenge.courses.actions.loading import load_course
lazy from challenge.courses.course_format import read_course
lazy from challenge.nightly.actions.mining import run_mining

SCENARIOS = (("itap", 1000), ("refactory", 1000), ("refactory", 750))
"""(data set name, student count) pairs."""
SUBMIT_INTERVAL_SECONDS = 30
ROUND_COUNT = 2
LOOPING_STUDENT_COUNT = 10
"""The number of students who always submit INFINITE_LOOP."""
INFINITE_LOOP = "while True:\n    pass\n"
SLOW_STUDENT_COUNT = 3
"""The number of students whose programs exceed the fast queue's CPU limit but terminate."""
SLOW_PREFIX = "import time\nwhile time.process_time() < 0.15:\n    pass\n"
TIMEOUT_SECONDS = 180
CSRF_TOKEN = "r" * 32
POLL_PATTERN = re.compile(r'hx-get="([^"]+)"[^>]*load delay:(\d+)ms')


@dataclass
class LoadResults:
    latencies: list[float] = field(default_factory=list)
    """Seconds from submitting a terminating program to receiving its verdict."""
    slow_latencies: list[float] = field(default_factory=list)
    timeout_latencies: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)


@dataclass
class StudentClient:
    """Sends the same requests as the question page's scripts, at the same polling intervals."""

    port: int
    cookie: str
    results: LoadResults
    last_submission_id: str = "0"

    async def submit_program(self, question_url: str, code: str) -> None:
        base_url, start_time = f"{question_url}-/", time.monotonic()
        submit_html = await self.send_request(
            f"{base_url}submit/", {"code": code, "seen": self.last_submission_id}
        )
        self.last_submission_id = re.findall(r"/submissions/(\d+)/", submit_html)[0]
        verdict_html = await self.follow_polls(submit_html)
        if not re.search("cases? passed|could not read", verdict_html):
            raise ValueError(f"no verdict: {' '.join(verdict_html.split())[:80]}")
        latencies = (
            self.results.slow_latencies if code.startswith(SLOW_PREFIX) else self.results.latencies
        )
        latencies = self.results.timeout_latencies if "took too long" in verdict_html else latencies
        latencies.append(time.monotonic() - start_time)
        if "Passed." in verdict_html:
            return
        hint_html = await self.send_request(f"{base_url}hint/")
        if "Give me a hint" in hint_html:
            hint_html = await self.send_request(f"{base_url}hint/", {"rung": "1"})
        await self.follow_polls(hint_html)

    async def follow_polls(self, html: str) -> str:
        deadline = time.monotonic() + SUBMIT_INTERVAL_SECONDS
        while poll_match := POLL_PATTERN.search(html):
            # A displayed hint polls for an update only until the student's next submission.
            if "?version=" in poll_match[1] and time.monotonic() > deadline:
                break
            await asyncio.sleep(int(poll_match[2]) / 1000)
            html = await self.send_request(poll_match[1])
        return html

    async def send_request(self, path: str, form: dict[str, str] | None = None) -> str:
        body = urlencode(form or {})
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(
            f"{'POST' if form else 'GET'} {path} HTTP/1.0\r\nHost: 127.0.0.1\r\n"
            f"Cookie: {self.cookie}; csrftoken={CSRF_TOKEN}\r\nX-CSRFToken: {CSRF_TOKEN}\r\n"
            f"Content-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        response_head, _, html = (await reader.read()).decode().partition("\r\n\r\n")
        writer.close()
        if (status := response_head[9:12]) != "200":
            raise ValueError(f"status {status}")
        return html


def main() -> None:
    seed = choose_seed()
    for course_slug, student_count in SCENARIOS:
        site_directory, port = get_scratch_directory() / f"rush-{time.time_ns()}", find_free_port()
        cookies = run_in_site(site_directory, _enrol_students, course_slug, student_count).result
        with run_server_process(
            [HINTWISE_EXECUTABLE, "serve", "--port", str(port)],
            port,
            build_site_environment(site_directory),
        ):
            results = asyncio.run(
                _run_load_test(port, cookies, _load_programs(course_slug), random.Random(seed))
            )
        print_measurements(
            f"{student_count:,} students, {course_slug} programs",
            _summarize_results(results, student_count * ROUND_COUNT),
        )


def _summarize_results(results: LoadResults, submission_count: int) -> list[Measurement]:
    all_latencies = results.latencies + results.slow_latencies + results.timeout_latencies
    fast_fraction = sum(latency <= 1 for latency in all_latencies) / submission_count
    percentiles = statistics.quantiles(results.latencies, n=100)
    error_summary = "; ".join(
        f"{error_count} x {error}" for error, error_count in results.errors.most_common(3)
    )
    return [
        Measurement(
            "Submissions sent a minute",
            f"{submission_count * 60 // (ROUND_COUNT * SUBMIT_INTERVAL_SECONDS):,}",
        ),
        Measurement("Errors", error_summary or "none", target="none", met=not error_summary),
        Measurement(
            "Verdicts read within 1 s",
            f"{fast_fraction:.1%}",
            target="95%",
            met=fast_fraction >= 0.95,
        ),
        Measurement(
            "Programs that end: median, 95th percentile",
            f"{percentiles[49]:.2f} s, {percentiles[94]:.2f} s",
        ),
        *(
            Measurement(
                f"{len(latencies)} {kind}: median wait",
                f"{statistics.median(latencies or [0]):.1f} s",
            )
            for kind, latencies in (
                ("slow ones", results.slow_latencies),
                ("endless", results.timeout_latencies),
            )
        ),
    ]


def _load_programs(course_slug: str) -> list[tuple[str, str]]:
    """Return a (question URL, source code) pair for each program in data set `course_slug`."""
    directory = get_real_data_directory() / course_slug
    if course_slug == "refactory":
        rows = map(json.loads, (directory / "programs.jsonl").read_text().splitlines())
        programs = [(row["question"], row["code"]) for row in rows]
    else:
        code_state_table = read_table(
            directory / "log" / "CodeState.csv", required=["CodeStateID", "Code"]
        )
        code = dict(
            zip(
                code_state_table.parse_strings("CodeStateID"),
                code_state_table.get_raw_cells("Code"),
                strict=True,
            )
        )
        columns = ["EventType", "ProblemID", "CodeStateID"]
        events = read_table(directory / "log" / "MainTable.csv", required=columns)
        programs = [
            (question_slug, code[code_state_id])
            for event_type, question_slug, code_state_id in zip(
                *map(events.parse_strings, columns), strict=True
            )
            if event_type == "Submit" and code.get(code_state_id, "").strip()
        ]
    return [(f"/c/{course_slug}/q/{question_slug}/", code) for question_slug, code in programs]


async def _run_load_test(
    port: int, cookies: list[str], programs: list[tuple[str, str]], rng: random.Random
) -> LoadResults:
    async def submit_after_delay(
        delay_seconds: float, client: StudentClient, question_url: str, code: str
    ) -> None:
        await asyncio.sleep(delay_seconds)
        try:
            await asyncio.wait_for(client.submit_program(question_url, code), TIMEOUT_SECONDS)
        except (OSError, ValueError, IndexError) as error:
            client.results.errors[f"{type(error).__name__}: {error}"] += 1

    *load_cookies, warm_up_cookie = cookies
    for question_url, code in rng.sample(programs, 10):
        await submit_after_delay(
            0, StudentClient(port, warm_up_cookie, LoadResults()), question_url, code
        )

    results, coroutines = LoadResults(), []
    for index, cookie in enumerate(load_cookies):
        client = StudentClient(port, cookie, results)
        offset_seconds = rng.uniform(0, SUBMIT_INTERVAL_SECONDS)
        for round_index in range(ROUND_COUNT):
            question_url, code = rng.choice(programs)
            if index < LOOPING_STUDENT_COUNT:
                code = INFINITE_LOOP
            elif index < LOOPING_STUDENT_COUNT + SLOW_STUDENT_COUNT:
                code = SLOW_PREFIX + code
            delay_seconds = offset_seconds + round_index * SUBMIT_INTERVAL_SECONDS
            coroutines.append(submit_after_delay(delay_seconds, client, question_url, code))
    await asyncio.gather(*coroutines)
    return results


def _enrol_students(slug: str, student_count: int) -> list[str]:

    course = load_course(read_course(get_real_data_directory() / slug / "course")).course
    run_mining(course)
    students = ensure_students(course, map(str, range(student_count + 1)))
    return list(create_session_cookies(students.values()).values())
