from challenge.jobs.app import app
from challenge.privacy.actions import scrubbing


@app.task(name=scrubbing.SCRUB_JOB.task)
def scrub_database_when_idle(erasure_id: int) -> None:
    scrubbing.scrub_database_when_idle(erasure_id)
