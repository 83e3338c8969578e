"""Look up a student's hint policy during an experiment. This runs on every hint request."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from challenge.common.sql import fetch_rows
from challenge.courses.models import Enrolment
from challenge.experiments.actions.assignment import assign_late_joiner
from challenge.experiments.consent import has_consent
from challenge.experiments.models import Experiment, Stage
from challenge.experiments.queries.units import preview_late_arm

# Raw SQL, because building this query with the ORM takes many times longer than executing it.
TREATMENT_SQL = f"""
    SELECT e.id, e.stage, e.consent, e.course_policy, e.give_up_point, p.entry, p.arm, p.agreed
    FROM experiments_experiment e
    LEFT JOIN experiments_participant p ON p.experiment_id = e.id AND p.enrolment_id = %s
    WHERE e.course_id = %s AND e.stage IN ('{Stage.RUN_IN}', '{Stage.RUNNING}') AND e.ends_at > %s
"""


@dataclass(frozen=True)
class Treatment:
    arm: str
    """The arm's policy name. Empty during the run-in and for a non-participant."""
    policy: str
    """`arm` if it is set, otherwise `course_policy`."""
    course_policy: str
    give_up_point: float
    """Frozen at the start of the run-in, like `course_policy`."""


class _TreatmentRow(NamedTuple):
    experiment_id: int
    stage: str
    consent: str
    course_policy: str
    give_up_point: float
    entry: str | None
    arm: str | None
    agreed: bool | None


def get_treatment(enrolment: Enrolment, now: datetime, *, store: bool = True) -> Treatment | None:
    """Return the treatment of `enrolment`, or None if no experiment applies at `now`.

    This runs one query, except for an unassigned late joiner, whose arm is saved if `store` is
    true.
    """
    if enrolment.is_teacher:
        return None
    timestamp = connection.ops.adapt_datetimefield_value(now)
    if not (rows := fetch_rows(TREATMENT_SQL, enrolment.pk, enrolment.course_id, timestamp)):
        return None
    row = _TreatmentRow(*rows[0])

    arm = row.arm or ""
    if row.stage == Stage.RUNNING and not row.entry:
        experiment = Experiment.objects.get(pk=row.experiment_id)
        arm = (assign_late_joiner if store else preview_late_arm)(experiment, enrolment)
    if not has_consent(row.consent, row.agreed):
        arm = ""
    return Treatment(arm, arm or row.course_policy, row.course_policy, row.give_up_point)
