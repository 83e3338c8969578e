from datetime import timedelta
from types import SimpleNamespace

import pytest
from celery import Celery
from django.utils import timezone

from challenge.jobs import app as site_app
from challenge.jobs import clock, leases, tasks
from challenge.jobs.periodic import MonotonicScheduler


@pytest.fixture
def monotonic_clock(monkeypatch):
    state = SimpleNamespace(seconds=1e9)
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: state.seconds))
    return state


@pytest.mark.parametrize("step_hours", [-1, 1])
def test_beat_interval_is_unaffected_by_clock_step(monkeypatch, monotonic_clock, step_hours):
    task_name = tasks.requeue_stale_jobs.name
    with Celery(broker="memory://", set_as_current=False, fixups=[]) as app:
        app.conf.beat_schedule = {task_name: site_app.app.conf.beat_schedule[task_name]}
        scheduler = MonotonicScheduler(app)
        scheduler.tick()
        monkeypatch.setattr(app, "now", lambda: timezone.now() + timedelta(hours=step_hours))
        for _ in range(6):
            monotonic_clock.seconds += 1
            scheduler.tick()
        scheduler.close()
        with app.connection() as connection, connection.SimpleQueue("live") as queue:
            messages = [queue.get_nowait() for _ in range(queue.qsize())]
    assert [(message.payload[0], message.headers["expires"]) for message in messages] == [
        ([task_name], None)
    ] * 3


def test_duplicate_periodic_messages_run_task_once(monkeypatch, monotonic_clock):
    task_name, calls = tasks.requeue_stale_jobs.name, []
    monkeypatch.setattr(leases, "requeue_stale_jobs", lambda: calls.append(task_name))
    monkeypatch.setattr(site_app._duplicate_filters[task_name], "restarted_at", 0)
    for elapsed_seconds in (0, 0, 0, 3, 0):
        monotonic_clock.seconds += elapsed_seconds
        site_app.run_periodic_task(task_name)
    assert len(calls) == 2
