"""The registry of detectors: functions that yield the findings for one category of mistake."""

from collections.abc import Callable, Iterator

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Finding

Findings = Iterator[Finding]
Detector = Callable[[Evidence], Findings]

DETECTORS: list[Detector] = []


def register_detector(detector: Detector) -> Detector:
    DETECTORS.append(detector)
    return detector
