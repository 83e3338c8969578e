"""Invite, add and remove the teachers of a course."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from challenge.accounts.actions import create_user
from challenge.accounts.models import School, User
from challenge.accounts.passwords import hash_token
from challenge.common.exceptions import UserError
from challenge.courses.actions import enrol_user
from challenge.courses.actions.schools import resolve_school
from challenge.courses.models import Course, Enrolment, Invitation, Role

INVITATION_LIFETIME = timedelta(days=14)


def create_invitation(manager: Enrolment, name: str, school: str = "") -> str:
    """Create an invitation from `manager` and return its token. Only the digest is stored."""
    token = secrets.token_urlsafe(24)
    manager.invitations.create(
        name=name,
        school=resolve_school(manager, school),
        digest=hash_token(token),
        expires_at=timezone.now() + INVITATION_LIFETIME,
    )
    return token


def revoke_invitation(invitation: Invitation) -> None:
    invitation.delete()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> Enrolment:
    deleted_count, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted_count:
        raise UserError("This link has already been used.")
    return add_teacher(invitation.inviter.course, user, invitation.school)


@transaction.atomic
def accept_invitation_as_new_user(
    invitation: Invitation, username: str, name: str, password: str, email: str
) -> Enrolment:
    return accept_invitation(invitation, create_user(username, name, password, email=email))


@transaction.atomic
def add_teacher(course: Course, user: User, school: School | None = None) -> Enrolment:
    if enrolment := course.enrolments.filter(user=user).first():
        raise UserError(f"{user.username} is already a {enrolment.role} in {course.title}.")
    user.is_teacher = True
    user.save(update_fields=["is_teacher"])
    return enrol_user(course, user, Role.TEACHER, school=school)


@transaction.atomic
def remove_teacher(teacher: Enrolment) -> None:
    """Delete the enrolment `teacher`, preserving its user and mark overrides."""
    # Lock the managers' rows, so that two managers cannot remove each other concurrently.
    managers = teacher.course.enrolments.filter(role=Role.TEACHER, school=None)
    locked_ids = managers.select_for_update().order_by("pk").values_list("pk", flat=True)
    if list(locked_ids) == [teacher.pk]:
        raise UserError("A course needs at least one teacher who is not attached to a school.")
    teacher.delete()
