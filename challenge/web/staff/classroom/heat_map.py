"""A matrix of mastery by student and topic, computed by the learner model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import nan

from challenge.courses.models import Course, Enrolment
from challenge.courses.queries.catalogue import CourseTopic, get_catalogue
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions.queries.class_results import get_verdict_histories
from mining.learner.scoring import Learner, Mastery

WEAK_THRESHOLD = 0.35


@dataclass(frozen=True)
class Cell:
    mastery: Mastery

    @property
    def band(self) -> str:
        if self.mastery.solid:
            return "solid"
        return "weak" if self.mastery.level < WEAK_THRESHOLD else "shaky"

    @property
    def score(self) -> str:
        return f"{100 * self.mastery.level:.0f}"

    @property
    def summary(self) -> str:
        return f"{self.band.title()}: passed {self.mastery.passed} of {self.mastery.tried} tried"


@dataclass(frozen=True)
class HeatMap:
    topics: list[CourseTopic]
    rows: list[tuple[Enrolment, list[Cell | None]]]
    hardest_topic: CourseTopic | None
    """The topic with the most students below solid mastery."""
    struggling_count: int


def build_heat_map(course: Course, students: Sequence[Enrolment], now: datetime) -> HeatMap:
    catalogue = get_catalogue(course)
    learner_model, question_metadata = (
        get_current_snapshot(course).learner,
        catalogue.get_practice_facts(now),
    )
    cells_by_topic: dict[str, dict[int, Cell]] = {slug: {} for slug in catalogue.topics}
    histories = get_verdict_histories(course, [student.pk for student in students])
    for student_id, verdicts in histories.items():
        learner = Learner(
            learner_model, question_metadata, ((slug, passed, nan) for slug, passed in verdicts)
        )
        for mastery in learner.compute_mastery():
            cells_by_topic.get(mastery.topic, {})[student_id] = Cell(mastery)
    topics = [topic for slug, topic in catalogue.topics.items() if cells_by_topic[slug]]
    rows = [
        (student, [cells_by_topic[topic.slug].get(student.pk) for topic in topics])
        for student in students
    ]
    unmastered_counts = {
        topic: sum(not cell.mastery.solid for cell in cells_by_topic[topic.slug].values())
        for topic in topics
    }
    least_mastered_topic = (
        max(unmastered_counts, key=unmastered_counts.__getitem__)
        if any(unmastered_counts.values())
        else None
    )
    return HeatMap(
        topics,
        rows,
        least_mastered_topic,
        unmastered_counts[least_mastered_topic] if least_mastered_topic else 0,
    )
