from collections.abc import Mapping, Sequence
from functools import cache

from django.contrib.auth.hashers import make_password
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from challenge.accounts.actions import get_or_create_school
from challenge.accounts.models import School, User
from challenge.common.bulk import insert_rows
from challenge.common.exceptions import UserError
from challenge.courses.actions.logins import Credentials, rename_logins, reset_password
from challenge.courses.models import Classroom, Enrolment, Role
from challenge.courses.permissions import get_visible_classrooms
from challenge.courses.roster.parsing import RosterEntry
from challenge.courses.roster.planning import NEW_STUDENT, Change, casefold_names, plan_roster

IDENTITY_COLUMNS = ("course_id", "role", "joined_at", "external_id", "name")
UPDATE_BATCH_SIZE = 300
FOREIGN_KEY_COLUMNS = ("user_id", "school_id", "classroom_id")
ON_CONFLICT_SQL = f"""(course_id, external_id) DO UPDATE SET
    name = excluded.name, school_id = excluded.school_id, classroom_id = excluded.classroom_id,
    user_id = COALESCE({Enrolment._meta.db_table}.user_id, excluded.user_id)
"""


class PossibleDuplicateError(UserError):
    """The student being added matches an enrolled student approximately."""


def import_roster(
    teacher: Enrolment,
    entries: Sequence[RosterEntry],
    classroom: Classroom | None = None,
    choices: Mapping[str, str] = {},
) -> list[Change]:
    """Import all `entries` atomically. New users have an unusable password."""
    try:
        with transaction.atomic():
            changes = plan_roster(teacher, entries, classroom, choices)
            for change in changes:
                if change.is_undecided:
                    message = f"Choose whether {change.name or change.external_id} is new."
                    raise change.entry.create_error(f"{message} Nothing was imported.")
            _update_external_ids(changes)
            _upsert_enrolments(
                teacher, [change for change in changes if change.kind != "unchanged"], classroom
            )
            if any(change.existing and change.existing.name != change.name for change in changes):
                rename_logins(teacher)
    except IntegrityError:
        raise UserError("Someone joined just then, so nothing was imported. Try again.") from None
    return changes


@transaction.atomic
def add_student(
    teacher: Enrolment,
    entry: RosterEntry,
    classroom: Classroom | None,
    *,
    is_distinct: bool = False,
) -> Credentials:
    """Enrol the student in `entry` and return their credentials.

    If `is_distinct` is true, skip the check for approximate duplicates.
    """
    (change,) = plan_roster(teacher, [entry], classroom)
    if existing_student := change.match.exact:
        raise UserError(
            f"{existing_student.name or existing_student.external_id} is already in the course, "
            f"with the id {existing_student.external_id}. Give a new student an id of their own."
        )
    if change.match.candidates and not is_distinct:
        similar_student, reason, _ = change.match.candidates[0]
        raise PossibleDuplicateError(
            f"This may be {similar_student.name or 'the student'} "
            f"with the id {similar_student.external_id}, "
            f"who is already in the course: {reason}."
        )
    (change,) = import_roster(teacher, [entry], classroom, {entry.key: NEW_STUDENT})
    return reset_password(teacher, teacher.course.enrolments.get(external_id=change.external_id))


def _update_external_ids(changes: Sequence[Change]) -> None:
    """Store the external ids in `changes`, which `_upsert_enrolments` then matches on."""
    students = [
        Enrolment(pk=change.existing.pk, external_id=change.external_id)
        for change in changes
        if change.existing and change.existing.external_id != change.external_id
    ]
    Enrolment.objects.bulk_update(students, ["external_id"], batch_size=UPDATE_BATCH_SIZE)


def _upsert_enrolments(
    teacher: Enrolment, changes: Sequence[Change], default_classroom: Classroom | None
) -> None:
    unusable_password = make_password(None)
    users = User.objects.bulk_create(
        User(
            username=change.username,
            name=change.name or change.external_id,
            password=unusable_password,
        )
        for change in changes
        if change.needs_login
    )
    user_ids = {user.username: user.pk for user in users}
    resolve_school = cache(get_or_create_school)
    classroom_ids = {
        (casefold_names(classroom.name), classroom.school_id): classroom.pk
        for classroom in get_visible_classrooms(teacher)
    }

    def resolve_classroom_id(name: str, school: School | None) -> int:
        key = (casefold_names(name), school.pk if school else None)
        if (
            default_classroom
            and default_classroom.school is None
            and default_classroom.name == name
        ):
            return default_classroom.pk
        if key not in classroom_ids:
            classroom_ids[key] = teacher.course.classrooms.create(name=name, school=school).pk
        return classroom_ids[key]

    joined_at_value = connection.ops.adapt_datetimefield_value(timezone.now())
    rows = []
    for change in changes:
        school = teacher.school or (resolve_school(change.school) if change.school else None)
        if change.existing and not change.is_reassigned:
            classroom_pk = change.existing.classroom_id
        else:
            classroom_pk = (
                resolve_classroom_id(change.classroom, school) if change.classroom else None
            )
        identity_values = (
            teacher.course_id,
            Role.STUDENT.value,
            joined_at_value,
            change.external_id,
            change.name,
        )
        rows.append(
            (*identity_values, user_ids.get(change.username), school and school.pk, classroom_pk)
        )
    if rows:
        insert_rows(Enrolment, (*IDENTITY_COLUMNS, *FOREIGN_KEY_COLUMNS), rows, ON_CONFLICT_SQL)
