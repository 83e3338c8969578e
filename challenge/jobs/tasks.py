from challenge.jobs import Queue, leases
from challenge.jobs.app import app, register_periodic_task


@app.task(name="jobs.requeue_stale_jobs")
def requeue_stale_jobs() -> None:
    leases.requeue_stale_jobs()


register_periodic_task(3, "jobs.requeue_stale_jobs", Queue.LIVE)
