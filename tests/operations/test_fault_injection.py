"""Injects 20 faults during 2,000 submissions, on SQLite and on PostgreSQL with Redis."""

import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

import pytest
lazy import django

from tests import services
from tests.operations.sites import Site
lazy from challenge.cli.database import migrate_if_needed
lazy from tests.operations.fault_injection import run_fault_injection

# test_stale_jobs.py has fast tests of recovery.
pytestmark = pytest.mark.slow

SINGLE_HOST_FAULTS = ["supervisor", "worker", "broker", "sandboxes", "worker", "broker", "web"]
MULTI_HOST_FAULTS = ["worker", "database", "broker", "sandboxes", "worker", "broker", "database"]


def build_fault_sequence(has_servers):
    # Requeueing a stale job takes seconds, so the last faults are those that interrupt no job.
    return [
        "mining",
        *(MULTI_HOST_FAULTS if has_servers else SINGLE_HOST_FAULTS),
        "beat",
        "web",
    ] * 2


def run_in_subprocess(home_directory, faults, has_servers):
    with ExitStack() as stack:
        service_runners = (services.run_postgresql, services.run_redis) if has_servers else ()
        servers = [stack.enter_context(run_service()) for run_service in service_runners]
        environment = Site(home_directory, services.build_service_environment(*servers)).environment
        os.environ.clear()
        os.environ.update(environment, DJANGO_SETTINGS_MODULE="challenge.config.settings")

        django.setup()
        migrate_if_needed()
        return run_fault_injection(faults, *servers)


@pytest.fixture(scope="module", params=["SQLite", "PostgreSQL and Redis"])
def injection_results(request, tmp_path_factory, sandbox):
    has_servers = request.param != "SQLite"
    faults = build_fault_sequence(has_servers)
    assert len(faults) >= 20
    home_directory = tmp_path_factory.mktemp("fault-injection") / "home"
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            return pool.submit(run_in_subprocess, home_directory, faults, has_servers).result()
        except services.ProgramNotInstalledError as error:
            pytest.skip(str(error))


def test_every_acknowledged_submission_gets_verdict(injection_results):
    submission_ids_by_code = {
        row["code"]: row["id"] for row in injection_results["submissions"] if row["stored_verdict"]
    }
    assert len(injection_results["acknowledged"]) >= 2000
    assert injection_results["acknowledged"].items() <= submission_ids_by_code.items()


def test_no_submission_is_stored_or_judged_twice(injection_results):
    rows = injection_results["submissions"]
    assert any(row["attempt_count"] > 1 and not row["is_slow"] for row in rows), (
        "Expected a submission with attempt_count > 1 and is_slow=False"
    )
    assert len({row["code"] for row in rows}) == len(rows)
    assert injection_results["first_verdicts"].items() <= {
        (row["id"], row["heartbeat_at"]) for row in rows
    }


def test_injected_faults_do_not_change_verdicts(injection_results):
    misjudged_rows = [
        row
        for row in injection_results["submissions"]
        if row["passed"] != (row["code"] in injection_results["correct_programs"])
    ]
    assert not misjudged_rows


def test_no_mark_or_failure_is_counted_twice(injection_results):
    histories = defaultdict(list)
    for row in injection_results["submissions"]:
        histories[row["enrolment_id"], row["question_id"]].append(row["passed"])
    assert len(injection_results["progress"]) == len(histories)
    for row in injection_results["progress"]:
        history = histories[row["enrolment_id"], row["question_id"]]
        failure_count = [*history, True].index(True)
        expected_mark = max(10 - failure_count // 5, 5) if any(history) else 0
        assert (row["submissions"], row["failures"], row["mark"]) == (
            len(history),
            failure_count,
            expected_mark,
        )


def test_hint_uses_latest_snapshot_after_each_fault(injection_results):
    assert [
        snapshot_id in expected_ids for snapshot_id, expected_ids in injection_results["hints"]
    ] == [True] * 20


def test_killed_mining_run_is_marked_failed_and_retried(injection_results):
    assert injection_results["killed_runs"] == ["failed", "failed"]
    assert injection_results["retry_published"]


def test_two_schedulers_create_one_report_and_one_nightly_run(injection_results):
    assert (injection_results["reports"], injection_results["nightly_runs"]) == (1, 1)


def test_error_log_omits_source_code(injection_results):
    assert "Restarting" in injection_results["log"]
    assert "input()" not in injection_results["log"]
