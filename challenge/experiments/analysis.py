"""Compute an experiment's results from its measurements, without database queries."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

import numpy as np
import pandas as pd

from challenge.courses.models import Policy
from challenge.experiments.models import MEASURES, Entry, Experiment
from challenge.experiments.results import (
    ArmResults,
    Balance,
    Contrast,
    Finding,
    HintUse,
    OutcomeScope,
    Results,
)
from mining.classic.findings import ABILITIES
from mining.trials.assignment import POOL, Randomization
from mining.trials.comparison import Outcomes, compare_arms, summarize_arm
from mining.trials.results import Comparison, Difference, apply_holm_correction


@dataclass(frozen=True)
class Trial:
    experiment: Experiment
    unit_indexes: dict[str, int]
    allocation: Randomization

    def compare_arms(
        self, students: pd.DataFrame, outcome: str, ability: str | None = None, adjust: bool = True
    ) -> Finding:
        if ability:
            students = students[students.ability == ability]
        outcomes = Outcomes(
            students.unit_index.to_numpy(np.int64),
            students[outcome].to_numpy(np.float64),
            students.baseline.to_numpy(np.float64) if adjust else None,
        )
        # Seed a reproducible random stream that is independent of the randomization's stream.
        rng = np.random.default_rng([self.experiment.seed or 0, 1])
        arms = list(enumerate(self.experiment.arms))
        return Finding(
            outcome,
            ability,
            [summarize_arm(self.allocation, outcomes, index) for index, _ in arms],
            [
                _build_contrast(arm, compare_arms(self.allocation, outcomes, index, 0, rng))
                for index, arm in arms[1:]
            ],
        )


def compute_results(
    trial: Trial,
    participants: pd.DataFrame,
    measurements: pd.DataFrame,
    scope: OutcomeScope,
    *,
    until: datetime,
    is_final: bool,
    left_out_count: int,
) -> Results:
    """Compute `Results`. `measurements` needs a row for each consenting row of `participants`."""
    arms, outcome = trial.experiment.arms, trial.experiment.outcome
    assigned_students = participants.assign(
        unit_index=participants.unit.map(trial.unit_indexes),
        left_study=~participants.is_participating,
    )
    analysed_students = assigned_students[assigned_students.is_participating].join(measurements)
    analysed_students = analysed_students.assign(inactive=analysed_students.active_weeks == 0)

    # If an arm has no hints, `hints_shown` differs by design and is not tested.
    excluded_outcomes = {outcome, "hints_shown" if Policy.NONE in arms else None}
    secondary_findings = [
        trial.compare_arms(analysed_students, name)
        for name in MEASURES
        if name not in excluded_outcomes
    ]
    secondary_findings += [
        trial.compare_arms(analysed_students, outcome, group) for group in ABILITIES
    ]
    drop_out_findings = [
        trial.compare_arms(analysed_students, "inactive", adjust=False),
        trial.compare_arms(assigned_students, "left_study", adjust=False),
    ]
    return Results(
        final=is_final,
        until=until,
        practice_questions=scope.practice_count,
        exam_questions=scope.exam_count,
        left_out=left_out_count,
        matched=POOL not in trial.allocation.block,
        arms=[
            _summarize_arm(
                arm,
                assigned_students[assigned_students.arm == arm],
                analysed_students[analysed_students.arm == arm],
                _compute_balance(analysed_students, arm, control=arms[0]),
                scope.week_count,
            )
            for arm in arms
        ],
        primary=_correct_p_values([trial.compare_arms(analysed_students, outcome)])[0],
        unadjusted=_correct_p_values(
            [trial.compare_arms(analysed_students, outcome, adjust=False)]
        )[0],
        secondary=_correct_p_values(secondary_findings),
        drop_out=_correct_p_values(drop_out_findings),
    )


def _build_contrast(arm: str, result: Comparison) -> Contrast:
    if isinstance(result, Difference):
        return Contrast(arm, result, None)
    return Contrast(arm, None, result)


def _correct_p_values(findings: list[Finding]) -> list[Finding]:
    """Apply Holm's correction to all the contrasts in `findings` as one family."""
    contrast_family = [contrast for finding in findings for contrast in finding.contrasts]
    corrected_results = apply_holm_correction([contrast.result for contrast in contrast_family])
    contrasts = map(
        _build_contrast,
        (contrast.arm for contrast in contrast_family),
        corrected_results,
        strict=True,
    )
    return [
        replace(finding, contrasts=list(islice(contrasts, len(finding.contrasts))))
        for finding in findings
    ]


def _summarize_arm(
    policy: str,
    assigned_students: pd.DataFrame,
    analysed_students: pd.DataFrame,
    balance: Balance,
    week_count: int,
) -> ArmResults:
    week_masks = analysed_students.active_week_mask.to_numpy(np.int64)
    return ArmResults(
        policy=policy,
        balance=balance,
        assigned=len(assigned_students),
        late=int((assigned_students.entry == Entry.LATE).sum()),
        declined=int((assigned_students.left_study & ~assigned_students.withdrew).sum()),
        withdrew=int(assigned_students.withdrew.sum()),
        analysed=len(analysed_students),
        inactive=int(analysed_students.inactive.sum()),
        moved=int(analysed_students.has_moved.sum()),
        active_by_week=[int((week_masks >> week & 1).sum()) for week in range(week_count)],
        hints=HintUse(
            students=int((analysed_students.hints_shown > 0).sum()),
            shown=int(analysed_students.hints_shown.sum()),
            followed=int(analysed_students.hints_followed.sum()),
            withheld=int(analysed_students.hints_withheld.sum()),
            rated=int(analysed_students.hints_rated.sum()),
            helpful=int(analysed_students.hints_helpful.sum()),
            contaminated=int(
                (analysed_students.hints_shown > analysed_students.hints_in_arm).sum()
            ),
        ),
    )


def _compute_balance(analysed_students: pd.DataFrame, policy: str, control: str) -> Balance:
    arm_students = analysed_students[analysed_students.arm == policy]
    mean, standard_deviation = (
        float(arm_students.baseline.mean()),
        float(analysed_students.baseline.std()),
    )
    mean_difference = mean - float(
        analysed_students.baseline[analysed_students.arm == control].mean()
    )
    return Balance(
        units=int(arm_students.unit.nunique()),
        students=len(arm_students),
        **{group: int((arm_students.ability == group).sum()) for group in ABILITIES},
        baseline=None if math.isnan(mean) else mean,
        baseline_gap=mean_difference / standard_deviation
        if standard_deviation > 0 and not math.isnan(mean_difference)
        else None,
    )
