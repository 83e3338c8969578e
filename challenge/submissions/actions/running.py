"""Runs a program on the student's own input."""

from dataclasses import replace

import msgspec

from challenge.courses.queries.catalogue import get_catalogue
from challenge.jobs.leases import Lease
from challenge.submissions.actions.judging import hold_judging_lease
from challenge.submissions.models import Run, Status
from challenge.submissions.programs import jobs
from challenge.submissions.programs.sandbox import get_shared_judge
from judge import Budget, CaseKind


def execute_run(run_id: int) -> None:
    """Execute `run_id`, and move it to the slow queue if it exceeds `LIVE_BUDGET`."""
    if lease := jobs.LIVE_RUN_JOB.claim_job(run_id):
        execute_leased_run(lease, jobs.LIVE_BUDGET)


def execute_leased_run(lease: Lease[Run], budget: Budget) -> None:
    run = lease.job
    with hold_judging_lease(lease):
        spec = get_catalogue(run.enrolment.course).get_body(run.question_id).spec
        capped_spec = replace(spec, limits=budget.cap_limits(spec.limits))
        kind = CaseKind.CALL if any(case.is_call for case in spec.cases) else CaseKind.STDIN
        outcome = get_shared_judge().run(run.code, capped_spec, run.given, kind=kind)
        if outcome.kind == "time-limit" and capped_spec.limits != spec.limits:
            lease.requeue_job(jobs.SLOW_RUN_JOB, is_slow=True)
        else:
            lease.update_job(status=Status.JUDGED, stored_outcome=msgspec.to_builtins(outcome))
