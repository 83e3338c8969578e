from challenge.accounts.models import User


def has_any_user() -> bool:
    return User.objects.exists()
