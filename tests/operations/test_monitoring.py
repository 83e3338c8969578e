import json
import logging

import pytest
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from challenge.config.logs import JsonLinesFormatter
from challenge.nightly.actions.mining import run_mining
from challenge.submissions.actions import judging, submitting
from challenge.submissions.tasks.judging import judge_submission
from tests.fixtures import DOUBLE_SOLUTION, PASSWORD, create_signed_in_client

SECRET = "my private program"


@pytest.fixture
def read_log_entries(caplog):
    caplog.handler.setFormatter(JsonLinesFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def raise_with_private_text(*arguments, **options):
    raise ValueError(SECRET)


def test_failed_request_log_omits_request_data(student, question, read_log_entries, monkeypatch):
    monkeypatch.setattr(submitting, "submit_program", raise_with_private_text)
    client = create_signed_in_client(student)
    client.raise_request_exception = False
    response = client.post("/c/python/q/double/-/submit/", {"code": SECRET})
    [entry] = read_log_entries()
    assert (entry["status"], entry["error"]) == (500, "builtins.ValueError")
    assert raise_with_private_text.__name__ in entry["traceback"][-1]
    assert SECRET not in f"{entry} {response.text}"


def test_failed_task_log_omits_exception_message(read_log_entries, monkeypatch):
    monkeypatch.setattr(judging, "judge_submission", raise_with_private_text)
    judge_submission.apply([1])
    [entry] = read_log_entries()
    assert entry["task"] == "submissions.judge"
    assert SECRET not in str(entry)


def test_request_log_has_route_pattern_and_no_credentials(
    student, read_log_entries, caplog, settings
):
    settings.MIDDLEWARE = ["challenge.config.logs.log_requests", *settings.MIDDLEWARE]
    caplog.set_level(logging.INFO)
    client = Client(enforce_csrf_checks=True)
    client.post("/sign-in/", {"username": "student", "password": PASSWORD})
    client.get("/first-account/hunter2/?token=hunter2")
    client.get("/api/v1/hunter2", headers={"Authorization": "Bearer hunter2"})
    assert ("first-account/<str:token>/", 404) in [
        (entry["route"], entry["status"]) for entry in read_log_entries()
    ]
    assert "hunter2" not in caplog.text
    assert PASSWORD not in caplog.text


def test_probes_bypass_host_and_https_checks(client, db, settings):
    settings.SECURE_SSL_REDIRECT = True
    headers = {"Host": "192.0.2.7:8000"}
    assert client.get("/healthz", headers=headers).json() == {"status": "ok"}
    assert client.get("/readyz", headers=headers).json() == {"database": "ok", "broker": "ok"}
    assert client.get("/sign-in/", headers=headers).status_code == 400


def test_readiness_fails_for_newer_database(client, db):
    MigrationRecorder.Migration.objects.create(app="courses", name="0999_later")
    response = client.get("/readyz")
    assert (response.status_code, response.json()) == (503, {"database": "from a later version"})


@pytest.mark.parametrize(
    ("token", "authorization"), [("", ""), ("", "Bearer "), ("right", "Bearer no")]
)
def test_metrics_require_bearer_token(client, settings, token, authorization):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": authorization}).status_code == 401


def test_metrics_count_queued_and_judged_submissions(
    client, settings, course, student, question, submit_and_judge
):
    settings.METRICS_TOKEN = "right"
    submit_and_judge(student, question, DOUBLE_SOLUTION)
    submitting.submit_program(student, question, DOUBLE_SOLUTION)
    submitting.submit_program(student, question, DOUBLE_SOLUTION)
    run_mining(course)
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    metrics = {
        (sample.name.removeprefix("hintwise_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert metrics["submissions_unjudged", "queued"] == 2
    assert metrics["recent_verdicts",] == metrics["broker_up",] == 1
    for duration_key in [("oldest_wait_seconds",), ("verdict_seconds", "0.95")]:
        assert metrics[duration_key] > 0
    assert ("snapshot_age_seconds", "python") in metrics
