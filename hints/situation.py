"""The input of a hint policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hints.diagnosis.findings import Diagnosis
from mining.attempts import Difficulty, QuestionFacts
from mining.classic.findings import Ability, Findings
from mining.learner.model import LearnerModel
from mining.learner.trace import Step


@dataclass(frozen=True)
class Situation:
    """The state of one student on an unpassed practice question."""

    question: QuestionFacts
    questions: Mapping[str, QuestionFacts]
    """The course's practice questions, including unreleased ones."""
    history: Sequence[Step] = ()
    """The student's marked submissions to those questions, oldest first."""
    repeats: frozenset[int] = frozenset()
    """Indices into `history` of duplicate submissions to this question."""
    findings: Findings = field(default_factory=Findings)
    model: LearnerModel = field(default_factory=LearnerModel)
    ability: Ability = "medium"
    authors_hint: str = ""
    diagnosis: Diagnosis | None = None
    """The diagnosis of the latest wrong submission, if its source code is available."""
    fault_count: int = 0
    """The number of independent defects that the diagnosis found."""

    @cached_property
    def failures(self) -> int:
        return sum(slug == self.question.slug for slug, _, _ in self.history)

    @cached_property
    def passed(self) -> frozenset[str]:
        return frozenset(slug for slug, passed, _ in self.history if passed)

    @cached_property
    def failed_topics(self) -> frozenset[str]:
        failed_slugs = {slug for slug, passed, _ in self.history if not passed}
        return frozenset(topic for slug in failed_slugs for topic in self.questions[slug].topics)

    def get_difficulty(self, question: QuestionFacts) -> Difficulty:
        return self.findings.difficulty.get(question.slug) or question.estimate or "medium"
