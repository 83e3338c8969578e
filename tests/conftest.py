import io
import os
from pathlib import Path

import pytest
from django.core.cache import cache
from django.core.management import call_command
from hypothesis import settings

from judge import Judge, JudgeUnavailable
from judge.spec import Spec

pytest_plugins = ["tests.fixtures", "tests.template_lookups"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data_directory():
    default_directory = Path(__file__).parents[2] / "shared" / "data"
    directory = Path(os.environ.get("HINTWISE_TEST_DATA", default_directory))
    if not directory.is_dir():
        pytest.skip("needs the real data sets: set HINTWISE_TEST_DATA to their directory")
    return directory


@pytest.fixture(scope="session")
def sandbox():
    with Judge() as judge:
        try:
            judge.run("pass", Spec(), "")
        except JudgeUnavailable as error:
            pytest.skip(f"needs the judge: {error}")
        yield judge


@pytest.fixture(autouse=True)
def clear_rate_limits():
    cache.clear()


@pytest.fixture
def run_command():
    """Return a function that runs a management command and returns its standard output."""

    def capture_stdout(*arguments):
        stdout = io.StringIO()
        call_command(*map(str, arguments), stdout=stdout)
        return stdout.getvalue()

    return capture_stdout


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_database = {"db", "transactional_db"} & set(item.fixturenames)
        if uses_database or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if {"browser", "real_data_directory"} & set(item.fixturenames):
            item.add_marker("slow")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("HINTWISE_TEST_ALL") and reporter and reporter.stats.get("skipped"):
        reporter.write_line(
            "\nHINTWISE_TEST_ALL is set, so a skipped test fails the run.", red=True
        )
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
