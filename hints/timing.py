"""Each policy's trigger for displaying a hint automatically, shared by the site and replay.

A trigger is evaluated when a student opens an unpassed question and after each wrong submission.
"""

import math
from dataclasses import dataclass

from hints.hint import Kind
from mining.learner.model import LOW_PASS_PROBABILITY, LearnerModel
from mining.learner.scoring import Learner


@dataclass(frozen=True)
class Trigger:
    kind: Kind | None
    """None if no hint is triggered."""
    reason: str
    """For staff only, because it may include an ability group or a risk."""


def get_empty_trigger() -> Trigger:
    return Trigger(None, "This policy gives no hints.")


def get_static_trigger(failure_count: int, give_up_point: float) -> Trigger:
    threshold = math.ceil(give_up_point)
    reason = (
        f"Wrong submissions so far: {failure_count}. "
        f"Hints open at the give-up point of {threshold}."
    )
    return Trigger("post-failure" if failure_count >= threshold else None, reason)


def get_classic_trigger(failure_count: int, give_up_point: float, is_weak: bool) -> Trigger:
    if failure_count:
        return get_static_trigger(failure_count, give_up_point)
    if is_weak:
        return Trigger("pre-emptive", "The student is in the weak group and has not submitted yet.")
    return Trigger(None, "The student has not submitted yet and is not in the weak group.")


def get_adaptive_trigger(learner: Learner, question_slug: str) -> Trigger:
    if learner.has_passed(question_slug):
        return Trigger(None, "The student has already passed this question.")
    return get_risk_trigger(
        learner.get_failure_count(question_slug), learner.predict_risk(question_slug), learner.model
    )


def get_risk_trigger(failure_count: int, risk: float, model: LearnerModel) -> Trigger:
    """Return the adaptive policy's trigger for a precomputed `risk`."""
    is_triggered = model.compute_urgency(failure_count, risk) >= model.threshold
    return Trigger(
        ("post-failure" if failure_count else "pre-emptive") if is_triggered else None,
        _format_risk_reason(failure_count, risk, model),
    )


def _format_risk_reason(failure_count: int, risk: float, model: LearnerModel) -> str:
    if failure_count >= model.most_failures:
        return (
            f"Wrong submissions so far: {failure_count}. "
            f"A hint always opens at {model.most_failures}."
        )
    if not failure_count and not risk:
        return (
            f"The student has at least a {LOW_PASS_PROBABILITY:.0%} chance "
            "of passing at the first try."
        )
    prefix = (
        f"Wrong submissions so far: {failure_count}."
        if failure_count
        else "A first try will likely fail."
    )
    return (
        f"{prefix} From the student's record and the class's, the risk of giving up rather than "
        f"passing next is {risk:.0%}. Hints open at {model.threshold:.0%}."
    )
