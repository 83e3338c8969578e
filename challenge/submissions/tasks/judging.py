from challenge.jobs.app import app
from challenge.submissions.actions import judging, rejudging, running, slow_queue


@app.task(name="submissions.judge")
def judge_submission(submission_id: int) -> None:
    judging.judge_submission(submission_id)


@app.task(name="submissions.run")
def execute_run(run_id: int) -> None:
    running.execute_run(run_id)


@app.task(name="submissions.run_slow_slice")
def run_slow_slice() -> None:
    slow_queue.run_slow_slice()


@app.task(name="submissions.rejudge")
def continue_rejudge(rejudge_id: int) -> None:
    rejudging.continue_rejudge(rejudge_id)
