from challenge.nightly.queries.snapshots import (
    PublishedSnapshot,
    get_current_snapshot,
    get_mining_runs,
    get_other_taught_courses,
    get_pending_run,
    get_rejected_rule_keys,
    get_source_course_title,
    get_topics_without_notes,
    merge_inherited_findings,
)

__all__ = [
    "PublishedSnapshot",
    "get_current_snapshot",
    "get_mining_runs",
    "get_other_taught_courses",
    "get_pending_run",
    "get_rejected_rule_keys",
    "get_source_course_title",
    "get_topics_without_notes",
    "merge_inherited_findings",
]
