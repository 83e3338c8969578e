"""One student's requests in parallel. CI runs these on SQLite and on PostgreSQL with Redis."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.models import Enrolment
from challenge.submissions.actions.submitting import (
    MAX_PENDING_SUBMISSIONS,
    start_run,
    submit_from_editor,
)
from challenge.submissions.models import Run, Submission
from tests.fixtures import (
    DOUBLE_SOLUTION,
    DOUBLE_WRONG_PROGRAM,
    create_enrolment,
    create_question,
    create_signed_in_client,
)
from tests.operations.sites import Site
from tests.server import get_database_url
from tests.services import wait_until

THREAD_COUNT = 8


@pytest.fixture
def run_in_parallel(transactional_db, monkeypatch):
    monkeypatch.setattr("challenge.jobs.app.send_task_message", lambda *message: True)
    barrier = threading.Barrier(THREAD_COUNT, timeout=60)

    def run_action(action, index):
        connection.ensure_connection()
        barrier.wait()
        try:
            with suppress(UserError):
                action(f"{DOUBLE_SOLUTION}# {index}")
        finally:
            connection.close()

    with ThreadPoolExecutor(THREAD_COUNT) as pool:
        yield lambda action: list(
            pool.map(run_action, [action] * THREAD_COUNT, range(THREAD_COUNT))
        )


def test_concurrent_submissions_respect_pending_limit(run_in_parallel, student, question):
    run_in_parallel(lambda code: submit_from_editor(student, question, code, timezone.now()))
    assert Submission.objects.count() == MAX_PENDING_SUBMISSIONS


def test_concurrent_submissions_respect_attempt_limit(run_in_parallel, course, student):
    exam = create_question(course, "exam", exam=True, opened_by_staff=True, attempts=2)
    run_in_parallel(lambda code: submit_from_editor(student, exam, code, timezone.now()))
    assert Submission.objects.count() == 2


def test_concurrent_runs_queue_one_run(run_in_parallel, student, question):
    run_in_parallel(lambda code: start_run(student, question, code, ""))
    assert Run.objects.count() == 1


@pytest.mark.slow
def test_erasure_succeeds_during_concurrent_requests(
    transactional_db, tmp_path, settings, sandbox, course, question, teacher
):
    site_settings = {
        "DATABASE_URL": get_database_url(),
        "REDIS_URL": settings.REDIS_URL,
        "HINTWISE_SECRET_KEY": settings.SECRET_KEY,
    }
    site = Site(tmp_path / "home", site_settings, web_process_count=2)
    teacher_session_key = create_signed_in_client(teacher).cookies["sessionid"].value
    statuses = set()

    def send_until_stopped(action, session_key, stop_event):
        while not stop_event.is_set():
            form = {"code": f"{DOUBLE_WRONG_PROGRAM}# {os.urandom(4).hex()}", "rung": "1"}
            statuses.add(
                site.send_request(
                    f"/c/python/q/double/-/{action}/", form, session=session_key
                ).status
            )

    with site.run_server(), ThreadPoolExecutor(THREAD_COUNT) as pool:
        for index in range(4):
            student, stop_event = create_enrolment(course, f"student{index}"), threading.Event()
            session_key = create_signed_in_client(student).cookies["sessionid"].value
            actions = ("submit", "submit", "submit", "hint", "run", "draft")
            sender_futures = [
                pool.submit(send_until_stopped, action, session_key, stop_event)
                for action in actions
            ]
            try:
                wait_until(student.submissions.filter(passed=False)[2:].exists, 120)
                if index % 2:
                    path = f"/c/python/staff/class/students/{student.pk}/erase/"
                    form = {"student": student.external_id}
                    assert site.send_request(path, form, session=teacher_session_key).status == 302
                else:
                    options = ("--course", "python", "--student", student.external_id, "--yes")
                    result = site.run_command("erase_student", *options)
                    assert result.returncode == 0, result.stderr
            finally:
                stop_event.set()
            for sender_future in sender_futures:
                sender_future.result()
            assert not Enrolment.objects.filter(pk=student.pk).exists()
    assert not Submission.objects.exists()
    assert statuses <= {200, 204, 302, 404, 409}
    assert site.log_path.read_text() == ""
