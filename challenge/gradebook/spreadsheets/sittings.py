"""Selects the effective sitting when a student has several for one assessment."""

from collections.abc import Mapping, Sequence
from typing import Literal

from challenge.gradebook.scores_file import Mark
from mining.discrepancy.records import Item

ResitRule = Literal["latest", "best", "first", "separate"]
Sitting = dict[Item, Mark]
"""All items of one sitting, including those for which the student has no score."""


def is_attended(sitting: Sitting) -> bool:
    return any(mark.fraction is not None for mark in sitting.values())


def apply_resit_rule(
    sittings: Sequence[Sitting], rule: ResitRule, maxima: Sequence[Mapping[Item, float]]
) -> Sitting:
    """Return the effective marks under `rule`. `sittings` is chronological and parallel to
    `maxima`.

    A sitting is selected as a whole, so marks from different sittings are never combined.
    """
    match rule:
        case "first":
            return sittings[0]
        case "latest":
            return sittings[-1]
        case "best":
            fractions = [_compute_fraction(*pair) for pair in zip(sittings, maxima, strict=True)]
            return sittings[fractions.index(max(fractions))]
        case "separate":
            return sittings[0] | {
                item._replace(assessment=f"{item.assessment}, sitting {sitting_number}"): mark
                for sitting_number, sitting in enumerate(sittings[1:], 2)
                for item, mark in sitting.items()
                if mark.fraction is not None
            }


def _compute_fraction(sitting: Sitting, maxima: Mapping[Item, float]) -> float:
    """Return the points scored in `sitting` as a fraction of its total, which varies by sitting."""
    earned_points = sum(maxima[item] * (mark.fraction or 0) for item, mark in sitting.items())
    return round(earned_points / sum(maxima[item] for item in sitting), 12)
