"""Reads mining results. Each process caches the current snapshot by course version."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
from django.db.models import QuerySet

from challenge.courses.caching import cache_by_version
from challenge.courses.models import Course, Enrolment, Role
from challenge.courses.queries.catalogue import CourseTopic, get_catalogue
from challenge.jobs.models import JobStatus
from challenge.nightly.models import Inheritance, MiningRun, RejectedRule, Snapshot
from mining.classic.findings import Ability, Findings
from mining.classic.inheritance import inherit_findings
from mining.learner.model import LearnerModel


@dataclass(frozen=True)
class PublishedSnapshot:
    """The latest snapshot, with inherited rules added and rejected rules removed."""

    id: int | None = None
    """None if the course has not been mined. The other fields then have default values."""
    mined_at: datetime | None = None
    findings: Findings = field(default_factory=Findings)
    learner: LearnerModel = field(default_factory=LearnerModel)
    abilities: Mapping[int, Ability] = field(default_factory=dict)
    """Ability groups keyed by enrolment id, for students with at least one result."""

    def get_ability(self, enrolment_id: int) -> Ability:
        return self.abilities.get(enrolment_id, "medium")


@cache_by_version
def get_current_snapshot(course: Course) -> PublishedSnapshot:
    rejected_keys = set(get_rejected_rule_keys(course))
    snapshot = Snapshot.objects.filter(course=course).first()
    if snapshot is None:
        return PublishedSnapshot(
            findings=merge_inherited_findings(course, Findings(), 0).exclude_rules(rejected_keys)
        )
    abilities = {
        enrolment_id: group
        for group, enrolment_ids in snapshot.abilities.items()
        for enrolment_id in enrolment_ids
    }
    mined_findings = msgspec.convert(snapshot.findings, Findings)
    return PublishedSnapshot(
        snapshot.pk,
        snapshot.mined_at,
        merge_inherited_findings(course, mined_findings, len(abilities)).exclude_rules(
            rejected_keys
        ),
        msgspec.convert(snapshot.learner, LearnerModel),
        abilities,
    )


def merge_inherited_findings(
    course: Course, mined_findings: Findings, active_student_count: int
) -> Findings:
    stored_findings = (
        Inheritance.objects.filter(course=course).values_list("findings", flat=True).first()
    )
    if stored_findings is None:
        return mined_findings
    inherited_findings = msgspec.convert(stored_findings, Findings)
    return inherit_findings(
        mined_findings,
        inherited_findings,
        get_catalogue(course).topics.keys(),
        active_student_count,
    )


def get_source_course_title(course: Course) -> str | None:
    return Inheritance.objects.filter(course=course).values_list("source_title", flat=True).first()


def get_pending_run(course: Course) -> MiningRun | None:
    """Return the running mining run of `course`, otherwise its queued run, otherwise None."""
    pending_runs = course.mining_runs.filter(status__in=[JobStatus.RUNNING, JobStatus.QUEUED])
    return pending_runs.order_by("-status", "-id").first()


def get_topics_without_notes(course: Course) -> list[CourseTopic]:
    """Return the topics of `course` that an active question uses and that have no note."""
    catalogue = get_catalogue(course)
    used_slugs = {slug for question in catalogue.active_questions for slug in question.topics}
    return [
        topic
        for topic in catalogue.topics.values()
        if topic.note is None and topic.slug in used_slugs
    ]


def get_rejected_rule_keys(course: Course) -> list[str]:
    """Return the keys of the rejected rules of `course`, most recently rejected first."""
    return list(RejectedRule.objects.filter(course=course).values_list("key", flat=True))


def get_mining_runs(course: Course) -> QuerySet[MiningRun]:
    """Return the runs of `course`, newest first."""
    return course.mining_runs.all()


def get_other_taught_courses(teacher: Enrolment) -> QuerySet[Course]:
    courses = Course.objects.filter(enrolments__user=teacher.user_id, enrolments__role=Role.TEACHER)
    return courses.exclude(pk=teacher.course_id).order_by("-created_at")
