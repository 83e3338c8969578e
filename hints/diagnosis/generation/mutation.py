"""Random changes to an input tree that tend to shrink it and to keep its constraints."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

from hints.diagnosis.generation.constraints import Constraints, Domain, get_measure
from hints.diagnosis.generation.values import (
    ITEM,
    Fields,
    Path,
    flatten_tree,
    is_number,
    map_path,
    replace_values,
)


class Mutator:
    def __init__(self, constraints: Constraints, constants: Sequence[int], random: Random) -> None:
        """Store the inputs. `constants` are likely boundary values, such as the solution's
        literals.
        """
        self._constraints, self._constants, self._random = constraints, constants, random

    def mutate_tree(self, tree: Any, fields: Fields) -> Any:
        """Return a mutated copy of `tree`, which may violate the constraints. `fields` flattens
        `tree`.
        """
        domains, random = self._constraints.domains, self._random
        paths = [path for path in fields if domains[path].types != {tuple}]
        resizable_paths = [path for path in paths if self._is_resizable(path)]
        leaf_paths = [path for path in paths if not isinstance(fields[path][0], list)]
        random_fraction = random.random()
        if resizable_paths and (random_fraction < 0.4 or not leaf_paths):
            tree = self._resize_sequence(tree, fields, random.choice(resizable_paths))
        elif random_fraction > 0.85:
            tree = self._shrink_numbers(tree, fields)
        elif leaf_paths:
            for path in random.choices(leaf_paths, k=random.choice((1, 1, 2))):
                tree = self._change_leaf(tree, fields, path)
        return self._restore_constraints(tree)

    def _is_resizable(self, path: Path) -> bool:
        domain = self._constraints.domains[path]
        is_sequence = all(issubclass(value_type, str | list) for value_type in domain.types)
        return is_sequence and not domain.is_categorical and domain.minimum < domain.maximum

    def _resize_sequence(self, tree: Any, fields: Fields, path: Path) -> Any:
        """Return `tree` with items removed or duplicated at `path` and at every linked path."""
        random, domain = self._random, self._constraints.domains[path]
        length = len(random.choice(fields[path]))
        removable_count = length - domain.minimum
        if removable_count and random.random() < 0.85:
            removal_count = random.choice(
                (1, random.randint(1, removable_count), (removable_count + 1) // 2)
            )
            start = random.randint(0, length - removal_count)
            stop, length_change = start + removal_count, -removal_count
        elif length:
            start = random.randint(1, length)
            stop, length_change = start - 1, 1
        else:
            return tree

        def resize_value(value: Any) -> Any:
            return (
                value + length_change
                if is_number(value)
                else type(value)(value[:start] + value[stop:])
            )

        for linked_path in self._constraints.get_linked_paths(path):
            tree = map_path(tree, linked_path, resize_value)
        return tree

    def _shrink_numbers(self, tree: Any, fields: Fields) -> Any:
        """Return `tree` with its integers replaced by their ranks or divided, preserving their
        order.
        """
        paths = [
            path
            for path in fields
            if self._constraints.domains[path].types == {int} and not self._is_length(path)
        ]
        magnitudes = sorted({abs(value) for path in paths for value in fields[path]} | {0})
        divisor = self._random.choice((0, 0, 2, 10, 1000))
        for path in paths:
            minimum = self._constraints.domains[path].minimum
            values = [
                max(minimum, value // divisor)
                if divisor
                else max(minimum, magnitudes.index(abs(value)) * (-1 if value < 0 else 1))
                for value in fields[path]
            ]
            tree = replace_values(tree, path, values)
        return tree

    def _is_length(self, path: Path) -> bool:
        return any(map(self._is_resizable, self._constraints.get_linked_paths(path)[1:]))

    def _change_leaf(self, tree: Any, fields: Fields, path: Path) -> Any:
        random, domain = self._random, self._constraints.domains[path]
        values = list(fields[path])
        index, other_index = random.randrange(len(values)), random.randrange(len(values))
        value = values[index]
        if is_number(value) and self._is_length(path):
            return tree
        if index != other_index and random.random() < 0.25:
            values[index], values[other_index] = (
                values[other_index],
                random.choice((value, values[other_index])),
            )
        elif is_number(value) and not domain.is_categorical:
            values[index] = self._pick_number(value, domain, fields)
        elif isinstance(value, str) and value and not domain.is_categorical:
            values[index] = self._pick_string(value, domain)
        else:
            values[index] = random.choice(domain.examples)
        return replace_values(tree, path, values)

    def _pick_number(self, value: Any, domain: Domain, fields: Fields) -> Any:
        random = self._random
        numbers = [item for values in fields.values() for item in values if is_number(item)]
        numbers = [number for number in numbers if abs(number) < math.inf]
        lower_bound = max(domain.minimum, min(0, domain.maximum))
        offset = random.choice((-1, 0, 0, 1))
        options = (
            value + random.choice((-2, -1, -1, 1, 2)),
            value // random.choice((2, 3, 10)),
            lower_bound + random.randint(0, 3),
            lower_bound + random.randint(-9 if domain.minimum < 0 else 0, 12),
            random.choice(numbers) + offset,
            random.choice(self._constants or numbers) + offset,
            random.choice([*filter(is_number, domain.examples)]) + offset,
            random.randint(int(domain.minimum), int(min(domain.maximum, domain.minimum + 1000))),
        )
        number = min(max(random.choice(options), domain.minimum), domain.maximum)
        return round(float(number), 6) if isinstance(value, float) else int(number)

    def _pick_string(self, text: str, domain: Domain) -> Any:
        random = self._random
        index = random.randrange(len(text))
        character = random.choice(random.choice((domain.alphabet, text)))
        mutated_text = text[:index] + character + text[index + 1 :]
        rotated_text = text[index:] + text[:index]
        return random.choice(
            (mutated_text, mutated_text, mutated_text, rotated_text, random.choice(domain.examples))
        )

    def _restore_constraints(self, tree: Any) -> Any:
        """Return `tree` with numbers clamped, and sort orders and permutations restored."""
        domains, fields = self._constraints.domains, flatten_tree(tree)
        for relation in self._constraints.relations:
            for path, bound_path, max_difference in (
                (relation.left, relation.right, relation.maximum),
                (relation.right, relation.left, -relation.minimum),
            ):
                is_clampable = domains[path].types == {int} and ITEM not in bound_path
                if is_clampable and max_difference <= 0 and path in fields and bound_path in fields:
                    lower_bound = domains[path].minimum
                    upper_bound = int(get_measure(fields[bound_path][0]) + max_difference)
                    if lower_bound <= upper_bound < max(fields[path]) and not self._is_length(path):
                        fields[path] = [
                            value
                            if value <= upper_bound
                            else self._random.randint(lower_bound, upper_bound)
                            for value in fields[path]
                        ]
                        tree = replace_values(tree, path, fields[path])
        for path, values in fields.items():
            properties = domains[path].properties if path in domains else {}
            if "permutation" in properties:
                sorted_indexes = sorted(range(len(values)), key=values.__getitem__)
                tree = replace_values(
                    tree, path, [sorted_indexes.index(index) + 1 for index in range(len(values))]
                )
            elif "ascending" in properties or "descending" in properties:
                is_reversed = "ascending" not in properties
                tree = replace_values(tree, path, sorted(values, reverse=is_reversed))
        return tree
