from django.utils import timezone

from challenge.jobs import Queue
from challenge.jobs.app import app, register_periodic_task
from challenge.nightly.actions import scheduling

# The import is lazy so that only the mining worker loads scikit-learn.
lazy from challenge.nightly.actions.mining import execute_mining_run


@app.task(name="nightly.mine")
def mine_course(run_id: int) -> None:
    execute_mining_run(run_id)


@app.task(name="nightly.start_runs")
def start_nightly_runs() -> None:
    scheduling.start_nightly_runs(timezone.now())


register_periodic_task(60, "nightly.start_runs", Queue.LIVE)
