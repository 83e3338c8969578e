from django.utils import timezone

from challenge.idempotency import actions
from challenge.jobs import Queue
from challenge.jobs.app import app, register_periodic_task


@app.task(name="idempotency.delete_expired_requests")
def delete_expired_requests() -> None:
    actions.delete_expired_requests(timezone.now())


register_periodic_task(10 * 60, "idempotency.delete_expired_requests", Queue.BATCH)
