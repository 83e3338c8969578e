"""Infers the ranges and relations that hold in every one of the author's cases."""

import math
import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, pairwise
from typing import Any

from hints.diagnosis.generation.values import ITEM, Fields, Path, get_list_path, is_number

MAX_MEASURES = 14
MAX_CATEGORIES = 6
MIN_EVIDENCE = 5
"""The number of distinct values that must share a property such as parity."""
DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")
CHARACTER_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)

Predicate = Callable[[Any], bool]


@dataclass(frozen=True)
class Relation:
    """Bounds on the difference between two measures. A measure is a number or a length."""

    left: Path
    right: Path
    minimum: float
    maximum: float
    allows_equal: bool

    def is_satisfied(self, fields: Fields) -> bool:
        differences = _get_differences(fields, self.left, self.right)
        is_bounded = all(self.minimum <= value <= self.maximum for value in differences)
        return is_bounded and (self.allows_equal or 0 not in differences)


class Domain:
    """The types, range and properties that all values at one path share."""

    def __init__(self, path: Path, groups: list[list[Any]]) -> None:
        """Infer the domain from `groups`, which holds the values at `path` in each case."""
        values = [value for group in groups for value in group]
        self.types = set(map(type, values))
        self.examples = list({repr(value): value for value in values}.values())
        self.is_measurable = all(
            (is_number(value) and abs(value) < math.inf) or isinstance(value, str | list)
            for value in values
        )
        measures = sorted(set(map(get_measure, values))) if self.is_measurable else [0]
        self.minimum, self.maximum = measures[0], measures[-1]
        self.alphabet = _infer_alphabet([value for value in values if isinstance(value, str)])
        is_repetitive = len(self.examples) <= min(MAX_CATEGORIES, len(values) / 2.5)
        self.is_categorical = self.types != {tuple} and (
            not self.is_measurable or (self.types == {str} and is_repetitive)
        )
        self._value_checks = list(self._infer_value_checks(values, measures))
        # A nested list's groups concatenate several rows, so order and uniqueness do not apply.
        candidate_properties = SEQUENCE_PROPERTIES if path.count(ITEM) == 1 else {}
        self.properties = {
            name: predicate
            for name, predicate in candidate_properties.items()
            if len(self.types) == 1 and any(len(group) > 1 for group in groups)
            if all(map(predicate, groups))
        }

    def contains(self, values: list[Any]) -> bool:
        return all(check(value) for check in self._value_checks for value in values) and all(
            predicate(values) for predicate in self.properties.values()
        )

    def _infer_value_checks(self, values: list[Any], measures: list[Any]) -> Iterator[Predicate]:
        yield lambda value: type(value) in self.types
        if self.is_categorical:
            yield self.examples.__contains__
        elif self.is_measurable:
            yield lambda value: self.minimum <= get_measure(value) <= self.maximum
            if 0 not in measures and self.minimum < 0 < self.maximum:
                yield lambda value: get_measure(value) != 0
            if float not in self.types and len(measures) >= MIN_EVIDENCE:
                step = math.gcd(*(measure - self.minimum for measure in measures))
                if step > 1:
                    yield lambda value: (get_measure(value) - self.minimum) % step == 0
            if self.types == {str}:
                yield from _infer_string_checks(values, self.alphabet)


class Constraints:
    def __init__(self, cases: Sequence[Fields]) -> None:
        paths = dict.fromkeys(path for fields in cases for path in fields)
        self.domains = {
            path: Domain(path, [fields.get(path, []) for fields in cases]) for path in paths
        }
        measurable_paths = [
            path
            for path, domain in self.domains.items()
            if domain.is_measurable and not domain.is_categorical
            if domain.minimum < domain.maximum
        ][:MAX_MEASURES]
        relations = (
            self._infer_relation(cases, *pair) for pair in combinations(measurable_paths, 2)
        )
        self.relations = [relation for relation in relations if relation]

    def is_satisfied(self, fields: Fields) -> bool:
        return all(
            path in self.domains and self.domains[path].contains(values)
            for path, values in fields.items()
        ) and all(relation.is_satisfied(fields) for relation in self.relations)

    def get_linked_paths(self, path: Path) -> list[Path]:
        """Return `path` and the paths whose measure differs from its measure by a constant."""
        pairs = [
            (relation.left, relation.right)
            for relation in self.relations
            if relation.minimum == relation.maximum
        ]
        return [path, *(pair[pair[0] == path] for pair in pairs if path in pair)]

    def _infer_relation(self, cases: Sequence[Fields], left: Path, right: Path) -> Relation | None:
        differences = {value for case in cases for value in _get_differences(case, left, right)}
        if not differences:
            return None
        min_difference, max_difference = min(differences), max(differences)
        if min_difference == max_difference and abs(min_difference) <= 2:
            return Relation(left, right, min_difference, max_difference, allows_equal=True)
        length_flags = [self.domains[path].types.isdisjoint((int, float)) for path in (left, right)]
        if all(length_flags) and get_list_path(left) != get_list_path(right):
            return None
        minimum = min(min_difference, 1) if min_difference >= 0 else -math.inf
        maximum = max(max_difference, -1) if max_difference <= 0 else math.inf
        # Two columns of one block may have to differ, such as the endpoints of a graph edge.
        is_same_block = ITEM in left and get_list_path(left) == get_list_path(right)
        allows_equal = (
            0 in differences or any(length_flags) or not (is_same_block or ITEM not in left + right)
        )
        if (minimum, maximum, allows_equal) == (-math.inf, math.inf, True):
            return None
        return Relation(left, right, minimum, maximum, allows_equal)


def get_measure(value: Any) -> Any:
    return len(value) if isinstance(value, str | list) else value


def _get_differences(fields: Fields, left: Path, right: Path) -> list[float]:
    """Return `left` minus `right` per row if they share a list, and otherwise the minimum and
    maximum.
    """
    left_measures, right_measures = (
        [*map(get_measure, fields.get(path, ()))] for path in (left, right)
    )
    if not (left_measures and right_measures):
        return []
    if get_list_path(left) == get_list_path(right):
        return [
            first - second for first, second in zip(left_measures, right_measures, strict=False)
        ]
    return [min(left_measures) - max(right_measures), max(left_measures) - min(right_measures)]


def _infer_alphabet(texts: list[str]) -> str:
    """Return the characters of `texts`, plus each character class of which they cover over half."""
    alphabet = set("".join(texts))
    for characters in CHARACTER_CLASSES:
        if 2 * len(alphabet.intersection(characters)) > len(characters):
            alphabet.update(characters)
    return "".join(sorted(alphabet))


def _get_pattern(text: str) -> str:
    """Return `text` with each run of one character class collapsed: "Ab12" becomes "Aa0"."""
    return re.sub("[0-9]+", "0", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", text)))


def _infer_string_checks(texts: list[str], alphabet: str) -> Iterator[Predicate]:
    yield frozenset(alphabet).issuperset
    distinct_texts = set(texts)
    patterns = set(map(_get_pattern, distinct_texts))
    if len(patterns) <= max(len(distinct_texts) // 3, 1):
        yield lambda text: _get_pattern(text) in patterns
    if all(map(DECIMAL.fullmatch, distinct_texts)):
        min_value, max_value = min(map(float, distinct_texts)), max(map(float, distinct_texts))
        yield lambda text: bool(DECIMAL.fullmatch(text)) and min_value <= float(text) <= max_value
        if not any(re.match("-?0[0-9]", text) for text in distinct_texts):
            yield lambda text: not re.match("-?0[0-9]", text)
    if len(set(map(len, distinct_texts))) == 1:
        columns = [set(column) for column in zip(*distinct_texts, strict=True)]
        constant_columns = [
            (index, characters) for index, characters in enumerate(columns) if len(characters) == 1
        ]
        yield lambda text: all(text[index] in characters for index, characters in constant_columns)
    if (
        all(len(set(text)) == len(text) for text in distinct_texts)
        and max(map(len, distinct_texts)) > 5
    ):
        yield lambda text: len(set(text)) == len(text)
    required_characters = set(alphabet).intersection(*distinct_texts)
    yield required_characters.issubset
    for character in sorted(required_characters):
        if all(text.count(character) == texts[0].count(character) for text in distinct_texts):
            occurrence_count = texts[0].count(character)
            yield partial(_has_character_count, character, occurrence_count)


def _has_character_count(character: str, expected_count: int, text: str) -> bool:
    return text.count(character) == expected_count


def _is_ordered(values: list[Any]) -> bool:
    is_comparable = all(is_number(value) or isinstance(value, str) for value in values)
    return is_comparable and all(first <= second for first, second in pairwise(values))


def _are_integers(values: list[Any]) -> bool:
    return all(type(value) is int for value in values)


SEQUENCE_PROPERTIES: dict[str, Callable[[list[Any]], bool]] = {
    "distinct": lambda values: len(set(map(repr, values))) == len(values),
    "ascending": _is_ordered,
    "descending": lambda values: _is_ordered(values[::-1]),
    "permutation": lambda values: (
        _are_integers(values) and sorted(values) == list(range(1, len(values) + 1))
    ),
    "at_most_position": lambda values: (
        _are_integers(values) and all(value <= index for index, value in enumerate(values, 1))
    ),
    "last_is_unique": lambda values: values[-1:] == [0] and 0 not in values[:-1],
}
