"""Set passwords and names on the user accounts of a teacher's students."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery

from challenge.accounts.actions import create_user
from challenge.accounts.models import User
from challenge.accounts.passwords import generate_password, hash_new_passwords
from challenge.accounts.usernames import UsernameAllocator, suggest_username
from challenge.common.exceptions import UserError
from challenge.courses.models import Classroom, Enrolment
from challenge.courses.permissions import get_resettable_students
from challenge.courses.queries.logins import CredentialScope, get_students_awaiting_credentials

MAX_CREDENTIAL_COUNT = 1000


@dataclass(frozen=True)
class Credentials:
    student: Enrolment
    username: str
    password: str

    @property
    def site_url(self) -> str:
        return settings.SITE_URL


def issue_credentials(
    teacher: Enrolment, scope: str, classroom: Classroom | None = None
) -> list[Credentials]:
    """Set new passwords for at most MAX_CREDENTIAL_COUNT students in `scope`.

    With CredentialScope.NEW, a repeated call returns the next batch.
    """
    pending_students = get_students_awaiting_credentials(teacher, scope, classroom)
    ordered_students = pending_students.select_related("user", "classroom").order_by(
        "classroom__name", "name", "pk"
    )
    students = list(ordered_students[: MAX_CREDENTIAL_COUNT + 1])
    if not students:
        raise UserError("Nobody is waiting for a slip. To reset one password, open that student.")
    if len(students) > MAX_CREDENTIAL_COUNT and scope != CredentialScope.NEW:
        raise UserError(
            f"That is over {MAX_CREDENTIAL_COUNT:,} slips. Choose one class.", "classroom"
        )
    return _set_passwords(students[:MAX_CREDENTIAL_COUNT], pending_students)


@transaction.atomic
def reset_password(teacher: Enrolment, student: Enrolment) -> Credentials:
    """Set and return new credentials for `student`, which invalidates all their sessions.

    Create the user if `student` has none.
    """
    allowed_students = get_resettable_students(teacher)
    locked_student = allowed_students.select_for_update(of=["self"]).filter(pk=student.pk).first()
    if locked_student is None:
        raise UserError("You can reset only your own students' passwords, and never a teacher's.")
    if locked_student.user_id is None:
        username = UsernameAllocator().allocate_username(suggest_username(str(locked_student)))
        locked_student.user = create_user(username, str(locked_student), None)
        locked_student.save(update_fields=["user"])
    return _set_passwords([locked_student], allowed_students)[0]


def rename_logins(teacher: Enrolment) -> None:
    """Copy the name of each student of `teacher` to its user, unless it has another enrolment."""
    user_enrolments = Enrolment.objects.filter(user_id=OuterRef("pk"))
    renamed_students = (
        get_resettable_students(teacher).exclude(name="").exclude(name=F("user__name"))
    )
    User.objects.filter(
        ~Exists(user_enrolments.exclude(course_id=teacher.course_id)),
        pk__in=renamed_students.values("user_id"),
    ).update(name=Subquery(user_enrolments.values("name")[:1]))


def _set_passwords(
    students: Sequence[Enrolment], allowed_students: QuerySet[Enrolment]
) -> list[Credentials]:
    passwords = [generate_password() for _ in students]
    password_hashes = hash_new_passwords(passwords)
    credentials, users = [], []
    with transaction.atomic():
        # Recheck eligibility: a student may have signed in or received a password during hashing.
        eligible_ids = set(
            allowed_students.filter(pk__in=[student.pk for student in students]).values_list(
                "pk", flat=True
            )
        )
        for student, password, password_hash in zip(
            students, passwords, password_hashes, strict=True
        ):
            if student.pk in eligible_ids and (user := student.user):
                user.password = password_hash
                users.append(user)
                credentials.append(Credentials(student, user.username, password))
        User.objects.bulk_update(users, ["password"])
    return credentials
