import secrets

from django.db import models

from challenge.accounts.models import School, User
from challenge.courses.models.course import Course

# Excludes vowels, so that codes contain no words, and visually ambiguous characters.
JOIN_CODE_ALPHABET = "BCDFGHJKMNPQRTVWXY346789"


def new_join_code() -> str:
    return "".join(secrets.choice(JOIN_CODE_ALPHABET) for _ in range(8))


class Classroom(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="classrooms")
    name = models.CharField(max_length=200)
    school = models.ForeignKey(School, models.PROTECT, null=True, blank=True)
    join_code = models.CharField(max_length=8, unique=True, default=new_join_code)
    accepts_joins = models.BooleanField(default=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def formatted_join_code(self) -> str:
        return f"{self.join_code[:4]}-{self.join_code[4:]}"


class Role(models.TextChoices):
    STUDENT = "student"
    TEACHER = "teacher"


class Enrolment(models.Model):
    """One person in one course. A student known only from a log or gradebook has no user."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="enrolments")
    external_id = models.CharField(max_length=200)
    name = models.CharField(max_length=200, blank=True)
    role = models.CharField(max_length=8, choices=Role, default=Role.STUDENT)
    school = models.ForeignKey(School, models.PROTECT, null=True, blank=True)
    classroom = models.ForeignKey(
        Classroom, models.SET_NULL, null=True, blank=True, related_name="students"
    )
    joined_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "external_id"], name="one_external_id"),
            models.UniqueConstraint(fields=["user", "course"], name="one_enrolment"),
        ]
        indexes = [models.Index(fields=["course", "role", "name", "external_id"], name="by_name")]

    def __str__(self) -> str:
        return self.name or self.external_id

    @property
    def is_teacher(self) -> bool:
        return self.role == Role.TEACHER

    @property
    def manages_course(self) -> bool:
        """Whether this is a teacher of the whole course, not restricted to one school."""
        return self.is_teacher and self.school_id is None


class Extension(models.Model):
    """Extended deadlines for one student and week. Times before the week's deadline are ignored."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="extensions")
    week = models.PositiveSmallIntegerField()
    closes = models.DateTimeField(null=True, blank=True)
    exam_closes = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "week"], name="one_extension")]

    def __str__(self) -> str:
        return f"Extension for week {self.week}"


class Invitation(models.Model):
    """A single-use invitation for a teacher. Only a digest of its token is stored."""

    # CASCADE, so that a removed teacher cannot rejoin through an invitation that they created.
    inviter = models.ForeignKey(Enrolment, models.CASCADE, related_name="invitations")
    name = models.CharField(max_length=200, help_text="Whom it is for.")
    school = models.ForeignKey(School, models.PROTECT, null=True, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
