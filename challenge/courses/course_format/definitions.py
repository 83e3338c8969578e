"""The parsed and validated contents of a course directory."""

from dataclasses import dataclass, field
from datetime import datetime

from challenge.courses.content.topics import TopicEntry
from judge.spec import Spec

DIFFICULTIES = ("easy", "medium", "hard")
DEFAULT_EXAM_ATTEMPTS = 3


@dataclass(frozen=True)
class WrongProgram:
    """A typical incorrect program, which must fail at least one case."""

    name: str
    source: str


@dataclass(frozen=True)
class QuestionDefinition:
    slug: str
    title: str
    week: int
    topics: tuple[str, ...] = ()
    statement: str = ""
    solution: str = ""
    spec: Spec = field(default_factory=Spec)
    difficulty: str = ""
    """The author's estimate, or an empty string."""
    exam: bool = False
    attempts: int = DEFAULT_EXAM_ATTEMPTS
    """The attempt limit. It applies only if `exam` is true."""
    hint: str = ""
    wrong: tuple[WrongProgram, ...] = ()


@dataclass(frozen=True)
class WeekDates:
    number: int
    opens: datetime | None = None
    closes: datetime | None = None
    exam_opens: datetime | None = None
    exam_closes: datetime | None = None


@dataclass(frozen=True)
class NotesFile:
    slug: str
    text: str


@dataclass(frozen=True)
class CourseDefinition:
    slug: str
    title: str
    timezone: str
    weeks: tuple[WeekDates, ...] = ()
    """The weeks listed in course.toml. A question's week need not be listed."""
    topics: tuple[TopicEntry, ...] = ()
    """The custom topics, excluding the built-in ones."""
    notes: tuple[NotesFile, ...] = ()
    questions: tuple[QuestionDefinition, ...] = ()
