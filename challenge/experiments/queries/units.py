"""Map students to randomization units, and units to arms."""

import random
from collections.abc import Collection

from django.db.models import QuerySet

from challenge.courses.models import Enrolment
from challenge.experiments.models import Experiment, UnitKind

# A longer `IN` list could exceed the database's limit on parameters.
MAX_KEYS_PER_QUERY = 500


def build_unit_key(
    kind: str, student_id: int, school_id: int | None = None, classroom_id: int | None = None
) -> str:
    """Return the unit key. Use a per-student key if the id that `kind` requires is None."""
    if kind == UnitKind.SCHOOL and school_id is not None:
        return f"school-{school_id}"
    if kind == UnitKind.CLASS and classroom_id is not None:
        return f"class-{classroom_id}"
    return f"student-{student_id}"


def get_unit_key(kind: str, student: Enrolment) -> str:
    return build_unit_key(kind, student.pk, student.school_id, student.classroom_id)


def get_unit_keys(kind: str, students: QuerySet[Enrolment]) -> dict[int, str]:
    """Return the unit key of each of `students`, by enrolment id in ascending order."""
    rows = students.order_by("id").values_list("id", "school_id", "classroom_id")
    return {row[0]: build_unit_key(kind, *row) for row in rows}


def get_unit_arms(experiment: Experiment, keys: Collection[str]) -> dict[str, str]:
    """Return stored arms by unit key. The result may hold units other than `keys`."""
    units = experiment.units.all()
    if len(keys) < MAX_KEYS_PER_QUERY:
        units = units.filter(key__in=keys)
    return dict(units.values_list("key", "arm"))


def choose_late_arm(experiment: Experiment, key: str) -> str:
    """Return the seeded random arm for the unit `key`, which was added after the randomization."""
    return str(random.Random(f"{experiment.seed} {key}").choice(experiment.arms))


def preview_late_arm(experiment: Experiment, student: Enrolment) -> str:
    """Return the arm that `assign_late_joiner` would store for `student`."""
    key = get_unit_key(experiment.unit, student)
    return get_unit_arms(experiment, [key]).get(key) or choose_late_arm(experiment, key)
