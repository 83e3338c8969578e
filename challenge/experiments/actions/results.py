"""Stores an experiment's measurements and results.

After the end, each student's `Measurement` is frozen as soon as all their submissions have
verdicts. Later results reuse the frozen rows, so only a withdrawal or an erasure changes them.
"""

from datetime import datetime

import msgspec
import pandas as pd
from django.db import transaction

from challenge.common.bulk import insert_rows
from challenge.experiments.actions.assignment import assign_late_joiners
from challenge.experiments.analysis import Trial, compute_results
from challenge.experiments.consent import build_consent_filter
from challenge.experiments.models import Entry, Experiment, Measurement, Stage
from challenge.experiments.queries.measurements import (
    load_allocation,
    load_frozen_measurements,
    load_participants,
    measure_students,
)
from challenge.experiments.queries.scope import get_outcome_scope
from challenge.experiments.queries.submissions import get_students_awaiting_verdicts


def refresh_results(experiment: Experiment, now: datetime) -> None:
    if experiment.stage == Stage.RUNNING:
        assign_late_joiners(experiment)
    has_ended, end_time = experiment.ended_at is not None, experiment.ended_at or now
    scope = experiment.frozen_scope or get_outcome_scope(experiment, end_time)
    participants = load_participants(experiment)
    frozen_measurements = load_frozen_measurements(experiment)
    unfrozen_participants = participants[
        participants.is_participating & ~participants.index.isin(frozen_measurements.index)
    ]
    # Query pending verdicts before the marks, so that a concurrently stored verdict is not missed.
    is_pending = unfrozen_participants.index.isin(
        get_students_awaiting_verdicts(experiment.course, end_time)
    )
    new_measurements = measure_students(experiment, unfrozen_participants, scope, end_time)
    awaits_verdicts = has_ended and bool(is_pending.any())

    results = compute_results(
        Trial(experiment, *load_allocation(experiment)),
        participants,
        pd.concat([frozen_measurements, new_measurements]),
        scope,
        until=end_time,
        is_final=experiment.is_final and not awaits_verdicts,
        left_out_count=experiment.participants.filter(entry=Entry.LEFT_OUT).count(),
    )
    new_rows = new_measurements.assign(
        participant_id=unfrozen_participants.id, is_frozen=has_ended & ~is_pending
    )

    with transaction.atomic():
        locked_experiment = Experiment.objects.select_for_update().get(pk=experiment.pk)
        if (
            locked_experiment.analysed_at != experiment.analysed_at
            or locked_experiment.stage != experiment.stage
        ):
            return
        _replace_unfrozen_measurements(experiment, new_rows)
        locked_experiment.stored_results, locked_experiment.analysed_at = (
            msgspec.to_builtins(results),
            now,
        )
        locked_experiment.stored_scope = msgspec.to_builtins(scope) if has_ended else None
        # A withdrawal during this run changes `stale_since`, and needs another run.
        if locked_experiment.stale_since == experiment.stale_since and not awaits_verdicts:
            locked_experiment.stale_since = None
        locked_experiment.save(
            update_fields=["stored_results", "analysed_at", "stored_scope", "stale_since"]
        )


def _replace_unfrozen_measurements(experiment: Experiment, rows: pd.DataFrame) -> None:
    """Replace the unfrozen measurements of `experiment` with `rows`.

    Frozen measurements of students who have withdrawn are deleted too.
    """
    consenting_participants = experiment.participants.filter(build_consent_filter(experiment))
    stored_measurements = Measurement.objects.filter(participant__experiment=experiment)
    stored_measurements.exclude(is_frozen=True, participant__in=consenting_participants).delete()
    measurement_records = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
    insert_rows(Measurement, list(rows.columns), measurement_records)
