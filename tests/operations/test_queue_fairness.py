"""Slow programs must not delay other students on a real `serve`."""

import json
import re

import pytest

from tests.fixtures import DOUBLE_SOLUTION
from tests.operations.sites import Site
from tests.services import build_service_environment, wait_until

HEAVY_STUDENT_COUNT = 6
CREATE_COURSE_SCRIPT = f"""
import json
from tests.fixtures import *
course = Course.objects.create(slug="python", title="Python")
create_question(course, "small")
cases = tuple(Case(str(number), str(number), str(2 * number)) for number in range(200))
create_question(course, "large", spec=Spec(cases))
student_count = {HEAVY_STUDENT_COUNT} + 1
students = [create_enrolment(course, f"student{{index}}") for index in range(student_count)]
clients = map(create_signed_in_client, students)
print(json.dumps([client.cookies["sessionid"].value for client in clients]))
"""
COUNT_COMPLETED_CASES_SCRIPT = """
from challenge.submissions.models import Submission
heavy = Submission.objects.filter(question__slug="large")
print([len(row.checkpoint["outcomes"]) if row.checkpoint else 200 for row in heavy])
"""


def build_slow_program(cpu_seconds):
    return f"import time\nwhile time.process_time() < {cpu_seconds}: pass\n{DOUBLE_SOLUTION}"


def find_polling_url(html):
    match = re.search(r'hx-get="([^"]+/(?:submissions|run)/\d+/)"[^>]*load delay', html)
    return match and match[1]


def send_program(site, session_key, path, code):
    form = {"code": code, "given": "21"}
    return find_polling_url(
        site.send_request(f"/c/python/q/{path}/", form, session=session_key).text
    )


def wait_for_result(site, session_key, url):
    wait_until(lambda: not find_polling_url(site.send_request(url, session=session_key).text))
    return site.send_request(url, session=session_key).text


@pytest.fixture(params=["SQLite", "PostgreSQL and Redis"])
def site(request, tmp_path, sandbox):
    fixture_names = () if request.param == "SQLite" else ("postgresql", "redis_server")
    return Site(
        tmp_path / "home", build_service_environment(*map(request.getfixturevalue, fixture_names))
    )


@pytest.mark.slow
def test_slow_submissions_do_not_block_other_students(site):
    session_key, *slow_session_keys = json.loads(site.run_python(CREATE_COURSE_SCRIPT))
    with site.run_server("web", "live", "slow", "beat"):
        for slow_session_key in slow_session_keys:
            assert send_program(site, slow_session_key, "large/-/submit", build_slow_program(0.08))
        for code in (DOUBLE_SOLUTION, build_slow_program(0.15)):
            run_url = send_program(site, session_key, "small/-/run", code)
            assert "42" in wait_for_result(site, session_key, run_url)
            verdict_url = send_program(site, session_key, "small/-/submit", code)
            assert "10 / 10" in wait_for_result(site, session_key, verdict_url)
    completed_counts = json.loads(site.run_python(COUNT_COMPLETED_CASES_SCRIPT))
    assert len(completed_counts) == HEAVY_STUDENT_COUNT
    assert 0 < min(completed_counts) <= max(completed_counts) < 100
