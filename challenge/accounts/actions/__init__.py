"""Database writes for users and schools."""

from challenge.accounts.actions.schools import get_or_create_school, get_or_create_school_ids
from challenge.accounts.actions.users import create_first_account, create_user, set_email

__all__ = [
    "create_first_account",
    "create_user",
    "get_or_create_school",
    "get_or_create_school_ids",
    "set_email",
]
