"""Mutations of literals, drawn from the solution and from public expected answers."""

import ast
import copy
import json
import re
import string
from collections.abc import Iterator
from difflib import SequenceMatcher

from hints.diagnosis.program import get_callee_name
from hints.diagnosis.search.context import NUMBER_TYPES, MutationContext
from hints.diagnosis.search.edits import Edit, Mutation, create_replacements

MAX_ALIGNED_LENGTH = 400
MAX_STRING_CANDIDATES = 5


def mutate_constant(context: MutationContext, node: ast.Constant) -> Iterator[Mutation]:
    parent = context.program.parents[node]
    if isinstance(parent, ast.Expr) or get_callee_name(parent) == "input":
        return
    is_input_candidate = (
        isinstance(parent, ast.Assign | ast.Call) and get_callee_name(parent) != "print"
    )
    if is_input_candidate and context.ignores_input:
        yield "read_input", "input()" if isinstance(node.value, str) else "int(input())", 1.1
    match node.value:
        case bool(value):
            yield "boolean", repr(not value), 1.3
        case int(value) | float(value):
            yield from _mutate_number(context, node, value)
        case "r" | "w" | "a" if get_callee_name(parent) == "open":
            yield from (("string", repr(mode), 1) for mode in "rwa")
        case str(text):
            yield from _mutate_string(context, node, text)


def _mutate_number(
    context: MutationContext, node: ast.Constant, value: float
) -> Iterator[Mutation]:
    for number in (value + 1, value - 1):
        yield "number_step", repr(number), 1.25
    for number in context.numbers:
        has_similar_magnitude = abs(len(str(number)) - len(str(value))) <= 1 and abs(number) > 2
        yield "number", repr(number), 1.4 if has_similar_magnitude else 1.7
    for number in (0, 1, -value, value * 10, value // 10, value + 2, value - 2):
        yield "number", repr(number), 1.7
    parent = context.program.parents[node]
    if isinstance(parent, ast.Assign):
        yield "number", "10 ** 18", 1.6
        yield "number", "-10 ** 18", 1.6
    if isinstance(parent, ast.Compare):
        yield "quotes", repr(str(value)), 1.2
    for name in context.get_variables(node, *NUMBER_TYPES):
        is_likely = value > 1 or isinstance(parent, ast.Assign | ast.AugAssign)
        yield "constant_to_variable", name, 1.6 if is_likely else 1.8


def _mutate_string(context: MutationContext, node: ast.Constant, text: str) -> Iterator[Mutation]:
    matcher = SequenceMatcher(None, b=text.lower()[:MAX_ALIGNED_LENGTH])
    similarity_ratios = {}
    for candidate in context.strings[: 4 * MAX_STRING_CANDIDATES]:
        if candidate != text:
            matcher.set_seq1(candidate.lower())
            similarity_ratios[candidate] = matcher.quick_ratio()
    for candidate in sorted(similarity_ratios, key=similarity_ratios.__getitem__, reverse=True)[
        :MAX_STRING_CANDIDATES
    ]:
        is_similar = similarity_ratios[candidate] > 0.55
        yield (
            "spelling" if is_similar else "string",
            repr(candidate),
            1.6 - 0.65 * similarity_ratios[candidate],
        )
    if len(text) > 20:
        for alphabet in (string.ascii_lowercase, string.ascii_uppercase):
            yield "spelling", repr(alphabet), 1.3
    for variant in (text.strip(), text.swapcase(), text.lower(), "" if text.isspace() else " "):
        yield "spelling", repr(variant), 1.3
    if "{" in text or text.isdecimal() or text in ("True", "False", "None"):
        yield "quotes", f"f{text!r}" if "{" in text else text, 1.1
    elif any(name in text for name in context.get_variables(node)) and "\n" not in text:
        yield "quotes", text, 1.6
        yield from interpolate_names(context, node, text)


def mutate_collection_items(
    context: MutationContext, node: ast.List | ast.Set | ast.Tuple
) -> Iterator[Mutation]:
    """Yield mutations that add an item to, or remove one from, the string collection `node`."""
    texts = [item.value for item in node.elts if isinstance(item, ast.Constant)]
    if len(texts) < len(node.elts) or {type(text) for text in texts} != {str}:
        return
    missing_texts = [text for text in context.strings + context.input_words if text not in texts]
    for text in list(dict.fromkeys(missing_texts))[: 3 * MAX_STRING_CANDIDATES]:
        yield "items", ast.unparse(type(node)([*node.elts, ast.Constant(text)])), 1.4
    for index in range(min(len(texts), 3 * MAX_STRING_CANDIDATES)):
        yield "items", ast.unparse(type(node)(node.elts[:index] + node.elts[index + 1 :])), 1.6


def interpolate_names(context: MutationContext, node: ast.expr, text: str) -> Iterator[Mutation]:
    """Yield `text` as an f-string that interpolates each variable name in scope at `node`."""
    names = context.get_variables(node)
    template = re.sub(
        r"\w+", lambda match: f"{{{match[0]}}}" if match[0] in names else match[0], text
    )
    if template != text:
        yield "quotes", f"f{template!r}", 1.3


def decode_text(status: str, text: str) -> str:
    """Return `text` decoded from JSON if `status` is "value", and otherwise unchanged."""
    try:
        return str(json.loads(text)) if status == "value" else text
    except ValueError, RecursionError:
        return text


def iter_alignment_edits(context: MutationContext, actual: str, expected: str) -> Iterator[Edit]:
    """Rewrite string literals found in `actual` as the aligned part of a public `expected`."""
    actual, expected = actual[:MAX_ALIGNED_LENGTH], expected[:MAX_ALIGNED_LENGTH]
    opcodes = SequenceMatcher(None, actual, expected, autojunk=False).get_opcodes()

    def align_text(text: str) -> str:
        start = actual.find(text)
        if start < 0 or not text:
            return text
        end, segments = start + len(text), []
        for tag, old_start, old_end, new_start, new_end in opcodes:
            if tag == "equal":
                segments.append(actual[max(old_start, start) : max(min(old_end, end), start)])
            elif start <= old_start and old_end <= end:
                segments.append(expected[new_start:new_end])
            else:
                segments.append(actual[max(old_start, start) : max(min(old_end, end), start)])
        return "".join(segments)

    edits_by_statement: dict[ast.stmt, list[Edit]] = {}
    for node in context.expressions:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            code = repr(align_text(node.value))
        elif isinstance(node, ast.JoinedStr):
            aligned_node = copy.copy(node)
            aligned_node.values = [
                ast.Constant(align_text(str(part.value)))
                if isinstance(part, ast.Constant)
                else part
                for part in node.values
            ]
            code = ast.unparse(aligned_node)
        else:
            continue
        for edit in create_replacements(context.source, node, [("alignment", code, 1.15)]):
            if code != ast.unparse(node):
                edits_by_statement.setdefault(
                    context.source.program.get_statement(node), []
                ).append(edit)
                yield edit
    groups = [
        *edits_by_statement.values(),
        [edit for group in edits_by_statement.values() for edit in group],
    ]
    for group in groups:
        if len(group) > 1:
            yield group[0]._replace(cost=1.2, patches=tuple(edit.patches[0] for edit in group))
