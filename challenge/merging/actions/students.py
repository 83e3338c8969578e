"""Merge a duplicate enrolment into another."""

from django.db import transaction
from django.db.models import ForeignObjectRel

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.actions import lock_course
from challenge.courses.actions.logins import rename_logins
from challenge.courses.models import Enrolment
from challenge.courses.permissions import get_visible_students
from challenge.gradebook.models import Upload
from challenge.merging.actions.conflicts import CONFLICT_RESOLVERS
from challenge.merging.queries import DetailSources, suggest_detail_sources
from challenge.nightly.models import Snapshot
from challenge.submissions.actions import marks
from challenge.submissions.actions.deadlines import recompute_student_late_flags
from challenge.submissions.models import Status
from challenge.submissions.queries.committed import has_unfinished_import


@transaction.atomic
def merge_students(
    teacher: Enrolment,
    student: Enrolment,
    duplicate: Enrolment,
    sources: DetailSources | None = None,
) -> None:
    """Reassign every row of `duplicate` to `student`, delete `duplicate`, and recompute marks."""
    course = teacher.course
    lock_course(course)
    enrolments = get_visible_students(teacher).filter(pk__in=[student.pk, duplicate.pk])
    # FOR UPDATE also blocks inserts that reference either enrolment until the merge commits.
    enrolments_by_id = {
        enrolment.pk: enrolment for enrolment in enrolments.select_for_update().order_by("pk")
    }
    if len(enrolments_by_id) != 2:
        raise UserError("Choose two different students of your own.")
    student, duplicate = enrolments_by_id[student.pk], enrolments_by_id[duplicate.pk]
    _require_no_running_job(student, duplicate)
    sources = sources or suggest_detail_sources(student, duplicate)
    details = _get_merged_details(enrolments_by_id, sources)
    user_ids = [enrolment.user_id for enrolment in enrolments_by_id.values() if enrolment.user_id]

    for resolve_conflicts in CONFLICT_RESOLVERS.values():
        resolve_conflicts(student, duplicate)
    for relation in get_enrolment_relations():
        rows = relation.field.model._base_manager.filter(**{relation.field.name: duplicate})
        rows.update(**{relation.field.name: student})
    _merge_abilities(student, duplicate)
    duplicate.delete()
    Enrolment.objects.filter(pk=student.pk).update(**details)

    # A login that another course uses, or a teacher's, only loses its access to this course.
    User.objects.filter(pk__in=user_ids, enrolments=None, is_teacher=False, is_admin=False).delete()
    rename_logins(teacher)
    recompute_student_late_flags(student)
    marks.recompute_progress(course, [student.pk])


def get_enrolment_relations() -> list[ForeignObjectRel]:
    """Return every foreign key to `Enrolment`, so that new tables are included automatically."""
    fields = Enrolment._meta.get_fields(include_hidden=True)
    return [field for field in fields if isinstance(field, ForeignObjectRel)]


def _require_no_running_job(student: Enrolment, duplicate: Enrolment) -> None:
    """Raise `UserError` during judging or an import, which could write rows for `duplicate`."""
    course = student.course
    if duplicate.submissions.filter(status__in=[Status.QUEUED, Status.JUDGING]).exists():
        raise UserError(f"A submission by {duplicate} is being judged. Try again in a moment.")
    is_importing = has_unfinished_import(course)
    if is_importing or course.uploads.filter(status=Upload.Status.SAVING).exists():
        raise UserError("A log or a gradebook is being imported. Try again when it has finished.")


def _get_merged_details(
    enrolments: dict[int, Enrolment], sources: DetailSources
) -> dict[str, object]:
    classroom_source = enrolments[sources.classroom.pk]
    user_ids = [
        enrolment.user_id for enrolment in (enrolments[sources.login.pk], *enrolments.values())
    ]
    return {
        "name": enrolments[sources.name.pk].name,
        "external_id": enrolments[sources.external_id.pk].external_id,
        "user_id": next(filter(None, user_ids), None),
        "classroom_id": classroom_source.classroom_id,
        "school_id": classroom_source.school_id,
        "joined_at": min(enrolment.joined_at for enrolment in enrolments.values()),
    }


def _merge_abilities(student: Enrolment, duplicate: Enrolment) -> None:
    """Replace the id of `duplicate` in snapshot JSON. An existing group of `student` wins."""
    snapshots = Snapshot.objects.filter(course_id=student.course_id)
    for snapshot_id, groups in list(snapshots.values_list("pk", "abilities")):
        has_group = any(student.pk in student_ids for student_ids in groups.values())
        for student_ids in groups.values():
            if duplicate.pk in student_ids:
                student_ids.remove(duplicate.pk)
                student_ids.extend([] if has_group else [student.pk])
                snapshots.filter(pk=snapshot_id).update(abilities=groups)
