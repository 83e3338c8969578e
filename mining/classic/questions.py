"""Cluster questions by difficulty and by topic similarity with k-means."""

import numpy as np
from sklearn.preprocessing import MultiLabelBinarizer, minmax_scale

from mining.attempts import Difficulty, QuestionFacts
from mining.classic.clustering import fit_kmeans, rank_clusters
from mining.classic.findings import DIFFICULTIES
from mining.classic.tally import AttemptSummary

MIN_SIMILARITY_GROUPS = 2
"""Dominguez et al. used two groups in weeks 1 and 2, then one more each week."""


def group_by_difficulty(summary: AttemptSummary) -> dict[str, Difficulty]:
    """Return each question's difficulty, keyed by slug.

    Use the author's estimate if the question is unattempted or there is only one cluster.
    """
    difficulty_by_slug = {
        question.slug: question.estimate or "medium" for question in summary.questions
    }
    student_counts, pass_counts = summary.sum_by_question(), summary.sum_by_question(summary.passed)
    attempted_indices = np.flatnonzero(student_counts)
    if not len(attempted_indices):
        return difficulty_by_slug
    pass_rates = pass_counts[attempted_indices] / student_counts[attempted_indices]
    points = minmax_scale(np.column_stack([pass_counts[attempted_indices], pass_rates]))
    kmeans = fit_kmeans(points, len(DIFFICULTIES))
    if kmeans.n_clusters > 1:
        levels = rank_clusters(
            [(-centroid.sum(), -centroid[1]) for centroid in kmeans.cluster_centers_]
        )
        for index, label in zip(attempted_indices, kmeans.predict(points), strict=True):
            difficulty_by_slug[summary.questions[index].slug] = DIFFICULTIES[levels[label]]
    return difficulty_by_slug


def group_by_similarity(questions: tuple[QuestionFacts, ...]) -> dict[str, int]:
    """Return each released question's group, numbered from 1 in order of first occurrence."""
    released_questions = [question for question in questions if question.released]
    released_questions.sort(key=lambda question: (question.week, question.slug))
    if not any(question.topics for question in released_questions):
        return {question.slug: 1 for question in released_questions}
    tags = (question.topics for question in released_questions)
    points = MultiLabelBinarizer().fit_transform(tags).astype(np.float32)
    kmeans = fit_kmeans(points, max(MIN_SIMILARITY_GROUPS, released_questions[-1].week))
    group_by_label: dict[int, int] = {}
    return {
        question.slug: group_by_label.setdefault(label, len(group_by_label) + 1)
        for question, label in zip(released_questions, kmeans.predict(points), strict=True)
    }
