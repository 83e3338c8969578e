import numpy as np

from mining.attempts import Attempts, QuestionFacts


def build_log_from_rows(rows, topics=None):
    """Build a log from `rows` of (student, question, passed), with an optional timestamp."""
    students = sorted({row[0] for row in rows})
    slugs = sorted({row[1] for row in rows} | set(topics or ()))
    return Attempts(
        students=tuple(students),
        questions=tuple(QuestionFacts(slug, (topics or {}).get(slug, ())) for slug in slugs),
        topics=(),
        student=np.array([students.index(row[0]) for row in rows], np.int32),
        question=np.array([slugs.index(row[1]) for row in rows], np.int32),
        passed=np.array([row[2] for row in rows], bool),
        time=np.array([row[3] if len(row) > 3 else np.nan for row in rows], float),
        diagnosed=np.full(len(rows), -1, np.int32),
    )
