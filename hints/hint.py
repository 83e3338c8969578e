"""Policy output types. They hold topic and question slugs, which the site resolves to URLs."""

from dataclasses import dataclass, replace
from typing import Literal

from hints.diagnosis.findings import Counterexample

Kind = Literal["pre-emptive", "post-failure"]
MAX_RUNG = 3


@dataclass(frozen=True)
class Reference:
    slug: str
    why: str
    """Displayed to the student, so it must not mention ability."""


@dataclass(frozen=True)
class Hint:
    kind: Kind
    topics: tuple[Reference, ...] = ()
    line: int | None = None
    notice: str = ""
    """The diagnostic message about the student's program."""
    authors_hint: str = ""
    questions: tuple[Reference, ...] = ()
    example_topic: str = ""
    """The slug of the topic whose worked example is displayed."""
    is_ladder: bool = False
    fault_count: int = 0
    """The number of independent defects diagnosed. `notice` describes the first."""
    counterexample: Counterexample | None = None

    @property
    def rungs(self) -> int:
        return MAX_RUNG if self.is_ladder else 1

    def limit_to_rung(self, rung: int) -> Hint:
        """Return a copy with only the content visible at `rung`.

        Rung 1 has the topics, rung 2 adds the line and notice, and rung 3 adds questions and
        examples.
        """
        if rung >= self.rungs:
            return self
        limited_hint = replace(self, questions=(), example_topic="", counterexample=None)
        if rung == 2:
            return replace(limited_hint, authors_hint="" if self.notice else self.authors_hint)
        topics = self.topics if rung == 1 else ()
        return replace(
            limited_hint, topics=topics, line=None, notice="", authors_hint="", fault_count=0
        )


@dataclass(frozen=True)
class Decision:
    hint: Hint | None
    reasons: tuple[str, ...]
    """For staff only."""
    opens_by_itself: bool = False
