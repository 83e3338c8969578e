"""Formats mining findings as sentences, for the staff page and the `mine` command."""

from collections.abc import Sequence

from mining.classic.findings import GiveUpPoint


def describe_rule(antecedents: Sequence[str], consequent: str) -> str:
    return (
        f"Students who struggle with {' and '.join(antecedents)} also struggle with {consequent}."
    )


def describe_give_up_point(point: GiveUpPoint) -> str:
    if point.source == "default":
        return (
            "Too few questions have been abandoned to tell when students give up, "
            f"so hints assume {point.rounded_up} wrong submissions."
        )
    prefix = (
        "In the earlier course, students gave" if point.source == "inherited" else "Students give"
    )
    return f"{prefix} up on a question after {point.mean:.1f} wrong submissions on average."
