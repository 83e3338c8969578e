"""Format times and statistics as user-facing text."""

import math
from datetime import datetime, tzinfo

from mining.trials.results import Comparison, Difference, InsufficientData

OUTCOME_DESCRIPTIONS = {
    "practice": "the mean practice mark",
    "tried": "the mean mark on questions tried",
    "exam": "the mean mark on hint-free exam questions",
    "active_weeks": "the number of weeks active",
    "hints_shown": "the number of hints shown",
}


def format_date(time: datetime, zone: tzinfo) -> str:
    local_time = time.astimezone(zone)
    return f"{local_time.day} {local_time:%B %Y}"


def format_time(time: datetime, zone: tzinfo) -> str:
    return f"{format_date(time, zone)}, {time.astimezone(zone):%H:%M %Z}"


def format_p_value(p_value: float) -> str:
    if p_value < 0.001:
        return "p < 0.001"
    # Round up below 0.1, so that a p-value slightly above 0.05 is never displayed as 0.05.
    return (
        f"p = {math.ceil(round(p_value * 1000, 6)) / 1000:.3f}"
        if p_value < 0.1
        else f"p = {p_value:.2f}"
    )


def format_interval(result: Difference, precision: int = 2) -> str:
    return f"{result.low:+z.{precision}f} to {result.high:+z.{precision}f}"


def describe_comparison(
    arm: str,
    control: str,
    outcome: str,
    result: Comparison,
    precision: int = 2,
    is_final: bool = True,
) -> str:
    """Describe `result` in one sentence. State significance only if `is_final` is true."""
    if isinstance(result, InsufficientData):
        return f"There is too little data to compare “{arm}” with “{control}”. {result.reason}"
    effect_text = (
        f"{abs(result.effect):.{precision}f} {'higher' if result.effect >= 0 else 'lower'}"
    )
    description = f"{outcome} was {effect_text} with “{arm}” than with “{control}”"
    if not is_final:
        return f"So far, {description}. Interim results name no winner."
    p_value_text = ("corrected " if result.p_corrected > result.p else "") + format_p_value(
        result.p_corrected
    )
    statistics_text = f"(95% interval {format_interval(result, precision)}, {p_value_text})"
    if result.significant:
        direction = "better" if result.effect > 0 else "worse"
        conclusion = f"Students did {direction} with “{arm}” than with “{control}”"
        return f"{conclusion}: {outcome} was {effect_text} {statistics_text}."
    return f"There is no clear difference: {description}, which could be chance {statistics_text}."
