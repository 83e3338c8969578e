"""Analyze an external trial from a file with one row per student."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from challenge.common.exceptions import UserError
from challenge.tables import Table, read_table
from mining.arrays import Floats, Integers
from mining.trials.assignment import Randomization
from mining.trials.comparison import Outcomes, compare_arms, summarize_arm
from mining.trials.results import ArmSummary, Comparison, apply_holm_correction

MAX_ARMS = 20
MAX_MAGNITUDE = 1e100


@dataclass(frozen=True)
class Columns:
    outcome: str
    arm: str
    unit: str
    baseline: str | None = None


@dataclass(frozen=True)
class Analysis:
    control: str
    arms: dict[str, ArmSummary]
    comparisons: dict[str, Comparison]
    without_outcome: int
    without_baseline: int


def analyze_file(
    path: Path, columns: Columns, control: str, encoding: str | None = None
) -> Analysis:
    column_names = [columns.outcome, columns.arm, columns.unit, *filter(None, [columns.baseline])]
    if len(set(column_names)) < len(column_names):
        raise UserError("The outcome, arm, unit and baseline must be different columns.")
    table = read_table(path, required=column_names, encoding=encoding)
    if not len(table):
        raise UserError(f"{table.name} has no students.")

    arms, arm_indexes = _encode_labels(table, columns.arm)
    control_index = _find_control_index(arms, control, columns.arm)
    units, unit_indexes = _encode_labels(table, columns.unit)
    first_row_indexes = np.unique(unit_indexes, return_index=True)[1]
    conflicting_row_indexes = np.flatnonzero(
        arm_indexes != arm_indexes[first_row_indexes][unit_indexes]
    )
    if len(conflicting_row_indexes):
        row_index = int(conflicting_row_indexes[0])
        first_row_index = first_row_indexes[unit_indexes[row_index]]
        arm, first_arm = arms[arm_indexes[row_index]], arms[arm_indexes[first_row_index]]
        raise table.build_cell_error(
            row_index,
            columns.arm,
            f'{columns.unit} "{units[unit_indexes[row_index]]}" is in "{arm}" here but in '
            f'"{first_arm}" in row {table.row_numbers[first_row_index]}. Each unit belongs to '
            "one arm: correct the row, or give --unit the column that was really randomised.",
        )

    outcome_values = _read_numbers(table, columns.outcome)
    baselines = _read_numbers(table, columns.baseline) if columns.baseline else None
    # Sort canonically, so that floating-point results do not depend on the file's row order.
    sort_indexes = np.lexsort(
        (outcome_values if baselines is None else baselines, outcome_values, unit_indexes)
    )
    outcomes = Outcomes(
        unit_indexes[sort_indexes],
        outcome_values[sort_indexes],
        None if baselines is None else baselines[sort_indexes],
    )
    allocation = Randomization.create_unrestricted(arm_indexes[first_row_indexes], len(arms))
    treatment_indexes = [index for index in range(len(arms)) if index != control_index]
    results = [
        compare_arms(allocation, outcomes, index, control_index, np.random.default_rng(0))
        for index in treatment_indexes
    ]
    return Analysis(
        control=arms[control_index],
        arms={name: summarize_arm(allocation, outcomes, index) for index, name in enumerate(arms)},
        comparisons=dict(
            zip(
                (arms[index] for index in treatment_indexes),
                apply_holm_correction(results),
                strict=True,
            )
        ),
        without_outcome=int(np.isnan(outcome_values).sum()),
        without_baseline=0
        if baselines is None
        else int(np.isnan(baselines[~np.isnan(outcome_values)]).sum()),
    )


def _encode_labels(table: Table, column: str) -> tuple[list[str], Integers]:
    """Return the distinct labels of `column`, ignoring case, and each row's label index."""
    cells = table.parse_strings(column, required=True)
    labels_by_key = {cell.casefold(): cell for cell in sorted(set(cells))}
    indexes_by_key = {key: index for index, key in enumerate(sorted(labels_by_key))}
    return [labels_by_key[key] for key in indexes_by_key], np.array(
        [indexes_by_key[cell.casefold()] for cell in cells]
    )


def _find_control_index(arms: Sequence[str], control: str, column: str) -> int:
    if len(arms) > MAX_ARMS:
        raise UserError(f'Column "{column}" names {len(arms):,} arms. The limit is {MAX_ARMS}.')
    casefolded_arms = [arm.casefold() for arm in arms]
    if (key := control.strip().casefold()) not in casefolded_arms:
        raise UserError(f'No student is in the arm "{control}". The arms are: {", ".join(arms)}.')
    if len(arms) == 1:
        raise UserError(f'Every student is in the arm "{control}", so there is nothing to compare.')
    return casefolded_arms.index(key)


def _read_numbers(table: Table, column: str) -> Floats:
    numbers = np.array(table.parse_numbers(column), dtype=np.float64)
    if np.isnan(numbers).all():
        raise UserError(f'{table.name} has no numbers in column "{column}".')
    if len(oversized_row_indexes := np.flatnonzero(np.abs(numbers) > MAX_MAGNITUDE)):
        raise table.build_cell_error(
            int(oversized_row_indexes[0]), column, "the number is too large to be a result."
        )
    return numbers
