"""Builds charts and summaries of the mined student and question groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from challenge.courses.models import Course, Enrolment
from challenge.courses.permissions import get_visible_students
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.nightly.queries import PublishedSnapshot
from mining.classic.findings import ABILITIES, DIFFICULTIES

BAR_COLORS = ("#a5a1ec", "#6f66dd", "#372ca8")
MAX_LISTED_TOPICS = 4
MAX_LISTED_QUESTIONS = 6


@dataclass(frozen=True)
class GroupChart:
    options: dict[str, Any]
    caption: str


@dataclass(frozen=True)
class SimilarQuestions:
    topics: list[str]
    titles: list[str]
    remaining_count: int


def build_ability_chart(teacher: Enrolment, snapshot: PublishedSnapshot) -> GroupChart | None:
    ability_labels: Iterable[str] = snapshot.abilities.values()
    if not teacher.manages_course:
        visible_ids = get_visible_students(teacher).values_list("pk", flat=True)
        ability_labels = (snapshot.abilities[pk] for pk in visible_ids if pk in snapshot.abilities)
    return _build_bar_chart(ability_labels, ABILITIES, "Students")


def build_difficulty_chart(course: Course, snapshot: PublishedSnapshot) -> GroupChart | None:
    difficulty_by_slug = snapshot.findings.difficulty
    questions = get_catalogue(course).active_questions
    difficulty_labels = (
        difficulty_by_slug[question.slug]
        for question in questions
        if question.slug in difficulty_by_slug
    )
    return _build_bar_chart(difficulty_labels, DIFFICULTIES, "Questions")


def group_similar_questions(course: Course, snapshot: PublishedSnapshot) -> list[SimilarQuestions]:
    catalogue = get_catalogue(course)
    questions_by_cluster: dict[int, list[QuestionSummary]] = defaultdict(list)
    for question in catalogue.active_questions:
        if question.slug in snapshot.findings.similarity:
            questions_by_cluster[snapshot.findings.similarity[question.slug]].append(question)
    groups = []
    for questions in questions_by_cluster.values():
        topic_counts = Counter(
            slug for question in questions for slug in question.topics if slug in catalogue.topics
        )
        topic_names = [
            catalogue.topics[slug].name for slug, _ in topic_counts.most_common(MAX_LISTED_TOPICS)
        ]
        titles = [question.title for question in questions[:MAX_LISTED_QUESTIONS]]
        groups.append(SimilarQuestions(topic_names, titles, len(questions) - len(titles)))
    return groups


def _build_bar_chart(
    group_labels: Iterable[str], group_names: Sequence[str], caption_prefix: str
) -> GroupChart | None:
    counts = Counter(group_labels)
    if not counts:
        return None
    rows = [{"group": name.capitalize(), "count": counts[name]} for name in group_names]
    domain = [row["group"] for row in rows]
    channels = {"data": rows, "x": "count", "y": "group"}
    options = {
        "height": 120,
        "marginLeft": 64,
        "marginRight": 56,
        "x": {"axis": None},
        "y": {"domain": domain, "label": None, "tickSize": 0},
        "color": {"domain": domain, "range": BAR_COLORS},
        "marks": [
            {"mark": "barX", "fill": "group", "rx": 3, **channels},
            {"mark": "text", "text": "count", "textAnchor": "start", "dx": 6, **channels},
        ],
    }
    summary = ", ".join(f"{counts[name]:,} {name}" for name in group_names)
    return GroupChart(options, f"{caption_prefix}: {summary}.")
