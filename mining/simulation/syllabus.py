"""The topics and questions of a simulated course, either real or generated."""

from dataclasses import dataclass

import numpy as np

from mining.attempts import QuestionFacts, TopicFacts
from mining.classic.findings import DIFFICULTIES

TOPICS_PER_AREA = 5


@dataclass(frozen=True)
class Syllabus:
    topics: tuple[TopicFacts, ...]
    """In teaching order."""
    questions: tuple[QuestionFacts, ...]
    """Practice questions."""
    exams: tuple[QuestionFacts, ...] = ()


def generate_syllabus(
    seed: int,
    topics: int | tuple[TopicFacts, ...] = 43,
    week_count: int = 5,
    questions_per_week: int = 5,
    exams_per_week: int = 2,
) -> Syllabus:
    """Generate questions that each introduce new topics and reuse up to three earlier ones."""
    rng = np.random.default_rng(seed)
    if isinstance(topics, int):
        topics = tuple(
            TopicFacts(f"topic-{number + 1:02}", f"area-{number // TOPICS_PER_AREA + 1}")
            for number in range(topics)
        )
    slugs = [topic.slug for topic in topics]
    topic_index_chunks = np.array_split(np.arange(len(slugs)), week_count * questions_per_week)
    questions, exams, taught_topic_count = [], [], 0
    for week in range(1, week_count + 1):
        week_topic_indices: set[int] = set()
        for number in range(1, questions_per_week + 1):
            new_topic_indices = topic_index_chunks[
                (week - 1) * questions_per_week + number - 1
            ].tolist()
            reused_topic_indices = rng.permutation(taught_topic_count)[
                : rng.integers(2, 4)
            ].tolist()
            taught_topic_count += len(new_topic_indices)
            week_topic_indices.update(new_topic_indices or reused_topic_indices)
            tags = tuple(slugs[topic] for topic in new_topic_indices + reused_topic_indices)
            difficulty = DIFFICULTIES[rng.integers(len(DIFFICULTIES))]
            questions.append(
                QuestionFacts(f"week-{week}-question-{number}", tags, week, difficulty)
            )
        for number in range(1, exams_per_week + 1):
            exam_topic_indices = rng.permutation(sorted(week_topic_indices))[:2]
            tags = tuple(slugs[topic] for topic in exam_topic_indices)
            exams.append(QuestionFacts(f"week-{week}-exam-{number}", tags, week, "medium"))
    return Syllabus(topics, tuple(questions), tuple(exams))
