from challenge.jobs.app import app
from challenge.submissions.actions import diagnosing


@app.task(name="submissions.diagnose")
def diagnose_submission(submission_id: int) -> None:
    diagnosing.ensure_static_diagnosis(submission_id)


@app.task(name="submissions.search")
def execute_search(submission_id: int) -> None:
    diagnosing.execute_search(submission_id)
