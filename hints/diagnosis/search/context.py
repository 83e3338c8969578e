"""The variables, types and literals of a program that mutations use as operands."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.execution.executor import TestCase
from hints.diagnosis.program import LOOPS, Program, find_nodes, get_callee_name
from hints.diagnosis.search.slicing import get_defined_names
from hints.diagnosis.search.source import DEFINITIONS, NormalizedSource, get_header_nodes

MAX_CONSTANTS = 8
MAX_VARIABLES = 8
MIN_LIBRARY_LENGTH = 800
NUMBER_TYPES = ("int", "float")
SEQUENCE_TYPES = ("list", "str", "tuple")


class MutationContext:
    def __init__(
        self,
        evidence: Evidence,
        source: NormalizedSource,
        types: Mapping[ast.AST, str],
        public_cases: Sequence[TestCase],
        covered_statements: set[ast.stmt],
    ) -> None:
        """Index the program. `types` maps each evaluated expression to its runtime type name."""
        self._covered_statements = covered_statements
        self.evidence, self.source, self.program = evidence, source, evidence.program
        self._types, self._public_cases = types, public_cases
        self._variables: dict[ast.AST, list[str]] = {}
        self.variable_types = {
            node.id: name for node, name in types.items() if isinstance(node, ast.Name)
        }
        for node in find_nodes(self.program.tree, ast.Assign):
            if isinstance(target := node.targets[0], ast.Name):
                self.variable_types.setdefault(target.id, self.get_type(node.value))

    def get_type(self, node: ast.AST) -> str:
        """Return the type name of `node`, or "" if it is unknown."""
        if isinstance(node, ast.Constant):
            return type(node.value).__name__
        return self._types.get(node) or self.variable_types.get(getattr(node, "id", ""), "")

    def get_variables(self, node: ast.AST, *types: str) -> list[str]:
        """Return the variables that may be bound at `node`, nearest first, of one of `types`."""
        statement = self.source.program.get_statement(node)
        if statement not in self._variables:
            self._variables[statement] = self._find_variables(statement)
        return [
            name
            for name in self._variables[statement]
            if not types or self.variable_types.get(name, "") in (*types, "")
        ][:MAX_VARIABLES]

    def _find_variables(self, statement: ast.stmt) -> list[str]:
        program = self.program
        scope = program.get_scope(statement)
        loops = [node for node in program.iter_ancestors(statement) if isinstance(node, LOOPS)]
        last_line = (loops[-1] if loops else statement).end_lineno or 0
        line_distances_by_name: dict[str, int] = {}
        for name, bindings in program.bindings.items():
            for binding in bindings:
                if isinstance(binding, ast.Name | ast.arg) and name != "_":
                    binding_scope = program.get_scope(binding)
                    is_local = binding_scope is scope and binding.lineno <= last_line
                    if is_local or (binding_scope is program.tree and scope is not program.tree):
                        distance = abs(statement.lineno - binding.lineno) + 100 * (not is_local)
                        line_distances_by_name[name] = min(
                            distance, line_distances_by_name.get(name, distance)
                        )
        callable_types = ("function", "builtin_function_or_method")
        names = [
            name
            for name in line_distances_by_name
            if self.variable_types.get(name) not in callable_types
        ]
        return sorted(names, key=line_distances_by_name.__getitem__)

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """The executable statements that may be faulty."""
        statements = self.evidence.find_nodes(ast.stmt)
        return [
            node
            for node in statements
            if not isinstance(node, DEFINITIONS) and node not in self._unused_nodes
        ]

    @cached_property
    def _unused_nodes(self) -> set[ast.AST]:
        """The nodes of unexecuted functions, if the source is longer than `MIN_LIBRARY_LENGTH`."""
        is_long = len(self.source.text) > MIN_LIBRARY_LENGTH
        functions = self.evidence.find_nodes(ast.FunctionDef) if is_long else []
        unused_functions = [
            function for function in functions if self._covered_statements.isdisjoint(function.body)
        ]
        return {
            node
            for function in unused_functions
            for node in find_nodes(function, ast.stmt, ast.expr)
        }

    @cached_property
    def expressions(self) -> list[ast.expr]:
        candidate_nodes = set(self.evidence.find_nodes(ast.expr)) - self._unused_nodes
        return [node for node in self.source.expressions if node in candidate_nodes]

    @cached_property
    def computed_variables(self) -> set[str]:
        """The variables defined by statements that do not read input."""
        return {
            name
            for statement in self.statements
            if not reads_input(statement)
            for name in get_defined_names(statement)
        }

    @cached_property
    def numbers(self) -> list[float]:
        """The numeric literals of the solution and the program, solution-only ones first."""
        student_numbers = get_constants(self.program, int, float)
        numbers = get_constants(self.evidence.solution, int, float)
        return _deduplicate_values(
            [*sorted(numbers, key=student_numbers.__contains__), *student_numbers]
        )

    @cached_property
    def strings(self) -> list[str]:
        """The solution's and the program's string literals, and frequent public answers."""
        expected_strings = [case.expected.strip().strip("'") for case in self._public_cases]
        frequent_strings = [
            text
            for text in expected_strings
            if expected_strings.count(text) > 2 and re.search(r"\D", text)
        ]
        literals = [*get_constants(self.evidence.solution, str), *frequent_strings]
        literals += get_constants(self.program, str)
        return [text for text in dict.fromkeys(literals) if text != "__main__" and len(text) < 200]

    @cached_property
    def input_words(self) -> list[str]:
        """The words in the first four public inputs. Failing inputs are listed first."""
        return re.findall(r"[A-Za-z]+", " ".join(case.input for case in self._public_cases[:4]))

    @cached_property
    def ignores_input(self) -> bool:
        cases = [result.case for result in self.evidence.results]
        has_stdin = any(case.given.strip() and not case.is_call for case in cases)
        return has_stdin and not re.search(r"input|stdin|open", self.source.text)

    @cached_property
    def answers(self) -> list[str]:
        """The source code of constants that a special case might return or print."""
        expected_strings = [case.expected.strip() for case in self._public_cases]
        frequent_strings = [
            text for text in expected_strings if expected_strings.count(text) > 1 and len(text) < 20
        ]
        is_call = any(case.is_call for case in self._public_cases)
        ranked_strings = sorted(
            dict.fromkeys(frequent_strings), key=expected_strings.count, reverse=True
        )[:3]
        return _deduplicate_values(
            [*(ranked_strings if is_call else map(repr, ranked_strings)), "0"]
        )

    @cached_property
    def solution_callees(self) -> set[str]:
        solution = self.evidence.solution
        return set(map(get_callee_name, find_nodes(solution.tree, ast.Call))) if solution else set()


def reads_input(statement: ast.stmt) -> bool:
    callee_names = map(get_callee_name, get_header_nodes(statement))
    return not {"input", "readline"}.isdisjoint(callee_names)


def get_constants[Value](program: Program | None, *types: type[Value]) -> list[Value]:
    """Return the distinct literals of `types` in `program`, except docstrings and prompts."""
    if not program:
        return []
    values = [
        node.value
        for node in find_nodes(program.tree, ast.Constant)
        if not isinstance(parent := program.parents[node], ast.Expr)
        if get_callee_name(parent) != "input" and type(node.value) is not bool
    ]
    return list(dict.fromkeys(value for value in values if isinstance(value, types)))


def _deduplicate_values[Value](values: Iterable[Value]) -> list[Value]:
    return list(dict.fromkeys(values))[:MAX_CONSTANTS]
