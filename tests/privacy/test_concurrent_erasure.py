"""Erasure concurrent with the student's requests, and the background scrub of the SQLite file."""

import itertools
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from challenge.courses.models import Enrolment
from challenge.hinting.actions import resolve_current_hint
from challenge.jobs.models import JobStatus
from challenge.privacy.actions import erasure, scrubbing
from challenge.privacy.models import Erasure
from challenge.submissions.models import Draft, Submission
from challenge.tokens.actions import create_token
from tests.fixtures import (
    DOUBLE_SOLUTION,
    DOUBLE_WRONG_PROGRAM,
    create_enrolment,
    create_signed_in_client,
)

QUESTION_PATH = "/c/python/q/double/"
SENTINEL = "quokka"
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def sent_tasks(transactional_db, monkeypatch):
    """Force background scrubbing, and record task names instead of sending the tasks."""
    tasks = []
    monkeypatch.setattr(erasure, "MAX_INLINE_VACUUM_BYTES", 0)
    monkeypatch.setattr(
        "challenge.jobs.app.send_task_message", lambda task, *_: not tasks.append(task)
    )
    return tasks


def erase_before_query(student, query_index):
    """Return an execute wrapper that erases `student` before query number `query_index`.

    Queries inside a transaction are skipped, as its locks would delay the erasure.
    """
    query_indexes = itertools.count()

    def execute_query(execute, *arguments):
        if not connection.in_atomic_block and next(query_indexes) == query_index:
            erasure.erase_student(student)
        return execute(*arguments)

    return execute_query


@pytest.mark.parametrize(
    ("path", "form"),
    [
        (f"{QUESTION_PATH}-/hint/", {"rung": "1"}),
        (f"{QUESTION_PATH}-/submit/", {"code": DOUBLE_SOLUTION}),
        pytest.param("/api/v1/hints", {"question": "double", "rung": 1}, marks=slow),
        pytest.param(f"{QUESTION_PATH}-/draft/", {"code": DOUBLE_SOLUTION}, marks=slow),
        pytest.param(f"{QUESTION_PATH}-/run/", {"code": DOUBLE_SOLUTION}, marks=slow),
        pytest.param(f"{QUESTION_PATH}-/submissions/{{submission}}/", None, marks=slow),
        pytest.param(f"{QUESTION_PATH}-/submissions/", None, marks=slow),
        pytest.param(QUESTION_PATH, None, marks=slow),
        pytest.param("/c/python/", None, marks=slow),
        pytest.param("/c/python/topics/", None, marks=slow),
        pytest.param("/c/python/hints/{hint}/rating/", {"helpful": "yes"}, marks=slow),
        pytest.param("/c/python/hints/{hint}/topic/types/", None, marks=slow),
        pytest.param("/api/v1/hints/{hint}/rating", {"helpful": True}, marks=slow),
        pytest.param(
            "/api/v1/submissions",
            {"question": "double", "code": DOUBLE_SOLUTION, "key": "1"},
            marks=slow,
        ),
    ],
)
def test_erasure_before_any_request_query_causes_no_server_error(
    course, question, submit_and_judge, path, form
):
    api_client = Client(headers={"Authorization": f"Bearer {create_token(course, 'Tests')}"})
    for query_index in itertools.count():
        student = create_enrolment(course, f"student{query_index}")
        session_client = create_signed_in_client(student)
        submission = submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
        hint = None
        if "{hint}" in path:
            hint = resolve_current_hint(
                student, question, timezone.now(), rung=1, can_poll=False
            ).pk
        url = path.format(submission=submission.pk, hint=hint)
        with connection.execute_wrapper(erase_before_query(student, query_index)):
            if path.startswith("/api/"):
                body = form | ({"student": student.external_id} if "question" in form else {})
                if "key" in body:
                    body["key"] = str(query_index)
                send_request = api_client.put if path.endswith("rating") else api_client.post
                response = send_request(url, body, content_type="application/json")
            else:
                response = session_client.post(url, form) if form else session_client.get(url)
        assert response.status_code < 500, query_index
        if Enrolment.objects.filter(pk=student.pk).exists():
            break
    assert response.status_code < 400
    # On PostgreSQL, an API submission runs only its token query outside a transaction.
    assert query_index >= 1


@pytest.fixture
def erasure_page_html(student, teacher, question):
    """Return the response HTML. With secure_delete off, the file retains the deleted draft."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA secure_delete=OFF")
    Draft.objects.create(enrolment=student, question_id=question.id, code=f"{SENTINEL} " * 5000)
    path = f"/c/python/staff/class/students/{student.pk}/erase/"
    yield (
        create_signed_in_client(teacher)
        .post(path, {"student": student.external_id}, follow=True)
        .text
    )
    connection.close()


def has_sentinel_on_disk():
    if connection.vendor != "sqlite":
        return False
    path = connection.settings_dict["NAME"]
    # Closing a descriptor in this process would drop its locks on the database.
    return SENTINEL.encode() in subprocess.check_output(["cat", path, f"{path}-wal"])


def test_large_database_is_scrubbed_in_background_when_idle(
    erasure_page_html, sent_tasks, classmate, question, submit_and_judge
):
    is_sqlite = connection.vendor == "sqlite"
    assert ("in the background" in erasure_page_html) == is_sqlite
    assert ("privacy.scrub" in sent_tasks) == is_sqlite
    job = Erasure.objects.get()

    submit_and_judge(classmate, question, DOUBLE_SOLUTION)
    Submission.objects.update(submitted_at=timezone.now() + timedelta(seconds=20))
    scrubbing.scrub_database_when_idle(job.pk)
    assert has_sentinel_on_disk() == is_sqlite

    Submission.objects.update(submitted_at=timezone.now() - scrubbing.MIN_IDLE_TIME)
    scrubbing.scrub_database_when_idle(job.pk)
    assert not has_sentinel_on_disk()
    assert Erasure.objects.get().status == JobStatus.FINISHED


@pytest.mark.parametrize("erasure_age", [scrubbing.MAX_DEFERRAL, timedelta(days=-1)])
def test_busy_database_is_scrubbed_after_max_deferral_or_clock_step(
    erasure_page_html, classmate, question, submit_and_judge, erasure_age
):
    submit_and_judge(classmate, question, DOUBLE_SOLUTION)
    Erasure.objects.update(erased_at=timezone.now() - erasure_age)
    scrubbing.scrub_database_when_idle(Erasure.objects.get().pk)
    assert not has_sentinel_on_disk()


def test_scrub_blocked_by_reader_is_retried(erasure_page_html, monkeypatch):
    monkeypatch.setattr(scrubbing, "CHECKPOINT_TIMEOUT_MS", 10)
    job = Erasure.objects.get()
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
            reader.executescript("BEGIN; SELECT * FROM courses_course")
            assert not scrubbing.scrub_database(job.pk)
        assert has_sentinel_on_disk()
        assert scrubbing.scrub_database(job.pk)
    assert not has_sentinel_on_disk()
    assert Erasure.objects.get().status == JobStatus.FINISHED
