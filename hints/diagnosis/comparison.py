"""Compares a failing program's syntax tree with a passing program's."""

import ast
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import Program, find_nodes, is_same_code, parse_program

MAX_COMPARED_SOURCES = 30
MAX_TOKENS = 400
MAX_SMALL_DIFFERENCE = 4
TOKEN = re.compile(r"\w+|[<>=!]=|//|\*\*|[^\w\s()]")
STRUCTURE_TOKEN = re.compile(
    r"\b(?:if|elif|else|for|while|in|not|and|or|return)\b|\w+\(|[^\w\s(),]+"
)


def tokenize_code(code: str) -> list[str]:
    return TOKEN.findall(code)[:MAX_TOKENS]


def count_nodes(node: ast.AST) -> int:
    return len(list(find_nodes(node, ast.expr, ast.stmt)))


def count_token_edits(old_node: ast.AST, new_node: ast.AST) -> int:
    """Return roughly how many tokens must be retyped to turn `old_node` into `new_node`."""
    old_tokens, new_tokens = (
        tokenize_code(ast.unparse(old_node)),
        tokenize_code(ast.unparse(new_node)),
    )
    matching_count = sum(
        block.size for block in SequenceMatcher(None, old_tokens, new_tokens).get_matching_blocks()
    )
    return max(len(old_tokens), len(new_tokens)) - matching_count


def get_tested_root(evidence: Evidence, program: Program) -> ast.FunctionDef | ast.Module:
    """Return the tested function of `program`, or its module if no function is tested."""
    function = program.functions.get(evidence.tested_name) if evidence.function else None
    return function or program.tree


def match_variables_by_role(evidence: Evidence, reference: Program) -> dict[str, str]:
    """Map each variable of `reference` to the student's, by role and order of appearance."""
    roots = (get_tested_root(evidence, program) for program in (reference, evidence.program))
    variable_mapping: dict[str, str] = {}
    for reference_names, student_names in zip(*map(_group_variables, roots), strict=True):
        shared_names = (
            set(reference_names) & set(student_names)
            if len(reference_names) != len(student_names)
            else set()
        )
        unmatched_names = (
            [name for name in name_group if name not in shared_names]
            for name_group in (reference_names, student_names)
        )
        variable_mapping |= dict(zip(*unmatched_names, strict=False)) | {
            name: name for name in shared_names
        }
    return variable_mapping


def _group_variables(root: ast.AST) -> tuple[list[str], ...]:
    """Return the parameters, the loop variables and the other variables under `root`."""
    parameter_names = [argument.arg for argument in find_nodes(root, ast.arg)]
    targets = [vars(loop)["target"] for loop in find_nodes(root, ast.For, ast.comprehension)]
    loop_names = [name.id for target in targets for name in find_nodes(target, ast.Name)]
    assigned_names = [
        name.id for name in find_nodes(root, ast.Name) if isinstance(name.ctx, ast.Store)
    ]
    other_names = [
        name for name in assigned_names if name not in parameter_names and name not in loop_names
    ]
    return tuple(list(dict.fromkeys(group)) for group in (parameter_names, loop_names, other_names))


def find_nearest_source(evidence: Evidence, sources: Sequence[str]) -> str | None:
    """Return the one of `sources` that is structurally most similar to the student's program."""
    student_tokens = _get_structure_tokens(ast.unparse(evidence.program.tree), evidence.tested_name)
    matcher = SequenceMatcher(None, b=student_tokens, autojunk=False)
    similarity_ratios = {}
    for source in sources[:MAX_COMPARED_SOURCES]:
        if structure_tokens := _get_structure_tokens(source, evidence.tested_name):
            matcher.set_seq1(structure_tokens)
            similarity_ratios[source] = matcher.ratio()
    return max(similarity_ratios, key=similarity_ratios.__getitem__, default=None)


@lru_cache(maxsize=256)
def _get_structure_tokens(source: str, function_name: str) -> list[str]:
    program = parse_program(source)
    root = program.functions.get(function_name, program.tree) if program else None
    return STRUCTURE_TOKEN.findall(ast.unparse(root))[:MAX_TOKENS] if root else []


def find_sole_difference(evidence: Evidence) -> tuple[ast.expr, ast.AST] | None:
    """Return the one small expression in which the program differs from the solution, if any."""
    if not evidence.solution:
        return None
    roots = [
        get_tested_root(evidence, program) for program in (evidence.program, evidence.solution)
    ]
    if len({len(list(find_nodes(root, ast.stmt))) for root in roots}) > 1:
        return None
    name_mapping = match_variables_by_role(evidence, evidence.solution)
    # Parse a new tree, because its variables are renamed in place.
    solution_copy = parse_program(evidence.question.solution)
    if not solution_copy:
        return None
    root = get_tested_root(evidence, solution_copy)
    for name in find_nodes(root, ast.Name):
        name.id = name_mapping.get(name.id, name.id)
    for argument in find_nodes(root, ast.arg):
        argument.arg = name_mapping.get(argument.arg, argument.arg)
    differences = iter_differences(get_tested_root(evidence, evidence.program), root)
    match next(differences, None), next(differences, None):
        case (ast.expr() as old_node, new_node), None if (
            count_token_edits(old_node, new_node) <= MAX_SMALL_DIFFERENCE
        ):
            return old_node, new_node
    return None


def iter_differences(old_node: ast.AST, new_node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Yield the smallest pairs of nodes in which `old_node` and `new_node` differ."""
    pairs = _pair_children(old_node, new_node)
    if pairs is None and not is_same_code(old_node, new_node):
        yield old_node, new_node
    for old_child, new_child in pairs or ():
        yield from iter_differences(old_child, new_child)


def _pair_children(old_node: ast.AST, new_node: ast.AST) -> list[tuple[ast.AST, ast.AST]] | None:
    """Pair the children of `old_node` and `new_node`. Return None if the nodes differ."""
    if type(old_node) is not type(new_node) or isinstance(old_node, ast.Constant):
        return None
    if isinstance(old_node, ast.Call) and isinstance(new_node, ast.Call):
        if getattr(old_node.func, "attr", None) != getattr(new_node.func, "attr", None):
            return None
        if isinstance(old_node.func, ast.Name) and not is_same_code(old_node.func, new_node.func):
            return None
    pairs = []
    for field in old_node._fields:
        values = [getattr(node, field, None) for node in (old_node, new_node)]
        old_items, new_items = (value if isinstance(value, list) else [value] for value in values)
        if len(old_items) != len(new_items):
            return None
        for old_item, new_item in zip(old_items, new_items, strict=True):
            if isinstance(old_item, ast.AST) and isinstance(new_item, ast.AST) and old_item._fields:
                pairs.append((old_item, new_item))
            elif type(old_item) is not type(new_item) or not (
                isinstance(old_item, ast.AST) or old_item == new_item
            ):
                return None
    return pairs
