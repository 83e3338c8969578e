import secrets
from typing import NamedTuple

from django.utils import timezone

from challenge.accounts.passwords import hash_token
from challenge.common.exceptions import UserError
from challenge.common.sql import fetch_instance
from challenge.courses.models import Course, Enrolment
from challenge.tokens.models import Token

TOKEN_PREFIX = "hw_"
MAX_NAME_LENGTH = 100

# A token is valid while its creator, if it has one, manages the whole course.
VALID_TOKEN_CONDITION = """
    digest = %s AND revoked_at IS NULL AND NOT EXISTS (
        SELECT 1 FROM courses_enrolment creator
        WHERE creator.id = created_by_id AND creator.school_id IS NOT NULL
    )
"""


class Bearer(NamedTuple):
    token_id: int
    course: Course


def create_token(course: Course, name: str, created_by: Enrolment | None = None) -> str:
    """Create the token `name` for `course` and return its secret. Only the digest is stored."""
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise UserError(f"Give the token a name of up to {MAX_NAME_LENGTH} characters.", "name")
    secret = TOKEN_PREFIX + secrets.token_hex(24)
    course.tokens.create(
        created_by=created_by, name=name, digest=hash_token(secret), ending=secret[-4:]
    )
    return secret


def revoke_token(token: Token) -> None:
    Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def authenticate_token(secret: str) -> Bearer | None:
    """Return the `Bearer` for `secret`, or None if no token matches `VALID_TOKEN_CONDITION`."""
    token = fetch_instance(Token, VALID_TOKEN_CONDITION, hash_token(secret), related="course")
    today = timezone.now().date()
    if token and token.used_on != today:
        Token.objects.filter(pk=token.pk).update(used_on=today)
    return Bearer(token.pk, token.course) if token else None
