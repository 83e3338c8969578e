"""The token that authorizes creating the first account. It is invalid once any user exists."""

from django.utils.crypto import constant_time_compare, salted_hmac

from challenge.accounts.queries import has_any_user


def get_first_account_token() -> str | None:
    if has_any_user():
        return None
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def is_first_account_token(token: str) -> bool:
    expected_token = get_first_account_token()
    return expected_token is not None and constant_time_compare(token, expected_token)
