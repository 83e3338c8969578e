"""Helpers that build and shuffle small submission logs."""

import numpy as np

from mining.attempts import Attempts, QuestionFacts, TopicFacts


def build_log(histories, questions=(), topics=(), time=np.nan):
    """Build a log from `histories`, {student: {question: "xxP"}}: x is a failure, P a pass."""
    questions_by_slug = {question_index.slug: question_index for question_index in questions}
    for history in histories.values():
        questions_by_slug |= {
            slug: QuestionFacts(slug, ()) for slug in history if slug not in questions_by_slug
        }
    rows = [
        (student_index, list(questions_by_slug).index(slug), outcome == "P")
        for student_index, history in enumerate(histories.values())
        for slug, outcomes in history.items()
        for outcome in outcomes
    ]
    student_index, question_index, passed = np.array(rows, dtype=np.int32).reshape(-1, 3).T
    return Attempts(
        tuple(histories),
        tuple(questions_by_slug.values()),
        tuple(
            topic if isinstance(topic, TopicFacts) else TopicFacts(topic, "area")
            for topic in topics
        ),
        student_index,
        question_index,
        passed.astype(bool),
        np.full(len(rows), time),
        np.full(len(rows), -1, dtype=np.int32),
    )


def shuffle_log(attempts, seed):
    """Return `attempts` with students and questions reindexed and rows randomly interleaved."""
    rng = np.random.default_rng(seed)
    student_order = rng.permutation(len(attempts.students))
    question_order = rng.permutation(len(attempts.questions))
    row_order = np.empty(len(attempts), dtype=int)
    target_indices = np.argsort(rng.permutation(attempts.student), kind="stable")
    row_order[target_indices] = np.argsort(attempts.student, kind="stable")
    return Attempts(
        tuple(attempts.students[index] for index in student_order),
        tuple(attempts.questions[index] for index in question_order),
        attempts.topics,
        np.argsort(student_order)[attempts.student[row_order]].astype(np.int32),
        np.argsort(question_order)[attempts.question[row_order]].astype(np.int32),
        attempts.passed[row_order],
        attempts.time[row_order],
        attempts.diagnosed[row_order],
    )
