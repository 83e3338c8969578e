from django.db import transaction

from challenge.accounts.models import User
from challenge.accounts.permissions import is_first_account_token
from challenge.common.exceptions import UserError
from challenge.common.sqlite import insert_if_valid


def create_user(
    username: str,
    name: str,
    password: str | None,
    *,
    email: str = "",
    is_teacher: bool = False,
    is_admin: bool = False,
) -> User:
    """Create a user. If `password` is None, sign-in is impossible until a password is set."""
    user = User(
        username=User.normalize_username(username),
        name=name,
        email=email,
        is_teacher=is_teacher or is_admin,
        is_admin=is_admin,
    )
    user.set_password(password)
    if not insert_if_valid(user):
        raise UserError("Someone already has that username. Try another.", "username")
    return user


@transaction.atomic
def create_first_account(token: str, username: str, name: str, password: str, email: str) -> User:
    if not is_first_account_token(token):
        raise UserError("This link has already been used.")
    return create_user(username, name, password, email=email, is_admin=True)


def promote_to_teacher(user: User, *, is_admin: bool) -> None:
    """Make `user` a teacher. An administrator remains one even if `is_admin` is false."""
    user.is_teacher, user.is_admin = True, user.is_admin or is_admin
    user.save(update_fields=["is_teacher", "is_admin"])


def set_email(user: User, email: str) -> None:
    user.email = email
    user.save(update_fields=["email"])
