"""Simulate a cohort with the paper's structure: five labs, two exams and six matrices."""

from collections.abc import Iterator, Mapping
from math import nan

import numpy as np

from mining.discrepancy.records import Item, Record

PAPER_STUDENT_COUNT = 634
LABS = {
    "Lab 1": ("variables", "arithmetic"),
    "Lab 2": ("conditions", "loops"),
    "Lab 3": ("strings", "lists"),
    "Lab 4": ("functions", "recursion"),
    "Lab 5": ("dictionaries", "files"),
}
EXAMS = {"Midterm": ("Lab 1", "Lab 2", "Lab 3"), "Final": ("Lab 3", "Lab 4", "Lab 5")}


def simulate_records(
    rng: np.random.Generator,
    student_count: int = PAPER_STUDENT_COUNT,
    *,
    max_lab_mark: int = 10,
    max_exam_mark: int = 4,
    penalties_by_topic: Mapping[str, float] | None = None,
    high_low_outlier_count: int = 0,
    low_high_outlier_count: int = 0,
) -> Iterator[Record]:
    """Yield score records for student ids "0", "1" and so on.

    The first `high_low_outlier_count` students have high practice and low exam scores. The next
    `low_high_outlier_count` have the reverse. `penalties_by_topic` lowers a topic's exam scores.
    """
    practice_skill = rng.beta(5, 2, student_count)
    exam_skill = practice_skill.copy()
    practice_skill[:high_low_outlier_count], exam_skill[:high_low_outlier_count] = 0.92, 0.2
    low_high_slice = slice(high_low_outlier_count, high_low_outlier_count + low_high_outlier_count)
    practice_skill[low_high_slice], exam_skill[low_high_slice] = 0.2, 0.92

    def generate_records(item: Item, skill: np.ndarray, max_mark: int) -> Iterator[Record]:
        scores = (np.clip(rng.normal(skill, 0.15), 0, 1) * max_mark).round() / max_mark
        for student_index in np.flatnonzero(rng.random(student_count) > 0.03).tolist():
            yield str(student_index), item, scores[student_index], nan, nan

    for lab_name, topics in LABS.items():
        yield from generate_records(
            Item(lab_name, False, lab_name, topics), practice_skill, max_lab_mark
        )
    for exam_name, lab_names in EXAMS.items():
        for topic in (topic for lab_name in lab_names for topic in LABS[lab_name]):
            skill = exam_skill - (penalties_by_topic or {}).get(topic, 0)
            yield from generate_records(
                Item(exam_name, True, topic, (topic,)), skill, max_exam_mark
            )
