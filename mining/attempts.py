"""A course's submission log in columnar form: the input of every mining algorithm."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Difficulty = Literal["easy", "medium", "hard"]


@dataclass(frozen=True)
class QuestionFacts:
    slug: str
    topics: tuple[str, ...]
    week: int = 1
    estimate: Difficulty | None = None
    """The author's difficulty estimate."""
    released: bool = True
    closed: bool = False


@dataclass(frozen=True)
class TopicFacts:
    slug: str
    area: str


@dataclass(frozen=True)
class Attempts:
    """One row per marked submission. Each student's rows are in chronological order."""

    students: tuple[str, ...]
    questions: tuple[QuestionFacts, ...]
    topics: tuple[TopicFacts, ...]
    """In teaching order."""
    student: NDArray[np.int32]
    """Indices into `students`."""
    question: NDArray[np.int32]
    """Indices into `questions`."""
    passed: NDArray[np.bool_]
    time: NDArray[np.float64]
    """Seconds since the epoch, or NaN if the timestamp is missing."""
    diagnosed: NDArray[np.int32]
    """Index into `topics` of a failure's first diagnosed topic, or -1."""

    def __len__(self) -> int:
        return len(self.passed)
