"""Runs a program with every expression probed, and maps the reports back to its tree."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from hints.diagnosis.execution.cache import LruCache
from hints.diagnosis.execution.executor import Executor, Profile, TestCase
from hints.diagnosis.program import Program, parse_program
from hints.diagnosis.search.source import NormalizedSource

MAX_SOURCE_LENGTH = 14_000

_profile_cache: LruCache[Profile] = LruCache(1_024)


class ProbedProgram:
    def __init__(self, source: NormalizedSource) -> None:
        self.source = source
        self.nodes = [node for node in source.expressions if not isinstance(node, ast.Constant)]
        self.text = source.apply_patches(source.create_probes(self.nodes))


@dataclass(frozen=True, eq=False)
class CaseRun:
    """One program's run on one case."""

    program: ProbedProgram
    case: TestCase
    profile: Profile

    @cached_property
    def covered_statements(self) -> set[ast.stmt]:
        return set(self._get_statements(self.profile.covered_lines))

    @cached_property
    def path(self) -> list[ast.stmt]:
        """The last statements executed, in order. Empty unless values were recorded."""
        return self._get_statements(self.profile.lines)

    @cached_property
    def values(self) -> dict[ast.AST, list[int]]:
        """The hashes of each expression's first values."""
        return self._key_by_node(self.profile.values)

    @cached_property
    def types(self) -> dict[ast.AST, str]:
        return self._key_by_node(self.profile.types)

    def _get_statements(self, lines: list[int]) -> list[ast.stmt]:
        statements = self.program.source.statements
        return [statements[line] for line in lines if line in statements]

    def _key_by_node[Value](self, values_by_index: dict[int, Value]) -> dict[ast.AST, Value]:
        nodes = self.program.nodes
        return {
            nodes[index]: value
            for index, value in values_by_index.items()
            if 0 <= index < len(nodes)
        }


def probe_program(program: Program | None) -> ProbedProgram | None:
    """Instrument `program`. Return None if it is too long or cannot be normalized."""
    try:
        source = NormalizedSource(program) if program else None
    except SyntaxError, ValueError:
        return None
    return ProbedProgram(source) if source and len(source.text) <= MAX_SOURCE_LENGTH else None


@lru_cache(maxsize=64)
def probe_reference(source: str) -> ProbedProgram | None:
    return probe_program(parse_program(source))


def profile_reference(
    executor: Executor, program: ProbedProgram, prelude: str, cases: Sequence[TestCase]
) -> dict[TestCase, CaseRun]:
    """Return the run of the passing `program` on each of `cases`, executing only cache misses."""
    profiles = {case: _profile_cache.get((program.text, prelude, case)) for case in cases}
    uncached_cases = [case for case in cases if profiles[case] is None]
    # The budget is unlimited, so that a case's profile does not depend on the cache contents.
    new_profiles = executor.profile_cases(
        program.text, uncached_cases, [True] * len(uncached_cases), budget=10**9
    )
    for case, profile in zip(uncached_cases, new_profiles, strict=False):
        profiles[case] = profile
        _profile_cache.put((program.text, prelude, case), profile)
    return {case: CaseRun(program, case, profile) for case, profile in profiles.items() if profile}


def merge_types(runs: Sequence[CaseRun]) -> dict[ast.AST, str]:
    return {node: type_name for run in reversed(runs) for node, type_name in run.types.items()}
