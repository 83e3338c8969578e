"""One `Judge` per process, shared by its threads."""

from functools import cache

from judge import Judge


@cache
def get_shared_judge() -> Judge:
    return Judge()
