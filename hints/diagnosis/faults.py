"""Chooses which lines to report, and the finding that best explains each."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hints.diagnosis.analysis import Analysis
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations import classify_edit, explain_line, explains_cause
from hints.diagnosis.findings import Claim, Finding
from hints.diagnosis.observations import VerifiedRepair
from hints.diagnosis.ranking.candidates import Candidate, LineRepair, Support, SupportedFinding
from hints.diagnosis.ranking.model import Ranker

MIN_CONFIDENCE = 0.5
"""Below this probability a line is named only for a verified finding or an explained crash."""
MAX_FAULTS = 3
EVIDENT_CLAIMS = (Claim.ORIGIN, Claim.OBSERVATION, Claim.DEFECT)
"""Claims based on an observed failure or on the code alone, which are valid unless refuted."""
CAUSAL_CLAIMS = (*EVIDENT_CLAIMS, Claim.HYPOTHESIS)


@dataclass(frozen=True)
class Fault:
    finding: Finding
    statement: ast.stmt
    probability: float
    repair: LineRepair | None = None
    verified: VerifiedRepair | None = None


def select_faults(analysis: Analysis, evidence: Evidence, ranker: Ranker) -> list[Fault]:
    """Return the most probable fault and those independent of it, or [] at low confidence."""
    model = ranker.searched if analysis.search else ranker.static
    probabilities = model.predict_probabilities(
        [candidate.features for candidate in analysis.candidates]
    )
    ranked_candidates = sorted(
        zip(probabilities, analysis.candidates, strict=True), key=lambda pair: -pair[0]
    )
    first_fault = (
        _select_leading_fault(analysis, evidence, ranked_candidates) if ranked_candidates else None
    )
    if not first_fault:
        return []
    other_candidates = [
        pair for pair in ranked_candidates if pair[1].line != first_fault.finding.line
    ]
    return [
        first_fault,
        *_iter_independent_faults(analysis, evidence, first_fault, other_candidates),
    ][:MAX_FAULTS]


def _select_leading_fault(
    analysis: Analysis, evidence: Evidence, ranked_candidates: list[tuple[float, Candidate]]
) -> Fault | None:
    """Return the first fault of `ranked_candidates`, unless another has a stronger finding."""

    def find_fault(claims: Sequence[Claim], support: Support) -> Fault | None:
        for probability, candidate in ranked_candidates:
            if any(
                supported_finding.finding.claim in claims and supported_finding.support >= support
                for supported_finding in candidate.findings
            ):
                return _create_fault(analysis, evidence, probability, candidate)
        return None

    first_fault = _create_fault(analysis, evidence, *ranked_candidates[0])
    if first_fault.probability < MIN_CONFIDENCE:
        # These findings are true of their line, whether or not the student repairs it there.
        return find_fault(EVIDENT_CLAIMS, Support.COMPLETE) or find_fault(
            [Claim.ORIGIN, Claim.OBSERVATION], Support.UNTESTED
        )
    if not explains_cause(first_fault.finding, first_fault.verified):
        return (
            find_fault(CAUSAL_CLAIMS, Support.COMPLETE)
            or find_fault(EVIDENT_CLAIMS, Support.UNTESTED)
            or find_fault([Claim.ORIGIN, Claim.OBSERVATION], Support.REFUTED)
            or first_fault
        )
    if first_fault.finding.claim == Claim.OBSERVATION and not first_fault.finding.repairs:
        # The line that produced an invalid value is more useful than the line that raised.
        return find_fault([Claim.ORIGIN, Claim.DEFECT], Support.PROGRESS) or first_fault
    if first_fault.repair and first_fault.repair.edit.kind in ("insert", "else"):
        # Inserted code can mask a fault, so a rule's own verified repair is better evidence.
        return (
            find_fault(CAUSAL_CLAIMS, Support.COMPLETE)
            or find_fault([Claim.ORIGIN], Support.PROGRESS)
            or first_fault
        )
    if first_fault.verified and first_fault.verified.is_complete:
        # An edit elsewhere can compensate for a defect without removing it.
        defect = first_fault.finding.is_edit and find_fault(
            [Claim.ORIGIN, Claim.DEFECT], Support.COMPLETE
        )
        return defect or first_fault
    return find_fault(EVIDENT_CLAIMS, Support.COMPLETE) or first_fault


def _create_fault(
    analysis: Analysis, evidence: Evidence, probability: float, candidate: Candidate
) -> Fault:
    repair = next((repair for repair in candidate.repairs if repair.is_credible), None)
    plausible_findings = [
        supported_finding
        for supported_finding in candidate.findings
        if _is_plausible(supported_finding, repair)
    ]
    best_finding = min(plausible_findings, key=_rank_finding, default=None)
    verified_repair = None
    if best_finding and _outranks_repair(best_finding, repair):
        finding, repair = best_finding.finding, best_finding.repair or repair
    elif repair:
        edit = repair.edit.to_applied_edit()
        finding = classify_edit(evidence, edit.kind, edit.node, edit.new)
    elif (difference := analysis.sole_difference) and difference.line == candidate.line:
        finding = classify_edit(evidence, difference.kind, difference.node, difference.new)
        verified_repair = VerifiedRepair((difference,), 0, 0, is_complete=False)
    else:
        finding = explain_line(evidence, candidate.statement)
    if repair:
        verified_repair = repair.evaluation.to_verified_repair(repair.edit)
    finding = replace(finding, line=candidate.line)
    return Fault(finding, candidate.statement, probability, repair, verified_repair)


def _is_plausible(supported_finding: SupportedFinding, repair: LineRepair | None) -> bool:
    """Return whether `supported_finding` is still plausible, given the `repair` on its line.

    A hypothesis that has repairs requires one of them, or `repair`, to improve the results.
    """
    finding = supported_finding.finding
    if finding.claim == Claim.HYPOTHESIS and finding.repairs:
        return supported_finding.support > Support.UNTESTED or (
            supported_finding.support == Support.UNTESTED and bool(repair)
        )
    if supported_finding.support != Support.REFUTED or finding.claim == Claim.OBSERVATION:
        return True
    # A second fault can make an evident finding's repair fail although the finding is true.
    return finding.claim in EVIDENT_CLAIMS and not (repair and repair.evaluation.is_complete)


def _rank_finding(supported_finding: SupportedFinding) -> tuple[bool, bool, bool, int]:
    claim = supported_finding.finding.claim
    is_supported = claim in EVIDENT_CLAIMS or supported_finding.support > Support.UNTESTED
    improves_results = supported_finding.support >= Support.PROGRESS and claim != Claim.SYMPTOM
    return (
        supported_finding.support != Support.COMPLETE,
        not improves_results,
        not is_supported,
        list(Claim).index(claim),
    )


def _outranks_repair(supported_finding: SupportedFinding, repair: LineRepair | None) -> bool:
    """Return whether `supported_finding` explains its line better than `repair` does.

    A rule is more specific than an edit, so it is preferred unless only the edit is verified.
    """
    claim = supported_finding.finding.claim
    if not repair or supported_finding.support == Support.COMPLETE or claim in EVIDENT_CLAIMS:
        return True
    return claim == Claim.HYPOTHESIS and not repair.evaluation.is_general


def _iter_independent_faults(
    analysis: Analysis,
    evidence: Evidence,
    first_fault: Fault,
    other_candidates: list[tuple[float, Candidate]],
) -> Iterator[Fault]:
    """Yield the faults in `other_candidates` that need a fix in addition to `first_fault`."""
    evaluation = first_fault.repair.evaluation if first_fault.repair else None
    for probability, candidate in other_candidates:
        if evaluation and evaluation.is_complete:
            shared_repairs = [
                repair for repair in candidate.repairs if repair.evaluation is evaluation
            ]
            findings = [
                finding for finding in candidate.findings if finding.repair in shared_repairs
            ]
            if shared_repairs:
                narrowed_candidate = replace(candidate, repairs=shared_repairs, findings=findings)
                yield _create_fault(analysis, evidence, probability, narrowed_candidate)
        elif probability >= MIN_CONFIDENCE and (candidate.repairs or candidate.findings):
            fault = _create_fault(analysis, evidence, probability, candidate)
            if _is_independent(first_fault, fault):
                yield fault


def _is_independent(first_fault: Fault, other_fault: Fault) -> bool:
    if other_fault.finding.mistake == first_fault.finding.mistake:
        return False
    if first_fault.repair and other_fault.repair:
        evaluation = other_fault.repair.evaluation
        return (
            not evaluation.is_complete
            and not evaluation.passed <= first_fault.repair.evaluation.passed
        )
    return other_fault.finding.claim == Claim.DEFECT and first_fault.finding.claim != Claim.SYMPTOM
