from django.utils import timezone

from challenge.experiments import actions
from challenge.jobs import Queue
from challenge.jobs.app import app, register_periodic_task


@app.task(name="experiments.advance")
def advance_experiments() -> None:
    actions.advance_experiments(timezone.now())


register_periodic_task(60, "experiments.advance", Queue.BATCH)
