"""Store each student's arm. An assignment is immutable: the first write wins."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from challenge.common.bulk import insert_rows
from challenge.courses.models import Enrolment
from challenge.experiments.models import Entry, Experiment, Participant, Unit
from challenge.experiments.queries.units import (
    choose_late_arm,
    get_unit_arms,
    get_unit_key,
    get_unit_keys,
)
from challenge.submissions.queries.committed import filter_committed_students


class Assignment(NamedTuple):
    enrolment_id: int
    entry: str
    unit: str = ""
    ability: str = ""
    baseline: float | None = None


@transaction.atomic
def store_assignments(experiment: Experiment, assignments: Sequence[Assignment]) -> None:
    """Store `assignments` with the arms of their units, preserving consent answers."""
    unit_keys = sorted({assignment.unit for assignment in assignments} - {""})
    arms_by_unit = get_unit_arms(experiment, unit_keys)
    if new_unit_keys := [unit_key for unit_key in unit_keys if unit_key not in arms_by_unit]:
        unit_rows = [
            (experiment.pk, unit_key, choose_late_arm(experiment, unit_key))
            for unit_key in new_unit_keys
        ]
        insert_rows(Unit, ["experiment_id", "key", "arm"], unit_rows)
        arms_by_unit = get_unit_arms(experiment, unit_keys)

    columns = ["experiment_id", *Assignment._fields, "arm"]
    update_sql = ", ".join(f"{column} = excluded.{column}" for column in columns[2:])
    insert_rows(
        Participant,
        columns,
        [
            (experiment.pk, *assignment, arms_by_unit.get(assignment.unit, ""))
            for assignment in assignments
        ],
        f"(experiment_id, enrolment_id) DO UPDATE SET {update_sql} "
        f"WHERE {Participant._meta.db_table}.entry = ''",
    )


def assign_late_joiner(experiment: Experiment, student: Enrolment) -> str:
    """Assign `student` to the arm of their unit, and return the stored arm."""
    key = get_unit_key(experiment.unit, student)
    store_assignments(experiment, [Assignment(student.pk, Entry.LATE, key)])
    return experiment.participants.get(enrolment=student).arm


def assign_late_joiners(experiment: Experiment) -> None:
    """Assign an arm to every unassigned student in the course of `experiment`."""
    assigned_ids = experiment.participants.exclude(entry="").values("enrolment_id")
    unassigned_students = filter_committed_students(experiment.course).exclude(id__in=assigned_ids)
    if unit_keys_by_id := get_unit_keys(experiment.unit, unassigned_students):
        store_assignments(
            experiment,
            [Assignment(pk, Entry.LATE, unit_key) for pk, unit_key in unit_keys_by_id.items()],
        )
