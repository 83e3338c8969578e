"""Per-topic metadata that is stored with a report when it is generated."""

from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from challenge.gradebook.models import Report


@dataclass(frozen=True)
class Link:
    title: str
    url: str


@dataclass(frozen=True)
class Mistake:
    title: str
    students: int


@dataclass(frozen=True)
class TopicMetadata:
    notes: tuple[Link, ...] = ()
    practice: tuple[Link, ...] = ()
    exam: tuple[Link, ...] = ()
    mistakes: tuple[Mistake, ...] = ()


@dataclass(frozen=True)
class ReportMetadata:
    topics: dict[str, TopicMetadata] = field(default_factory=dict)
    compared_with: datetime | None = None
    changes: tuple[float | None, ...] = ()
    """For each topic row, its discrepancy minus that of the baseline report."""
    practice_changes: dict[str, float] = field(default_factory=dict)


def load_report_metadata(report: Report) -> ReportMetadata:
    return msgspec.convert(report.stored_metadata, ReportMetadata)
