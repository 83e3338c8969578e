"""Discrepancy report types. A gap is practice score minus exam score, each in [0, 1]."""

from dataclasses import dataclass
from typing import Literal

# From Tran et al. (2023): clusters at or above this discrepancy count towards topic difficulty.
CLUSTER_THRESHOLD = 0.8
HISTOGRAM_BIN_COUNT = 10
# Statistics from fewer students are displayed but treated as inconclusive.
MIN_CONCLUSIVE_STUDENTS = 10

Group = Literal["high-low", "low-high", "other"]
Direction = Literal["exam-below", "exam-above", "neither"]

GROUP_NAMES: dict[Group, str] = {
    "high-low": "Practice high, exam low",
    "low-high": "Practice low, exam high",
    "other": "Other",
}


@dataclass(frozen=True)
class Point:
    """One scatter plot bin of students with similar practice and exam scores."""

    practice: float
    exam: float
    noise: bool
    students: int


@dataclass(frozen=True)
class TopicRow:
    """Statistics of one topic in one assessment pair. `low` and `high` bound 95% intervals."""

    topic: str
    formative: str
    summative: str
    students: int
    noise: int
    discrepancy: float | None
    """None when every student with both scores is noise."""
    low: float | None
    high: float | None
    discrepancy_all: float
    low_all: float | None
    high_all: float | None
    chance: float | None
    practice_mean: float
    exam_mean: float
    direction: Direction
    histogram: tuple[float, ...]
    """The fraction of clusters in each discrepancy bin."""
    share_over_threshold: float
    examined_with: tuple[str, ...]
    """Other topics with identical exam scores."""
    points: tuple[Point, ...]
    difficult: bool = False
    """True if `share_over_threshold` exceeds the mean for its exam."""
    rivals_top: bool = False
    """True for the leading row and rows statistically indistinguishable from it."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.topic, self.formative, self.summative

    @property
    def conclusive(self) -> bool:
        return self.students - self.noise >= MIN_CONCLUSIVE_STUDENTS


@dataclass(frozen=True)
class MatrixSummary:
    formative: str
    summative: str
    students: int
    clusters: int
    noise: int
    silhouette: float | None
    """None with fewer than two clusters."""


@dataclass(frozen=True)
class PracticeRow:
    topic: str
    students: int
    mean: float
    share_under_half: float


@dataclass(frozen=True)
class Outlier:
    """A student labelled as noise in more than one matrix."""

    student: str
    group: Group
    gap: float
    noise_in: int
    matrices: int


@dataclass(frozen=True)
class FlaggedStudent:
    """A student whose gap is large and consistent relative to the class."""

    student: str
    practice: float
    exam: float
    beyond_class: float
    """The student's mean gap after subtracting each matrix's median gap."""
    agreeing: int
    matrices: int


@dataclass(frozen=True)
class Report:
    students: int
    exams: tuple[str, ...]
    threshold: float
    topics: tuple[TopicRow, ...]
    """Sorted by descending discrepancy."""
    matrices: tuple[MatrixSummary, ...]
    practice: tuple[PracticeRow, ...]
    """Sorted by ascending mean."""
    talk_to: tuple[FlaggedStudent, ...]
    outliers: tuple[Outlier, ...]

    @property
    def leading(self) -> TopicRow | None:
        return next((row for row in self.topics if row.conclusive), None)
