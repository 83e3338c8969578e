"""Generate and validate usernames for students whose accounts a teacher creates."""

import re
from collections import Counter

from django.utils.text import slugify

from challenge.accounts.models import User

MAX_STEM_LENGTH = 50
# Latin letters that Unicode does not decompose, which `slugify` would drop.
ASCII_SPELLINGS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i"}
)


class UsernameAllocator:
    """Allocates usernames that are unique among existing users and earlier allocations."""

    def __init__(self) -> None:
        self._used_usernames = set(User.objects.values_list("username", flat=True))
        self._suffix_counts: Counter[str] = Counter()

    def allocate_username(self, requested_username: str) -> str:
        stem, username = requested_username[:MAX_STEM_LENGTH], requested_username
        while username in self._used_usernames:
            self._suffix_counts[stem] += 1
            username = f"{stem}{self._suffix_counts[stem] + 1}"
        self._used_usernames.add(username)
        return username


def suggest_username(name: str) -> str:
    """Return the first name plus the last initial, which is short and discloses little."""
    words = name.casefold().translate(ASCII_SPELLINGS).split()
    first_word, *other_words = [word for word in map(slugify, words) if word] or ["student"]
    return (first_word + (other_words[-1][0] if other_words else ""))[:MAX_STEM_LENGTH]


def find_username_error(username: str) -> str | None:
    if re.fullmatch(r"[\w.@+-]{1,60}", username):
        return None
    return "A username has up to 60 letters, digits and @.+-_ with no spaces."
