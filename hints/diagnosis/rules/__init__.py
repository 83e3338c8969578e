"""Static analysis of a failing program and its verdict. Templates are in `catalogue`.

A detector yields findings best first. Only its first finding on each line is kept.
"""

import logging

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Finding
from hints.diagnosis.rules import (  # noqa: F401 (importing a module registers its detectors)
    accumulators,
    calls,
    classes,
    collections,
    conditions,
    control_flow,
    conversions,
    edge_cases,
    extra_output,
    files,
    function_definitions,
    functions,
    literals,
    lookup_types,
    lookups,
    loop_termination,
    loops,
    modules,
    names,
    notation,
    operand_mismatches,
    operands,
    ordering,
    output,
    recursion,
    return_types,
    return_values,
    returns,
    scopes,
)
from hints.diagnosis.rules.registry import DETECTORS

logger = logging.getLogger(__name__)

MAX_FINDINGS_PER_DETECTOR = 3


def detect_findings(evidence: Evidence) -> list[Finding]:
    """Return the findings of every detector for `evidence`.

    An exception discards only that detector's remaining findings.
    """
    findings: list[Finding] = []
    for detector in DETECTORS:
        findings_by_line: dict[int | None, Finding] = {}
        try:
            for finding in detector(evidence):
                findings_by_line.setdefault(finding.line, finding)
                if len(findings_by_line) == MAX_FINDINGS_PER_DETECTOR:
                    break
        except Exception:
            logger.exception("Detector %s raised an exception", detector.__name__)
        findings += findings_by_line.values()
    return findings
