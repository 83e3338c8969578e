"""Mutates a question's inputs into new ones with the same shape and ranges. Runs no program."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from hints.diagnosis.generation.call_format import parse_calls
from hints.diagnosis.generation.constraints import Constraints
from hints.diagnosis.generation.mutation import Mutator
from hints.diagnosis.generation.stdin_format import parse_inputs, render_input
from hints.diagnosis.generation.values import Fields, flatten_tree

MAX_SEED_COUNT = 60


@dataclass(frozen=True, eq=False)
class InputFamily:
    """Inputs with one layout, or calls that differ only in their literals."""

    constraints: Constraints
    render: Callable[[Any], str]


@dataclass(frozen=True)
class StructuredInput:
    text: str
    tree: Any = field(compare=False, repr=False)
    fields: Fields = field(compare=False, repr=False)
    family: InputFamily = field(compare=False, repr=False)


def get_input_key(text: str) -> str:
    """Return a key for `text` that ignores differences in spacing, parentheses and quotes."""
    return " ".join(re.findall(r"\w+|[^\s()]", text.replace('"', "'")))


def measure_input_size(text: str) -> tuple[int, int, str]:
    """Return a sort key for `text`: token count, then length."""
    return len(re.findall(r"\w+", text)) + len(text) // 8, len(text), text


class InputGenerator:
    """Generates inputs deterministically: equal arguments produce equal inputs."""

    def __init__(self, texts: Sequence[str], is_call: bool, constants: Sequence[int] = ()) -> None:
        """Infer constraints from the authored inputs `texts`. `constants` are likely boundary
        values.
        """
        self._constants = constants
        self._known_keys = set(map(get_input_key, texts))
        texts = list(dict.fromkeys(texts))[:MAX_SEED_COUNT]
        self.seeds: dict[str, StructuredInput] = {}
        """The author's inputs, by text."""
        if is_call:
            groups = list(parse_calls(texts))
        else:
            groups = [(dict(zip(texts, parse_inputs(texts), strict=True)), render_input)]
        for trees, render in groups:
            fields = {text: flatten_tree(tree) for text, tree in trees.items()}
            family = InputFamily(Constraints(list(fields.values())), render)
            for text, tree in trees.items():
                self.seeds[text] = StructuredInput(text, tree, fields[text], family)
                self._known_keys.add(get_input_key(render(tree)))

    def generate_inputs(
        self, parents: Sequence[StructuredInput], attempt_count: int
    ) -> list[StructuredInput]:
        """Return distinct descendants of `parents`, smallest first, except authored inputs."""
        random = Random(0)
        population = list(parents)
        children: dict[str, StructuredInput] = {}
        for _ in range(attempt_count if parents else 0):
            candidates = random.choices(population, k=2)
            parent = min(candidates, key=lambda candidate: len(candidate.text))
            family = parent.family
            mutator = Mutator(family.constraints, self._constants, random)
            tree = mutator.mutate_tree(parent.tree, parent.fields)
            text = family.render(tree)
            if text in children or text == parent.text:
                continue
            fields = flatten_tree(tree)
            if family.constraints.is_satisfied(fields):
                children[text] = StructuredInput(text, tree, fields, family)
                population.append(children[text])
        new_texts = [text for text in children if get_input_key(text) not in self._known_keys]
        return [children[text] for text in sorted(new_texts, key=measure_input_size)]
