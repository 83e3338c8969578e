"""Simulated sites for the benchmarks, built once per run and served on the loopback interface."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import django
lazy from django.db import transaction
lazy from django.test import Client

from benchmarks.isolation import Cost, measure_in_subprocess
lazy from challenge.accounts.actions import create_user
lazy from challenge.courses.models import Enrolment
lazy from challenge.demo.cohorts import create_simulated_course
lazy from challenge.nightly.actions.mining import run_mining
lazy from tests.server import is_listening, wait_until

COURSE_SLUG = "simulated"
DATABASE_FILENAME = "hintwise.sqlite3"


def get_scratch_directory() -> Path:
    """Return the temporary directory that is deleted at the end of the benchmark run."""
    return Path(os.environ["HINTWISE_BENCHMARK_DIRECTORY"])


def get_simulated_site(student_count: int, seed: int) -> Path:
    """Return the directory of a site with one mined course of `student_count` students."""
    site_directory = get_scratch_directory() / f"site-{student_count}-{seed}"
    if not site_directory.exists():
        print(f"Storing {student_count:,} simulated students.", flush=True)
        with copy_site(None) as temporary_directory:
            run_in_site(temporary_directory, _store_simulated_course, student_count, seed)
            temporary_directory.rename(site_directory)
    return site_directory


@contextmanager
def copy_site(site_directory: Path | None) -> Iterator[Path]:
    """Yield a temporary copy of `site_directory`, or an unused path if it is None."""
    with tempfile.TemporaryDirectory(dir=get_scratch_directory()) as directory:
        copy_directory = Path(directory, "home")
        if site_directory:
            shutil.copytree(site_directory, copy_directory)
            # Without fsync, the first measured commit would include flushing the copy to disk.
            with (copy_directory / DATABASE_FILENAME).open("rb") as database_file:
                os.fsync(database_file.fileno())
        yield copy_directory


@contextmanager
def monitor_write_lock(site_directory: Path) -> Iterator[list[float]]:
    """Yield a list that collects a concurrent writer's SQLite lock wait times, in seconds."""
    stop_event, lock_waits = threading.Event(), [0.0]

    def poll_write_lock() -> None:
        with closing(
            sqlite3.connect(site_directory / DATABASE_FILENAME, timeout=600)
        ) as connection:
            while not stop_event.wait(0.05):
                start_time = time.perf_counter()
                connection.execute("BEGIN IMMEDIATE")
                lock_waits.append(time.perf_counter() - start_time)
                connection.commit()

    writer_thread = threading.Thread(target=poll_write_lock)
    writer_thread.start()
    try:
        yield lock_waits
    finally:
        stop_event.set()
        writer_thread.join()


def run_in_site(site_directory: Path, operation: Callable[..., Any], *arguments: object) -> Cost:
    return measure_in_subprocess(
        operation, *arguments, initializer=partial(initialize_site, site_directory)
    )


def build_site_environment(site_directory: Path) -> dict[str, str]:
    inherited_environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DATABASE_URL", "REDIS_URL")
    }
    return inherited_environment | {"HINTWISE_HOME": str(site_directory)}


def initialize_site(site_directory: Path) -> None:
    """Set up Django in `site_directory` and preload the modules that a worker imports."""
    environment = build_site_environment(site_directory)
    os.environ.clear()
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="challenge.config.settings")
    django.setup()
    import_module("challenge.cli.database").migrate_if_needed()
    import_module("challenge.config.urls")
    import_module("challenge.nightly.actions.mining")


@contextmanager
def run_server_process(
    command: list[str], port: int, environment: dict[str, str]
) -> Iterator[None]:

    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield
        finally:
            server.terminate()


def create_signed_in_client(enrolment: Enrolment) -> Client:
    enrolment.user = enrolment.user or create_user(f"member{enrolment.pk}", str(enrolment), None)
    enrolment.save()
    client = Client(SERVER_NAME="localhost")
    client.force_login(enrolment.user)
    return client


def create_session_cookies(enrolment_ids: Iterable[int]) -> dict[int, str]:
    """Return a session cookie for each enrolment id, creating user accounts as needed."""

    cookies = {}
    with transaction.atomic():
        for enrolment in Enrolment.objects.filter(pk__in=list(enrolment_ids)):
            client = create_signed_in_client(enrolment)
            cookies[enrolment.pk] = f"sessionid={client.cookies['sessionid'].value}"
    return cookies


def _store_simulated_course(student_count: int, seed: int) -> None:

    run_mining(create_simulated_course(COURSE_SLUG, student_count, seed))
