from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models


class School(models.Model):
    name = models.CharField(max_length=200, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username=User.normalize_username(username or ""))


class User(AbstractBaseUser):
    """A user account. Its permissions in a course come from its `Enrolment` there."""

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    username = models.CharField(max_length=60, unique=True, validators=[UnicodeUsernameValidator()])
    name = models.CharField(max_length=200)
    email = models.EmailField(blank=True)
    is_teacher = models.BooleanField(default=False, help_text="May create courses.")
    is_admin = models.BooleanField(default=False, help_text="May join any course as a teacher.")

    objects: ClassVar[UserManager] = UserManager()

    @classmethod
    def normalize_username(cls, username: str) -> str:
        # Usernames are case-insensitive, because mobile keyboards capitalize the first letter.
        return super().normalize_username(username).strip().lower()


class AttemptCounter(models.Model):
    """The attempt count for one rate limit, identity and time window."""

    key = models.CharField(max_length=100, primary_key=True)
    attempt_count = models.IntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
