"""Backward dynamic slices from the failure point of a run."""

import ast
import re
from functools import cache

from hints.diagnosis.program import Program, find_nodes, get_callee_name
from hints.diagnosis.search.profiling import CaseRun
from hints.diagnosis.search.source import get_header_nodes
from hints.diagnosis.type_inference import IN_PLACE_METHODS

MUTATING_METHODS = {*IN_PLACE_METHODS, "pop", "popleft", "appendleft", "setdefault"}
EXITS = (ast.Return, ast.Break, ast.Continue)


def find_failure_point(run: CaseRun) -> ast.stmt | None:
    """Return the statement of `run` that raised, printed the first wrong token, or ran last."""
    statements, (status, output) = run.program.source.statements, run.profile.result
    if run.profile.error_line:
        return statements.get(run.profile.error_line)
    if status == "output":
        expected_tokens = iter(run.case.expected.split())
        for token in re.finditer(r"\S+", output):
            if token[0] != next(expected_tokens, None):
                lines = (line for line, end in run.profile.writes if end > token.start())
                return statements.get(next(lines, 0))
    return run.path[-1] if run.path else None


def get_defined_names(statement: ast.stmt) -> set[str]:
    """Return the variables that the header of `statement` assigns or mutates."""
    names = set()
    for node in get_header_nodes(statement):
        target: ast.AST | None = None
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            target = node
        elif isinstance(node, ast.Call) and get_callee_name(node) in MUTATING_METHODS:
            target = node.func
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names


def get_used_names(statement: ast.stmt) -> set[str]:
    name_nodes = [node for node in get_header_nodes(statement) if isinstance(node, ast.Name)]
    is_update = isinstance(statement, ast.AugAssign)
    return {
        name_node.id for name_node in name_nodes if is_update or isinstance(name_node.ctx, ast.Load)
    }


def compute_slice(program: Program, run: CaseRun) -> dict[ast.stmt, int]:
    """Return each statement's distance from the failure point, in dependence edges.

    A branch also counts if the block that it skipped could have changed a relevant variable,
    printed or exited.
    """
    failure_point = find_failure_point(run)
    if failure_point not in run.path:
        return {}
    get_definitions, get_uses = cache(get_defined_names), cache(get_used_names)

    @cache
    def get_block_effects(statement: ast.stmt) -> tuple[set[str], bool]:
        nested_statements = list(find_nodes(statement, ast.stmt))[1:]
        callee_names = map(get_callee_name, find_nodes(statement, ast.Call))
        has_visible_effect = (
            any(isinstance(child, EXITS) for child in nested_statements) or "print" in callee_names
        )
        return {
            name for child in nested_statements for name in get_definitions(child)
        }, has_visible_effect

    distances: dict[ast.stmt, int] = {}
    live_distances: dict[str, int] = {}
    control_distances: dict[ast.AST, int] = {}
    end = len(run.path) - run.path[::-1].index(failure_point)
    for statement in reversed(run.path[:end]):
        candidate_distances = [
            live_distances[name] for name in get_definitions(statement) if name in live_distances
        ]
        candidate_distances += [0] if statement is failure_point else []
        candidate_distances += (
            [control_distances[statement]] if statement in control_distances else []
        )
        if isinstance(statement, ast.Return):
            candidate_distances.append(2)
        elif isinstance(statement, ast.If | ast.For | ast.While):
            changed_names, has_visible_effect = get_block_effects(statement)
            candidate_distances += [
                live_distances[name] + 1 for name in changed_names if name in live_distances
            ] + [2] * has_visible_effect
        if not candidate_distances:
            continue
        distance = distances[statement] = min(*candidate_distances, distances.get(statement, 99))
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            live_distances.pop(statement.targets[0].id, None)
        for name in get_uses(statement):
            live_distances[name] = min(live_distances.get(name, 99), distance + 1)
        parent = program.parents[statement]
        control_distances[parent] = min(control_distances.get(parent, 99), distance + 1)
    return distances
