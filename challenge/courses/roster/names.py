"""Normalize and compare personal names."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Roman numerals are case-sensitive, because "Vi" and "Iv" are given names.
SUFFIX_PATTERN = re.compile(r"(?i:jr|sr|jnr|snr|junior|senior)\.?|II|III|IV")


def normalize_name_order(name: str) -> str:
    """Return `name` with the given name first: "King, Martin, Jr." becomes "Martin King, Jr."."""
    first_part, *other_parts = (part.strip() for part in name.split(","))
    suffixes = [part for part in other_parts if SUFFIX_PATTERN.fullmatch(part)]
    given_names = [part for part in other_parts if part not in suffixes]
    # In "Silva, Junior" the only candidate for the given name is the apparent suffix.
    if not given_names and len(suffixes) == 1 and " " not in first_part and suffixes[0].isalpha():
        given_names, suffixes = suffixes, []
    if len(given_names) != 1:
        return name
    return ", ".join([f"{given_names[0]} {first_part}".strip(), *suffixes])


def combine_name_columns(
    names: Sequence[str], given_names: Sequence[str], surnames: Sequence[str]
) -> list[str]:
    """Return one full name per row. If `surnames` is set, `names` may be full or given names."""
    surname_flags = list(map(_includes_surname, names, surnames, strict=True))
    pair_count = sum(bool(name and surname) for name, surname in zip(names, surnames, strict=True))
    has_full_names = 2 * sum(surname_flags) > pair_count
    full_names = []
    for name, given_name, surname, is_full_name in zip(
        names, given_names, surnames, surname_flags, strict=True
    ):
        if name and (not surname or (is_full_name and has_full_names)):
            full_names.append(normalize_name_order(name))
        else:
            full_names.append(f"{given_name or name} {surname}".strip())
    return full_names


@lru_cache(maxsize=64)  # Matching one row splits the same few names repeatedly.
def split_name(name: str) -> tuple[str, ...]:
    """Return the words of `name` without letter case, accents or punctuation."""
    decomposed_name = unicodedata.normalize("NFKD", name.casefold())
    return tuple(re.findall(r"\w+", re.sub("[\u0300-\u036f'\u2019]", "", decomposed_name)))


def get_name_key(name: str) -> str:
    """Return a key for `name` that ignores word order, letter case, accents and punctuation."""
    return " ".join(sorted(split_name(name)))


def get_abbreviation_keys(name: str) -> list[str]:
    """Return the keys of the abbreviations of `name`: "Ada" and "Ada L" for "Ada Lovelace"."""
    words = split_name(name)
    return [words[0], get_name_key(f"{words[0]} {words[-1][0]}")] if len(words) > 1 else []


def _includes_surname(name: str, surname: str) -> bool:
    if not surname:
        return False
    words, surname_words = split_name(name), split_name(surname)
    return 0 < len(surname_words) < len(words) and set(surname_words) <= set(words)
