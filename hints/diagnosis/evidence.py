"""A failing program and the results of its cases, indexed for the detectors."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hints.diagnosis.inputs import Case, Outcome, Question, Verdict
from hints.diagnosis.program import (
    Program,
    find_nodes,
    get_callee_name,
    get_names,
    get_parameter_names,
    parse_literal,
    parse_program,
)

MAX_TEXT = 5_000
"""The number of characters of a case's output that are analyzed."""
MAX_CRASHES = 5
LIMITS = ("time-limit", "memory-limit", "output-limit")


def split_call_case(case_input: str) -> tuple[ast.Call | None, list[str]]:
    """Return the call in a call case, and the variables that the case reports after it.

    A case such as `[f(items := [1]), items]` checks both the return value and a side effect.
    """
    program = parse_program(case_input.strip())
    match program.tree.body if program else None:
        case [ast.Expr(value=ast.Call() as call)]:
            return call, []
        case [
            ast.Expr(
                value=ast.List([ast.Call() as call, *trailing_nodes])
                | ast.Tuple([ast.Call() as call, *trailing_nodes])
            )
        ]:
            if trailing_nodes and all(isinstance(node, ast.Name) for node in trailing_nodes):
                return call, list(map(ast.unparse, trailing_nodes))
    return None, []


@dataclass(frozen=True, eq=False)
class Result:
    case: Case
    outcome: Outcome

    @cached_property
    def _call_parts(self) -> tuple[ast.Call | None, list[str]]:
        return split_call_case(self.case.given) if self.case.is_call else (None, [])

    @cached_property
    def _values(self) -> tuple[object, object]:
        if not self.case.is_call:
            return self.case.expected[:MAX_TEXT], self.outcome.output[:MAX_TEXT]
        values = parse_literal(self.case.expected), parse_literal(self.outcome.value or "None")
        match values:
            case [expected, *_], [actual, *_] if self._call_parts[1] and expected != actual:
                return expected, actual
        return values

    @property
    def expected(self) -> object:
        """The expected output or value. Side effects are omitted if the return value is wrong."""
        return self._values[0]

    @property
    def actual(self) -> object:
        return self._values[1]

    @property
    def call(self) -> ast.Call | None:
        return self._call_parts[0]

    @cached_property
    def arguments(self) -> list[object]:
        nodes = self.call.args if self.call else []
        return [
            parse_literal(ast.unparse(node.value if isinstance(node, ast.NamedExpr) else node))
            for node in nodes
        ]

    @property
    def has_empty_input(self) -> bool:
        return any(argument in ("", [], (), {}) for argument in self.arguments)


@dataclass(frozen=True)
class Crash:
    type: str
    message: str
    line: int | None
    types: dict[str, str]
    """The type name of each variable when the exception was raised."""
    values: dict[str, str]
    result: Result


class Evidence:
    """If the cases call several functions, only the first that fails is analyzed."""

    def __init__(self, program: Program, question: Question, verdict: Verdict | None) -> None:
        self.program = program
        self.question = question
        self.solution = parse_program(question.solution) if question.solution else None
        cases = {case.name: case for case in question.spec.cases}
        outcomes = verdict.outcomes if verdict else ()
        self.all_results = [
            Result(cases[outcome.case], outcome) for outcome in outcomes if outcome.case in cases
        ]
        self._all_failures = [
            result for result in self.all_results if result.outcome.kind != "passed"
        ]
        self.tested_name = (
            self._get_entry_point(self._all_failures[0]) if self._all_failures else ""
        )
        self.results = [
            result
            for result in self.all_results
            if self._get_entry_point(result) == self.tested_name
        ]
        self.failures = [result for result in self.results if result.outcome.kind != "passed"]
        self.passes = [result for result in self.results if result.outcome.kind == "passed"]
        self.wrong_answers = [
            result for result in self.failures if result.outcome.kind == "wrong-answer"
        ]
        self.function = program.functions.get(self.tested_name)
        self.reference_function = (
            self.solution.functions.get(self.tested_name) if self.solution else None
        )
        self._nodes_by_types: dict[object, list[Any]] = {}

    def _get_entry_point(self, result: Result) -> str:
        name = get_callee_name(result.call)
        is_function_call = result.call is not None and isinstance(result.call.func, ast.Name)
        return (
            name if is_function_call and name in (self.solution or self.program).functions else ""
        )

    @cached_property
    def suspect_roots(self) -> list[ast.AST]:
        """The tested function and the functions it uses, except those that pass their own cases."""
        if not self.function:
            return [self.program.tree]
        failing_names = set(map(self._get_entry_point, self._all_failures))
        passing_names = set(map(self._get_entry_point, self.all_results)) - failing_names
        roots: list[ast.AST] = [self.function]
        for root in roots:
            for name in find_nodes(root, ast.Name):
                helper = self.program.functions.get(name.id)
                is_new = helper in self.program.tree.body and helper not in roots
                if helper and is_new and name.id not in passing_names:
                    roots.append(helper)
        return roots

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return [node for root in self.suspect_roots for node in find_nodes(root, ast.AST)]

    def find_nodes[Node: ast.AST](self, *types: type[Node]) -> list[Node]:
        """Return the nodes of `types` under `suspect_roots`."""
        if types not in self._nodes_by_types:
            self._nodes_by_types[types] = [node for node in self._nodes if isinstance(node, types)]
        return list(self._nodes_by_types[types])

    def find_calls(self, *names: str) -> list[ast.Call]:
        return [call for call in self.find_nodes(ast.Call) if get_callee_name(call) in names]

    def find_divisions(self) -> list[ast.BinOp]:
        return [
            node
            for node in self.find_nodes(ast.BinOp)
            if isinstance(node.op, ast.Div | ast.FloorDiv)
        ]

    @cached_property
    def _crashes(self) -> list[Crash]:
        crashes: dict[tuple[str, int | None], Crash] = {}
        for result in self.failures:
            if error := result.outcome.error:
                line = error.frames[-1].line if error.frames else None
                variable_types = {variable.name: variable.type for variable in error.variables}
                variable_reprs = {variable.name: variable.shown for variable in error.variables}
                error_type = (
                    error.type if result.outcome.kind == "runtime-error" else result.outcome.kind
                )
                crash = Crash(
                    error_type, error.message[:300], line, variable_types, variable_reprs, result
                )
                previous_crash = crashes.setdefault((error_type, line), crash)
                # A crash on non-empty input is more informative than the same one on empty input.
                if previous_crash.result.has_empty_input and not result.has_empty_input:
                    crashes[error_type, line] = crash
        return list(crashes.values())[:MAX_CRASHES]

    def iter_crashes(self, *types: str, pattern: str = "") -> Iterator[Crash]:
        """Yield the distinct exceptions of `types` (or any) whose message matches `pattern`."""
        for crash in self._crashes:
            if (not types or crash.type in types) and re.search(pattern, crash.message):
                yield crash

    @property
    def exceeded_limit(self) -> bool:
        return any(result.outcome.kind in LIMITS for result in self.failures)

    def get_wrong_returns(self) -> list[Result]:
        return [result for result in self.wrong_answers if result.case.is_call]

    def get_wrong_outputs(self) -> list[tuple[str, str]]:
        """Return the expected and actual output of each wrong answer to a standard-input case."""
        return [
            (str(result.expected), str(result.actual))
            for result in self.wrong_answers
            if not result.case.is_call
        ]

    def get_none_returns(self) -> list[Result]:
        return [
            result
            for result in self.get_wrong_returns()
            if result.actual is None and result.expected is not None
        ]

    @property
    def fails_only_when_empty(self) -> bool:
        return bool(self.passes) and all(result.has_empty_input for result in self.failures)

    def bind_arguments(self, result: Result) -> dict[str, object]:
        """Map each parameter of the tested function to its argument in `result`."""
        names = get_parameter_names(self.function) if self.function else []
        return dict(zip(names, result.arguments, strict=False))

    def find_returns(self) -> list[ast.Return]:
        return self.program.find_in_scope(self.function, ast.Return) if self.function else []

    def find_sole_result_node(self) -> ast.AST | None:
        """Return the only `return` statement or `print` call, or None if there are several."""
        nodes = self.find_returns() if self.function else self.find_prints()
        return nodes[0] if len(nodes) == 1 else None

    def find_computed_result_node(self) -> ast.AST | None:
        """Return the last `return` of a non-literal value, or else the sole result node."""
        computed_returns = [statement for statement in self.find_returns() if get_names(statement)]
        return computed_returns[-1] if computed_returns else self.find_sole_result_node()

    def find_prints(self) -> list[ast.Call]:
        return self.find_calls("print")
