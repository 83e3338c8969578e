"""Add users and students without logins to a course."""

import uuid
from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from itertools import batched

from django.db import connection, transaction
from django.db.models import Exists, ForeignObjectRel, Model, OuterRef
from django.utils import timezone

from challenge.accounts.actions import create_user
from challenge.accounts.models import School, User
from challenge.common.bulk import insert_rows, open_batch_transaction
from challenge.common.exceptions import UserError
from challenge.courses.models import Classroom, Course, Enrolment, Role
from challenge.courses.queries.enrolments import get_classroom_by_join_code

ENROLMENT_BATCH_SIZE = 5_000
DELETE_BATCH_SIZE = 500


@transaction.atomic
def enrol_user(
    course: Course,
    user: User,
    role: Role = Role.STUDENT,
    *,
    school: School | None = None,
    classroom: Classroom | None = None,
) -> Enrolment:
    """Return the enrolment of `user` in `course`, creating it if missing."""
    # An imported student may already have this external id, and is a different person.
    is_id_in_use = course.enrolments.filter(external_id=user.username).exists()
    defaults = {
        "external_id": f"{user.username}-{uuid.uuid4().hex[:6]}" if is_id_in_use else user.username,
        "name": user.name,
        "role": role,
        "school": classroom.school if classroom else school,
        "classroom": classroom,
    }
    return Enrolment.objects.get_or_create(course=course, user=user, defaults=defaults)[0]


def ensure_students(
    course: Course,
    external_ids: Iterable[str],
    *,
    names: Mapping[str, str] = {},
    schools: Mapping[str, int | None] = {},
    classrooms: Mapping[str, int] = {},
    joined_at: datetime | None = None,
) -> dict[str, int]:
    """Enrol the missing `external_ids` in `course`, and return enrolment ids by external id.

    `names`, `schools` and `classrooms` are keyed by external id and apply to new students only.
    """
    columns = ("course_id", "role", "joined_at", "external_id", "name", "school_id", "classroom_id")
    joined_at_value = connection.ops.adapt_datetimefield_value(joined_at or timezone.now())
    common_values = (course.pk, Role.STUDENT.value, joined_at_value)
    enrolment_ids: dict[str, int] = {}
    for external_id_batch in batched(sorted(set(external_ids)), ENROLMENT_BATCH_SIZE):
        existing_enrolment_ids = course.enrolments.filter(
            external_id__in=external_id_batch
        ).values_list("external_id", "id")
        enrolment_ids.update(existing_enrolment_ids)
        if rows := [
            (
                *common_values,
                external_id,
                names.get(external_id, ""),
                schools.get(external_id),
                classrooms.get(external_id),
            )
            for external_id in external_id_batch
            if external_id not in enrolment_ids
        ]:
            with open_batch_transaction():
                insert_rows(Enrolment, columns, rows)
            enrolment_ids.update(existing_enrolment_ids.all())
    return enrolment_ids


def remove_unused_students(
    enrolment_ids: Iterable[int], ignored_models: Container[type[Model]] = ()
) -> None:
    """Delete the `enrolment_ids` that have no user, classroom or related rows.

    Rows of `ignored_models` do not prevent the deletion, and are deleted by cascade.
    """
    unused_students = Enrolment.objects.filter(user=None, classroom=None)
    for relation in Enrolment._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.field.model not in ignored_models:
            related_rows = relation.field.model._base_manager.filter(
                **{relation.field.name: OuterRef("pk")}
            )
            unused_students = unused_students.filter(~Exists(related_rows))
    for batch in batched(enrolment_ids, DELETE_BATCH_SIZE):
        with open_batch_transaction():
            unused_students.filter(pk__in=batch).delete()


@transaction.atomic
def join_as_new_student(code: str, username: str, name: str, password: str) -> Enrolment:
    classroom = get_classroom_by_join_code(code)
    return enrol_user(classroom.course, create_user(username, name, password), classroom=classroom)


@transaction.atomic
def join_classroom(code: str, user: User) -> Enrolment:
    """Enrol `user` in the classroom with join `code`, or move their existing enrolment to it."""
    classroom = get_classroom_by_join_code(code)
    enrolment = enrol_user(classroom.course, user, classroom=classroom)
    if enrolment.is_teacher:
        raise UserError(
            f"You teach {classroom.course.title}. Class codes are for students.", "code"
        )
    enrolment.classroom = classroom
    enrolment.school_id = classroom.school_id or enrolment.school_id
    enrolment.save(update_fields=["classroom", "school"])
    return enrolment
