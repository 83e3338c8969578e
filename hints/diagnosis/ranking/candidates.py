"""Groups the findings and repairs by line, and records how far each finding was verified."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from hints.diagnosis.findings import Finding
from hints.diagnosis.program import Program, find_nodes
from hints.diagnosis.search.edits import Edit
from hints.diagnosis.search.repair import COMMON_COST
from hints.diagnosis.search.session import SearchResult
from hints.diagnosis.search.verification import Evaluation, Trial


class Support(IntEnum):
    """The measured effect of a finding's repairs."""

    REFUTED = 0
    UNTESTED = 1
    PROGRESS = 2
    """A repair removes the error, or increases the similarity to the expected results."""
    PARTIAL = 3
    COMPLETE = 4


@dataclass(frozen=True)
class LineRepair:
    """An evaluation, and the one of its edits that is on the line."""

    evaluation: Evaluation
    edit: Edit

    @property
    def is_credible(self) -> bool:
        """Whether the repair is complete, or is a low-cost edit that fixes most failing cases."""
        evaluation = self.evaluation
        fixes_most = 2 * evaluation.fixed_count >= evaluation.failing_count
        is_common = self.edit.cost <= COMMON_COST and not evaluation.broken_count
        return evaluation.is_complete or (fixes_most and is_common)

    @property
    def rank(self) -> tuple[float, ...]:
        """The sort key: unfixed case count, then cost. Lower is better."""
        evaluation = self.evaluation
        unfixed_count = evaluation.failing_count - evaluation.fixed_count + evaluation.broken_count
        return unfixed_count, evaluation.cost + 0.15 * evaluation.generated_failure_count


@dataclass(frozen=True)
class SupportedFinding:
    finding: Finding
    support: Support
    repair: LineRepair | None = None


@dataclass
class Candidate:
    line: int
    statement: ast.stmt
    findings: list[SupportedFinding] = field(default_factory=list)
    repairs: list[LineRepair] = field(default_factory=list)
    """The repairs that improve the results, best first."""
    trials: list[Trial] = field(default_factory=list)
    features: dict[str, float] = field(default_factory=dict)


def collect_candidates(
    program: Program, findings: Sequence[Finding], search: SearchResult | None
) -> list[Candidate]:
    """Return a candidate for each statement's first line, and for any other line with evidence."""
    statements = list(find_nodes(program.tree, ast.stmt))
    candidates: dict[int, Candidate] = {}

    def get_candidate(line: int) -> Candidate:
        if line not in candidates:
            preceding_statements = [
                statement for statement in statements if statement.lineno <= line
            ]
            candidates[line] = Candidate(
                line, (preceding_statements or statements)[-bool(preceding_statements)]
            )
        return candidates[line]

    for statement in statements:
        candidates.setdefault(statement.lineno, Candidate(statement.lineno, statement))
    for index, finding in enumerate(findings if statements else ()):
        if finding.line:
            supported_finding = _assess_finding(
                finding, search.rule_edits[index] if search else [], search
            )
            get_candidate(finding.line).findings.append(supported_finding)
    for trial in search.trials if search else ():
        if trial.edit.line in candidates or trial.fixed_probes:
            get_candidate(trial.edit.line).trials.append(trial)
    for evaluation in search.evaluations if search else ():
        # The first edit of a partial combination is already recorded by its own evaluation.
        is_useful = evaluation.is_complete or len(evaluation.edits) == 1
        if is_useful and evaluation.fixed_count > evaluation.broken_count:
            for edit in evaluation.edits:
                get_candidate(edit.line).repairs.append(LineRepair(evaluation, edit))
    for candidate in candidates.values():
        candidate.repairs.sort(key=lambda repair: repair.rank)
    return [candidates[line] for line in sorted(candidates) if line]


def _assess_finding(
    finding: Finding, edits: list[Edit], search: SearchResult | None
) -> SupportedFinding:
    if not (search and edits):
        return SupportedFinding(finding, Support.UNTESTED)
    patches = {edit.patches for edit in edits}
    repairs = [
        LineRepair(evaluation, edit)
        for evaluation in search.evaluations
        for edit in evaluation.edits
        if edit.patches in patches and (evaluation.is_complete or len(evaluation.edits) == 1)
    ]
    trials = [trial for trial in search.trials if trial.edit.patches in patches]
    if best_repair := min(repairs, key=lambda repair: repair.rank, default=None):
        evaluation = best_repair.evaluation
        if evaluation.is_complete:
            return SupportedFinding(finding, Support.COMPLETE, best_repair)
        if evaluation.fixed_count > evaluation.broken_count:
            return SupportedFinding(finding, Support.PARTIAL, best_repair)
        is_closer = evaluation.similarity_gain > 0 or any(trial.removes_error for trial in trials)
        if is_closer and not evaluation.broken_count:
            return SupportedFinding(finding, Support.PROGRESS, best_repair)
    return SupportedFinding(finding, Support.REFUTED if trials else Support.UNTESTED)
