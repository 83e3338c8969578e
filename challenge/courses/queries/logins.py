"""Query which students need credentials, and whose password a teacher may reset."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import models
from django.db.models import QuerySet

from challenge.courses.models import Classroom, Enrolment
from challenge.courses.permissions import get_resettable_students


class CredentialScope(models.TextChoices):
    NEW = "new", "Students who have no password yet"
    UNUSED = "unused", "Students who have never signed in. Their earlier slips stop working."


def get_students_awaiting_credentials(
    teacher: Enrolment, scope: str = CredentialScope.NEW, classroom: Classroom | None = None
) -> QuerySet[Enrolment]:
    students = get_resettable_students(teacher).filter(user__isnull=False, user__last_login=None)
    if scope == CredentialScope.NEW:
        students = students.filter(user__password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return students.filter(classroom=classroom) if classroom else students


def can_reset_password(teacher: Enrolment, student: Enrolment) -> bool:
    return get_resettable_students(teacher).filter(pk=student.pk).exists()
