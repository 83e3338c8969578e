"""The exception that actions raise. Pages, the API and commands all display its message."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

MAX_CANDIDATE_COUNT = 1000


class UserError(Exception):
    """Invalid input or an impossible request. `message` is written for the user."""

    def __init__(
        self, message: str, field: str | None = None, *, row_index: int | None = None
    ) -> None:
        super().__init__(message)
        self.field = field
        self.row_index = row_index


def suggest_close_match(raw_value: str, candidates: Iterable[str]) -> str:
    """Return a sentence naming the closest of `candidates`. It is empty if none is similar."""
    candidates_by_lowercase = {
        candidate.lower(): candidate for candidate in islice(candidates, MAX_CANDIDATE_COUNT)
    }
    matches = get_close_matches(raw_value[:100].lower(), candidates_by_lowercase, n=1, cutoff=0.7)
    return f' Did you mean "{candidates_by_lowercase[matches[0]]}"?' if matches else ""
