"""Sample the school, ability and participation of simulated students."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mining.attempts import TopicFacts
from mining.simulation.effects import Effects

MEAN_SCHOOL_SIZE = 12
CLASS_SIZE = 25
WEAK_TOPIC_RATE = 0.1
PLANTED_CAUSE_RATE = 0.3
PLANTED_CONFIDENCE = 0.9
OUTLIER_SKILL = 2.5


@dataclass(frozen=True)
class Population:
    """Each array has one row per element of `ids`."""

    ids: tuple[str, ...]
    school: NDArray[np.int32]
    """Zero-based school index. No school is empty."""
    classroom: NDArray[np.int32]
    """Zero-based class index, unique across schools."""
    skill: NDArray[np.float64]
    """True ability in practice, in standard deviations."""
    exam_skill: NDArray[np.float64]
    weak_at: NDArray[np.bool_]
    """One column per topic."""
    participation_rate: NDArray[np.float64]
    """The probability of attempting a question before dropping out."""
    active_weeks: NDArray[np.float64]
    outlier: NDArray[np.int8]
    """1 for practice high and exam low, -1 for the reverse, else 0."""


def sample_population(
    rng: np.random.Generator,
    student_count: int,
    school_count: int | None,
    topics: tuple[TopicFacts, ...],
    effects: Effects,
) -> Population:
    school_count = min(student_count, school_count or max(1, student_count // MEAN_SCHOOL_SIZE))
    school_weights = rng.lognormal(0, 0.8, school_count)
    school_sizes = 1 + rng.multinomial(
        student_count - school_count, school_weights / school_weights.sum()
    )
    school_indices = np.repeat(np.arange(school_count, dtype=np.int32), school_sizes)
    class_counts = -(-school_sizes // CLASS_SIZE)
    class_offsets = np.cumsum(class_counts) - class_counts
    classroom_indices = (
        class_offsets[school_indices] + np.arange(student_count) % class_counts[school_indices]
    )

    school_effects = np.sqrt(effects.intraclass_correlation) * rng.standard_normal(school_count)
    within_school_sd = np.sqrt(1 - effects.intraclass_correlation)
    skill = school_effects[school_indices] + within_school_sd * rng.standard_normal(student_count)
    participation_rate = expit(0.7 + 0.5 * skill + 0.7 * rng.standard_normal(student_count))
    dropout_rate = np.clip(effects.weekly_dropout_rate * np.exp(-0.35 * skill), 1e-12, 0.9)
    active_week_counts = np.ceil(rng.exponential(size=student_count) / -np.log1p(-dropout_rate))

    outlier_labels = np.zeros(student_count, dtype=np.int8)
    outlier_signs = np.repeat([1, -1], [effects.high_low_outliers, effects.low_high_outliers])[
        :student_count
    ]
    outlier_labels[rng.permutation(student_count)[: len(outlier_signs)]] = outlier_signs
    is_outlier = outlier_labels != 0
    return Population(
        ids=tuple(
            f"sim-{student_number:0{len(str(student_count))}}"
            for student_number in range(1, student_count + 1)
        ),
        school=school_indices,
        classroom=classroom_indices.astype(np.int32),
        skill=np.where(is_outlier, OUTLIER_SKILL * outlier_labels, skill),
        exam_skill=np.where(is_outlier, -OUTLIER_SKILL * outlier_labels, skill),
        weak_at=_sample_weak_topics(rng, student_count, topics, effects),
        participation_rate=np.where(is_outlier, 1, participation_rate),
        active_weeks=np.where(is_outlier, np.inf, active_week_counts),
        outlier=outlier_labels,
    )


def _sample_weak_topics(
    rng: np.random.Generator, student_count: int, topics: tuple[TopicFacts, ...], effects: Effects
) -> NDArray[np.bool_]:
    column_by_slug = {topic.slug: index for index, topic in enumerate(topics)}
    rates = np.full(len(topics), WEAK_TOPIC_RATE)
    rates[[column_by_slug[slug] for rule in effects.rules for slug in rule.earlier]] = (
        PLANTED_CAUSE_RATE
    )
    is_weak = rng.random((student_count, len(topics)), dtype=np.float32) < rates
    for rule in effects.rules:
        has_antecedents = is_weak[:, [column_by_slug[slug] for slug in rule.earlier]].all(axis=1)
        is_weak[:, column_by_slug[rule.later]] |= has_antecedents & (
            rng.random(student_count) < PLANTED_CONFIDENCE
        )
    return is_weak
