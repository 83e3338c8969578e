from challenge.submissions.models.hints import Diagnosis, HintClick, HintDecision, HintStatus
from challenge.submissions.models.marks import MarkOverride, Progress
from challenge.submissions.models.programs import Draft, Origin, Rejudge, Run, Status, Submission

__all__ = [
    "Diagnosis",
    "Draft",
    "HintClick",
    "HintDecision",
    "HintStatus",
    "MarkOverride",
    "Origin",
    "Progress",
    "Rejudge",
    "Run",
    "Status",
    "Submission",
]
