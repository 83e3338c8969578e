"""Select the participants and randomize their units to arms at the end of the run-in."""

import math
from datetime import datetime

import numpy as np
from django.db import transaction

from challenge.common.bulk import insert_rows
from challenge.common.exceptions import UserError
from challenge.experiments.actions.assignment import Assignment, store_assignments
from challenge.experiments.consent import has_consent
from challenge.experiments.models import Entry, Experiment, Stage, Unit
from challenge.experiments.plans import UNIT_PLURALS, describe_unit_shortage
from challenge.experiments.queries.submissions import compute_means, load_submissions
from challenge.experiments.queries.units import get_unit_keys
from challenge.submissions.queries.committed import filter_committed_students
from mining.arrays import Integers
from mining.classic.ability import compute_ability_groups
from mining.classic.findings import ABILITIES
from mining.trials.assignment import assign_arms
from mining.trials.planning import compute_min_unit_count


def randomize_arms(experiment: Experiment, now: datetime) -> None:
    """Randomize and store the arms of `experiment`. Raise `UserError` if it has too few units."""
    assignments = _build_assignments(experiment, now)
    unit_keys, ability_counts = _count_abilities_by_unit(experiment, assignments)
    if len(unit_keys) < (min_unit_count := compute_min_unit_count(len(experiment.arms))):
        raise UserError(describe_unit_shortage(experiment, len(unit_keys), min_unit_count))
    allocation = assign_arms(
        ability_counts, len(experiment.arms), np.random.default_rng(experiment.seed)
    )
    arms = [experiment.arms[index] for index in allocation.arm]
    unit_values = zip(
        unit_keys, arms, allocation.block.tolist(), *ability_counts.T.tolist(), strict=True
    )
    rows = [(experiment.pk, *unit_row) for unit_row in unit_values]

    with transaction.atomic():
        if Experiment.objects.filter(pk=experiment.pk, stage=Stage.RUN_IN).update(
            stage=Stage.RUNNING, drawn_at=now, max_imbalance=allocation.tolerance, stale_since=now
        ):
            insert_rows(Unit, ["experiment_id", "key", "arm", "block", *ABILITIES], rows)
            store_assignments(experiment, assignments)
            event_text = (
                f"Drew {len(unit_keys):,} {UNIT_PLURALS[experiment.unit]} with seed "
                f"{experiment.seed}."
            )
            experiment.events.create(at=now, text=event_text)


def _build_assignments(experiment: Experiment, now: datetime) -> list[Assignment]:
    unit_keys = get_unit_keys(experiment.unit, filter_committed_students(experiment.course))
    submissions = load_submissions(experiment.course, list(unit_keys), now, [experiment.starts_at])
    practice_ids = experiment.course.questions.filter(exam=False).values_list("id", flat=True)
    attempt_summary = submissions.build_attempt_summary(list(practice_ids))
    baselines = compute_means(
        attempt_summary.sum_by_student(attempt_summary.marks),
        len(np.unique(attempt_summary.question)),
    )
    student_rows = zip(
        unit_keys.items(),
        submissions.find_active_students(period=0),
        compute_ability_groups(attempt_summary),
        baselines.tolist(),
        strict=True,
    )
    return [
        Assignment(
            pk,
            Entry.DRAWN,
            unit_key,
            ABILITIES[ability],
            None if math.isnan(baseline_mark) else baseline_mark,
        )
        if submitted_in_run_in
        else Assignment(pk, Entry.LEFT_OUT)
        for (pk, unit_key), submitted_in_run_in, ability, baseline_mark in student_rows
    ]


def _count_abilities_by_unit(
    experiment: Experiment, assignments: list[Assignment]
) -> tuple[list[str], Integers]:
    """Return the unit keys in `assignments` and their counts of consenting students by ability."""
    consent_answers = dict(
        experiment.participants.exclude(agreed=None).values_list("enrolment", "agreed")
    )
    counts_by_unit: dict[str, list[int]] = {}
    for assignment in assignments:
        has_agreed = consent_answers.get(assignment.enrolment_id)
        if assignment.entry == Entry.DRAWN and has_consent(experiment.consent, has_agreed):
            group_index = ABILITIES.index(assignment.ability)
            counts_by_unit.setdefault(assignment.unit, [0] * len(ABILITIES))[group_index] += 1
    return list(counts_by_unit), np.array(list(counts_by_unit.values()), dtype=np.int64)
