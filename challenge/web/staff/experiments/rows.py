"""Convert findings to table rows."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.text import capfirst

from challenge.experiments import messages
from challenge.experiments.models import ARM_NAMES
from challenge.experiments.results import Finding
from mining.trials.results import ArmSummary, Difference, InsufficientData


@dataclass(frozen=True)
class ComparisonRow:
    label: str
    arm: str
    treated: ArmSummary
    control: ArmSummary
    difference: Difference | None
    too_little_data: InsufficientData | None

    @property
    def statistics(self) -> dict[str, str]:
        if (difference := self.difference) is None:
            return {}
        relative_effect, standardized_effect = difference.relative, difference.standardised
        return {
            "effect": f"{difference.effect:+z.2f}",
            "interval": messages.format_interval(difference).replace(" ", "\N{NO-BREAK SPACE}"),
            "relative": "n/a" if relative_effect is None else f"{relative_effect:+z.1%}",
            "standardised": "n/a"
            if standardized_effect is None
            else f"{standardized_effect:+z.2f} sd",
            "p": messages.format_p_value(difference.p_corrected),
        }


def build_comparison_rows(findings: Iterable[Finding], label: str = "") -> list[ComparisonRow]:
    return [
        ComparisonRow(
            label or _get_finding_label(finding),
            ARM_NAMES[contrast.arm],
            treatment_arm,
            finding.arms[0],
            contrast.difference,
            contrast.too_little_data,
        )
        for finding in findings
        for contrast, treatment_arm in zip(finding.contrasts, finding.arms[1:], strict=True)
    ]


def get_outcome_label(outcome: str) -> str:
    return str(capfirst(messages.OUTCOME_DESCRIPTIONS[outcome].removeprefix("the ")))


def _get_finding_label(finding: Finding) -> str:
    return finding.ability.capitalize() if finding.ability else get_outcome_label(finding.outcome)
