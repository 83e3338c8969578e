"""`mining` is not imported here, because it loads scikit-learn."""

from challenge.nightly.actions.snapshots import (
    erase_student,
    inherit_findings,
    publish_snapshot,
    reject_rule,
    restore_rule,
)

__all__ = ["erase_student", "inherit_findings", "publish_snapshot", "reject_rule", "restore_rule"]
