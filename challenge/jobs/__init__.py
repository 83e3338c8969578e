"""Background work. A message only wakes a worker: the job's state is a row in the database."""

import logging
from enum import StrEnum

from django.db import transaction
lazy from kombu.exceptions import OperationalError

# Celery is slow to import, and most commands never send anything.
lazy import challenge.jobs.app as celery_app

logger = logging.getLogger(__name__)


class Queue(StrEnum):
    LIVE = "live"
    """Latency-sensitive tasks: judging and `requeue_stale_jobs`."""
    SLOW = "slow"
    """Programs that exceeded the live queue's time budget, mostly infinite loops."""
    DIAGNOSIS = "diagnosis"
    BATCH = "batch"
    """Mining, reports and rejudging."""


def enqueue_task(task: str, *ids: int, queue: Queue) -> None:
    """Send `task` on commit. If the broker is down, `requeue_stale_jobs` sends it later."""

    def send_message() -> None:
        if not celery_app.send_task_message(task, ids, queue):
            logger.warning("The broker is down, so %s will be resent later.", task)

    transaction.on_commit(send_message, robust=True)


def is_broker_available() -> bool:
    try:
        with celery_app.app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True
