"""Input record types for a discrepancy report."""

from typing import NamedTuple


class Item(NamedTuple):
    """A scored unit of an assessment, such as a question or an entire lab."""

    assessment: str
    summative: bool
    name: str
    topics: tuple[str, ...]


Record = tuple[str, Item, float, float, float]
"""(student id, item, score in [0, 1], time earned, time replaced by a later score).

Times are seconds since the epoch, or NaN if unknown or not replaced.
"""
