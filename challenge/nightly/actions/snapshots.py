"""Writes the mining data that hints use. Each write invalidates the course cache."""

from collections.abc import Mapping
from datetime import datetime

import msgspec
from django.db import transaction
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.actions import lock_course
from challenge.courses.models import Course, Enrolment
from challenge.courses.queries import get_students
from challenge.nightly.models import Inheritance, RejectedRule, Snapshot
from challenge.nightly.queries import get_current_snapshot
from mining.classic.findings import ABILITIES, Ability, Findings
from mining.learner.model import LearnerModel

MAX_SNAPSHOT_COUNT = 7


@transaction.atomic
def publish_snapshot(
    course: Course,
    mined_at: datetime,
    findings: Findings,
    learner: LearnerModel,
    abilities: Mapping[str, Ability],
) -> Snapshot:
    """Store a snapshot, omitting erased students. `abilities` is keyed by external id."""
    # Lock `course`, so that no student can be erased before the snapshot is stored.
    lock_course(course)
    enrolment_ids_by_ability: dict[Ability, list[int]] = {ability: [] for ability in ABILITIES}
    for external_id, enrolment_id in get_students(course).values_list("external_id", "pk"):
        if external_id in abilities:
            enrolment_ids_by_ability[abilities[external_id]].append(enrolment_id)
    # After a backward clock step, future-dated snapshots would sort before every new one.
    course.snapshots.filter(mined_at__gt=max(mined_at, timezone.now())).update(mined_at=mined_at)
    snapshot = course.snapshots.create(
        mined_at=mined_at,
        findings=msgspec.to_builtins(findings),
        learner=msgspec.to_builtins(learner),
        abilities=enrolment_ids_by_ability,
    )
    expired_ids = list(course.snapshots.values_list("pk", flat=True)[MAX_SNAPSHOT_COUNT:])
    course.snapshots.filter(pk__in=expired_ids).delete()
    return snapshot


@transaction.atomic
def reject_rule(course: Course, key: str) -> None:
    """Exclude the rule `key` from the current snapshot and from all later ones."""
    findings = get_current_snapshot(course).findings
    if any(rule.key == key for rule in (*findings.rules, *findings.diagnosed_rules)):
        RejectedRule.objects.get_or_create(course=course, key=key)
    elif not course.rejected_rules.filter(key=key).exists():
        raise UserError("That is not one of this course's rules.", "key")


@transaction.atomic
def restore_rule(course: Course, key: str) -> None:
    deleted_count, _ = course.rejected_rules.filter(key=key).delete()
    if not deleted_count:
        raise UserError("That rule is not rejected.", "key")


@transaction.atomic
def inherit_findings(course: Course, source_course: Course) -> None:
    """Copy only the rules, rule rejections and give-up point of `source_course` to `course`."""
    if source_course.pk == course.pk:
        raise UserError("A course cannot start from itself.", "earlier")
    if source_course.is_simulated and not course.is_simulated:
        raise UserError(
            f"{source_course.title} is simulated, so a real class cannot use it.", "earlier"
        )
    source_findings = get_current_snapshot(source_course).findings
    if (
        not (source_findings.rules or source_findings.diagnosed_rules)
        and source_findings.give_up_point.source == "default"
    ):
        raise UserError(
            f"{source_course.title} has no mined rules or give-up point yet.", "earlier"
        )
    inherited_findings = Findings(
        rules=source_findings.rules,
        diagnosed_rules=source_findings.diagnosed_rules,
        give_up_point=source_findings.give_up_point,
    )
    Inheritance.objects.update_or_create(
        {"source_title": source_course.title, "findings": msgspec.to_builtins(inherited_findings)},
        course=course,
    )
    RejectedRule.objects.bulk_create(
        [RejectedRule(course=course, key=rule.key) for rule in source_course.rejected_rules.all()],
        ignore_conflicts=True,
    )


@transaction.atomic
def erase_student(student: Enrolment) -> None:
    """Remove `student` from all snapshots.

    Call this in the transaction that deletes the enrolment, or a concurrent run could add it again.
    """
    lock_course(student.course)
    for snapshot_id, enrolment_ids_by_ability in list(
        student.course.snapshots.values_list("pk", "abilities")
    ):
        remaining_ids_by_ability = {
            ability: [enrolment_id for enrolment_id in enrolment_ids if enrolment_id != student.pk]
            for ability, enrolment_ids in enrolment_ids_by_ability.items()
        }
        if remaining_ids_by_ability != enrolment_ids_by_ability:
            Snapshot.objects.filter(pk=snapshot_id).update(abilities=remaining_ids_by_ability)
