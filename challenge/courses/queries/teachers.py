"""Reads of a course's teachers and invitations."""

from django.db.models import QuerySet
from django.utils import timezone

from challenge.accounts.passwords import hash_token
from challenge.courses.models import Course, Enrolment, Invitation, Role


def get_teachers(course: Course) -> QuerySet[Enrolment]:
    teachers = course.enrolments.filter(role=Role.TEACHER)
    return teachers.select_related("user", "school").order_by("name", "pk")


def get_open_invitations(course_slug: str) -> QuerySet[Invitation]:
    unexpired_invitations = Invitation.objects.filter(expires_at__gt=timezone.now())
    invitations = unexpired_invitations.filter(inviter__course__slug=course_slug)
    return invitations.select_related("school").order_by("-pk")


def find_invitation(course_slug: str, token: str) -> Invitation | None:
    invitations = get_open_invitations(course_slug).select_related("inviter__course")
    return invitations.filter(digest=hash_token(token)).first()
