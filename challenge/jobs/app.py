"""The Celery application. Each Django app's `tasks` module registers with it."""

from typing import Any

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError

from challenge.common.circuit_breaker import CircuitBreaker
from challenge.jobs import Queue
from challenge.jobs.clock import IntervalTimer

SEND_RETRY_POLICY: Any = {"max_retries": 1, "interval_start": 0}
_circuit_breaker = CircuitBreaker()
_duplicate_filters: dict[str, IntervalTimer] = {}

# Celery's Django fix-up would reconnect to the database for every task: see `worker`.
app = Celery("hintwise", fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_default_queue=Queue.BATCH.value,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    # Messages are acknowledged early, so this setting only suppresses a warning.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_scheduler="challenge.jobs.periodic:MonotonicScheduler",
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={
            # A request must not wait for a broker that is down.
            "socket_connect_timeout": 1,
            "socket_timeout": 2,
            # Each failed acknowledgement would leak a prefetch slot, until the worker stopped
            # consuming. `requeue_stale_jobs` already resends undelivered messages.
            "ack_emulation": False,
        },
        broker_channel_error_retry=True,
    )
else:
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="challenge.jobs.filesystem_transport:Transport",
        broker_transport_options={"directory": str(settings.HOME / "broker")},
    )


def send_task_message(task: str, ids: tuple[int, ...], queue: Queue) -> bool:
    if _circuit_breaker.is_open:
        return False
    try:
        with _circuit_breaker.record_failures(), app.producer_or_acquire() as producer:
            # By default kombu would block the request while it retried the connection.
            producer.connection.ensure_connection(max_retries=0)
            app.send_task(
                task, ids, queue=queue.value, producer=producer, retry_policy=SEND_RETRY_POLICY
            )
    except OperationalError:
        return False
    return True


def register_periodic_task(interval_seconds: float, task_name: str, queue: Queue) -> None:
    """Schedule `task_name` on `queue` at beat start-up and then every `interval_seconds`."""
    _duplicate_filters[task_name] = IntervalTimer(interval_seconds / 2)
    app.conf.beat_schedule[task_name] = {
        "task": "jobs.run_periodic_task",
        "args": (task_name,),
        "schedule": interval_seconds,
        "options": {"queue": queue.value},
    }


@app.task(name="jobs.run_periodic_task")
def run_periodic_task(task_name: str) -> None:
    """Run `task_name` unless it ran within half its interval, to discard a message backlog.

    Celery's `expires` would compare the wall clocks of beat and the worker, and drop every message
    while they differ.
    """
    if _duplicate_filters[task_name].restart_timer_if_due():
        app.tasks[task_name]()
