"""The data frames that the analysis reads. Each is indexed by enrolment id, in ascending order."""

from datetime import datetime

import numpy as np
import pandas as pd
from django.db.models import Count, F, Q

from challenge.courses.queries import get_students
from challenge.experiments.consent import has_consent
from challenge.experiments.models import MEASUREMENT_DETAILS, MEASURES, Experiment, Measurement
from challenge.experiments.queries.scope import get_week_starts
from challenge.experiments.queries.submissions import (
    compute_means,
    load_submissions,
    sum_exam_marks,
)
from challenge.experiments.queries.units import get_unit_arms, get_unit_keys
from challenge.experiments.results import OutcomeScope
from challenge.submissions.models import HintDecision, HintStatus
from mining.classic.findings import ABILITIES
from mining.trials.assignment import Randomization

MEASUREMENT_DTYPES = (
    dict.fromkeys(MEASURES, "float64")
    | dict.fromkeys(MEASUREMENT_DETAILS, "int64")
    | {"has_moved": "bool"}
)


def load_participants(experiment: Experiment) -> pd.DataFrame:
    """Return the participants of `experiment` with an arm, including non-consenting students."""
    columns = ["enrolment_id", "id", "entry", "unit", "arm", "ability", "baseline"]
    assigned_participants = experiment.participants.exclude(arm="").order_by("enrolment_id")
    rows = [
        (
            *values,
            has_consent(experiment.consent, has_agreed),
            has_agreed is False and answered_at >= experiment.drawn_at,
        )
        for *values, has_agreed, answered_at in assigned_participants.values_list(
            *columns, "agreed", "answered_at"
        )
    ]
    frame = pd.DataFrame(rows, columns=[*columns, "is_participating", "withdrew"])
    dtypes = {"baseline": float, "is_participating": bool, "withdrew": bool}
    return frame.astype(dtypes).set_index("enrolment_id")


def load_allocation(experiment: Experiment) -> tuple[dict[str, int], Randomization]:
    """Return the unit indexes by key, and the stored randomization of `experiment`."""
    unit_rows = list(experiment.units.order_by("id").values_list("key", "arm", "block", *ABILITIES))
    # Assign each unit with no `block` (a late joiner) to a singleton block.
    block_indexes = [
        len(unit_rows) + index if unit_row[2] is None else unit_row[2]
        for index, unit_row in enumerate(unit_rows)
    ]
    allocation = Randomization(
        arm=np.array([experiment.arms.index(unit_row[1]) for unit_row in unit_rows]),
        block=np.array(block_indexes),
        counts=np.array([unit_row[3:] for unit_row in unit_rows]),
        arms=len(experiment.arms),
        tolerance=experiment.max_imbalance,
    )
    return {unit_row[0]: index for index, unit_row in enumerate(unit_rows)}, allocation


def load_frozen_measurements(experiment: Experiment) -> pd.DataFrame:
    measurements = Measurement.objects.filter(participant__experiment=experiment, is_frozen=True)
    rows = list(measurements.values_list("participant__enrolment_id", *MEASUREMENT_DTYPES))
    frame = pd.DataFrame(rows, columns=["enrolment_id", *MEASUREMENT_DTYPES])
    return frame.astype(MEASUREMENT_DTYPES).set_index("enrolment_id").sort_index()


def measure_students(
    experiment: Experiment, students: pd.DataFrame, scope: OutcomeScope, end_time: datetime
) -> pd.DataFrame:
    """Compute the `Measurement` fields of `students`, which are rows of `load_participants`."""
    if students.empty:
        return pd.DataFrame(columns=list(MEASUREMENT_DTYPES)).astype(MEASUREMENT_DTYPES)
    course, student_ids = experiment.course, students.index.tolist()
    week_starts = get_week_starts(experiment, end_time)
    submissions = load_submissions(course, student_ids, end_time, week_starts)
    attempt_summary = submissions.build_attempt_summary(scope.practice_ids)
    practice_totals = attempt_summary.sum_by_student(attempt_summary.marks)
    exam_totals = sum_exam_marks(course, student_ids, end_time, scope.exam_ids)
    week_indexes = np.arange(len(week_starts), dtype=np.int64)
    is_active = np.column_stack(
        [submissions.find_active_students(week_index) for week_index in week_indexes.tolist()]
    )

    current_unit_keys = get_unit_keys(experiment.unit, get_students(course))
    unit_arms = get_unit_arms(experiment, set(current_unit_keys.values()))
    current_arms = students.index.to_series().map(current_unit_keys).map(unit_arms)
    measurements = _count_hints(experiment, end_time).reindex(students.index, fill_value=0)
    return measurements.assign(
        practice=compute_means(practice_totals, scope.practice_count),
        tried=compute_means(practice_totals, attempt_summary.sum_by_student()),
        exam=compute_means(exam_totals, scope.exam_count),
        active_weeks=is_active.sum(axis=1),
        active_week_mask=is_active @ (1 << week_indexes),
        has_moved=current_arms.notna() & (current_arms != students.arm),
    ).astype(MEASUREMENT_DTYPES)[list(MEASUREMENT_DTYPES)]


def _count_hints(experiment: Experiment, end_time: datetime) -> pd.DataFrame:
    period = (experiment.drawn_at, end_time)
    is_shown = Q(status=HintStatus.SHOWN, shown_at__range=period)
    is_withheld = Q(status=HintStatus.WITHHELD, created_at__range=period)
    filters = {
        "hints_shown": is_shown,
        "hints_followed": is_shown & Q(followed=True),
        "hints_withheld": is_withheld,
        "hints_rated": is_shown & Q(helpful__isnull=False),
        "hints_helpful": is_shown & Q(helpful=True),
        "hints_in_arm": is_shown & Q(policy=F("arm")),
    }
    rows = (
        HintDecision.objects.filter(is_shown | is_withheld, question__course=experiment.course)
        .values("enrolment_id")
        .annotate(**{name: Count("id", filter=condition) for name, condition in filters.items()})
    )
    frame = pd.DataFrame(list(rows), columns=["enrolment_id", *filters], dtype=np.int64)
    return frame.set_index("enrolment_id")
