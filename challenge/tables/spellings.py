"""Maps spelling variants of a name to one canonical spelling."""

from collections import Counter
from collections.abc import Callable


def get_canonical_spellings(counts: Counter[str], key: Callable[[str], str]) -> dict[str, str]:
    """Map each spelling in `counts` to the most frequent with the same `key`, deterministically."""
    spellings_by_key = {
        key(name): name for name in sorted(counts, key=lambda name: (counts[name], name))
    }
    return {name: spellings_by_key[key(name)] for name in counts}


def canonicalize_spellings(names: list[str], key: Callable[[str], str]) -> list[str]:
    return list(map(get_canonical_spellings(Counter(names), key).__getitem__, names))
