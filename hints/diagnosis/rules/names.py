"""Names that the program never binds."""

import ast
import builtins
import re
import sys
from difflib import get_close_matches

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import MODULE_MEMBERS, find_undefined_names
from hints.diagnosis.data_flow import get_similar_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Repair
from hints.diagnosis.program import (
    find_calls,
    get_string_literals,
)
from hints.diagnosis.repairs import insert_before, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.topic_inference import CALL_TOPICS
from hints.diagnosis.type_inference import IN_PLACE_METHODS

CONSTANT_SPELLINGS = {
    "true": "True",
    "ture": "True",
    "false": "False",
    "flase": "False",
    "fasle": "False",
    "none": "None",
}
TYPE_SPELLINGS = {"string": "str", "integer": "int", "number": "int", "boolean": "bool"}


def is_callee(evidence: Evidence, node: ast.AST) -> bool:
    parent = evidence.program.parents[node]
    return isinstance(parent, ast.Call) and parent.func is node


def replace_name(evidence: Evidence, name_node: ast.Name, code: str) -> Repair:
    """Replace every read of `name` in its scope with `code`."""
    scope_name_nodes = evidence.program.find_in_scope(
        evidence.program.get_scope(name_node), ast.Name
    )
    return tuple(
        edit
        for reference_node in scope_name_nodes
        if reference_node.id == name_node.id and isinstance(reference_node.ctx, ast.Load)
        for edit in replace_node(reference_node, t"{code}")
    )


@register_detector
def detect_undefined_name(evidence: Evidence) -> Findings:
    """Yield the most specific finding for each name that the program never binds."""
    for name_node, _ in find_undefined_names(evidence):
        if name_node.id in evidence.program.bindings:
            continue
        if is_callee(evidence, name_node):
            yield from _explain_undefined_function(evidence, name_node)
        else:
            yield from _explain_undefined_variable(evidence, name_node)


def _explain_undefined_function(evidence: Evidence, name_node: ast.Name) -> Findings:
    lowercase_name = name_node.id.lower()
    if lowercase_name != name_node.id and hasattr(builtins, lowercase_name):
        topics = [CALL_TOPICS.get(lowercase_name, "builtins"), "syntax"]
        yield create_finding(
            "unknown-function.capitals",
            name_node,
            replace_name(evidence, name_node, lowercase_name),
            topics=topics,
            name=name_node,
        )
    for similar_name in get_similar_names(evidence, name_node)[:1]:
        repair = replace_name(evidence, name_node, similar_name)
        yield create_finding(
            "unknown-function.similar",
            name_node,
            repair,
            topics=["calling-functions", "variables"],
            name=name_node,
            other=similar_name,
        )
    if lowercase_name.startswith("return") or get_close_matches(lowercase_name, ["return"], 1, 0.8):
        yield create_finding(
            "invented-word.return", name_node, topics=["syntax", "return-values"], name=name_node
        )
    for builtin_type, topic in ((list, "list-methods"), (str, "string-methods")):
        match evidence.program.parents[name_node]:
            case ast.Call(args=[receiver, *arguments]) as call if hasattr(
                builtin_type, name_node.id
            ):
                repair = replace_node(
                    call, ast.Call(ast.Attribute(receiver, name_node.id), arguments, call.keywords)
                )
                yield create_finding(
                    "unknown-function.method",
                    name_node,
                    repair,
                    topics=["sorting" if lowercase_name == "sort" else topic],
                    name=name_node,
                )
    if name_node.id in MODULE_MEMBERS:
        return
    similar_builtins = get_close_matches(lowercase_name, dir(builtins), 1, 0.65)
    topics = [CALL_TOPICS.get(similar_name, "builtins") for similar_name in similar_builtins]
    if (
        len(lowercase_name) > 2
        and "modules" in evidence.question.topics
        and any(member.startswith(lowercase_name) for member in MODULE_MEMBERS)
    ):
        topics = ["modules"]
    repairs = [replace_name(evidence, name_node, similar_name) for similar_name in similar_builtins]
    yield create_finding(
        "unknown-function.undefined", name_node, *repairs, topics=topics, name=name_node
    )


def _explain_undefined_variable(evidence: Evidence, name_node: ast.Name) -> Findings:
    lowercase_name, parent = name_node.id.lower(), evidence.program.parents[name_node]
    if lowercase_name in CONSTANT_SPELLINGS:
        yield create_finding(
            "lowercase-boolean.spelling",
            name_node,
            replace_name(evidence, name_node, CONSTANT_SPELLINGS[lowercase_name]),
            name=name_node,
        )
    is_mutated = isinstance(parent, ast.Attribute) and parent.attr in IN_PLACE_METHODS
    for similar_name in get_similar_names(evidence, name_node)[:1]:
        if is_mutated and not _is_collection(evidence, similar_name):
            break
        yield create_finding(
            "unknown-name.similar",
            name_node,
            replace_name(evidence, name_node, similar_name),
            name=name_node,
            other=similar_name,
        )
    if not isinstance(
        parent, ast.Attribute | ast.Subscript
    ) and lowercase_name in _get_expected_words(evidence):
        yield create_finding(
            "unquoted-text.word",
            name_node,
            replace_name(evidence, name_node, repr(name_node.id)),
            name=name_node,
        )
    if lowercase_name in ("yes", "no"):
        yield create_finding(
            "invented-word.boolean",
            name_node,
            replace_name(evidence, name_node, str(lowercase_name == "yes")),
            topics=["booleans"],
            name=name_node,
        )
    if (
        lowercase_name in TYPE_SPELLINGS
        and isinstance(parent, ast.Compare | ast.Call)
        and find_calls(parent, "type", "isinstance")
    ):
        yield create_finding(
            "invented-word.type",
            name_node,
            replace_name(evidence, name_node, TYPE_SPELLINGS[lowercase_name]),
            topics=["types"],
            name=name_node,
        )
    if lowercase_name.startswith("return") and isinstance(
        evidence.program.get_statement(name_node), ast.Expr
    ):
        yield create_finding(
            "invented-word.return", name_node, topics=["syntax", "return-values"], name=name_node
        )
    match evidence.program.parents.get(parent), parent:
        case ast.If(), ast.Compare(left=left, ops=[ast.In()]) if left is name_node and find_calls(
            parent, "range"
        ):
            yield create_finding(
                "invented-word.if-for-loop", name_node, topics=["for-loops"], name=name_node
            )
    if name_node.id in MODULE_MEMBERS or (
        isinstance(parent, ast.Attribute) and lowercase_name in sys.stdlib_module_names
    ):
        return
    repairs = [
        replace_name(evidence, name_node, similar_name)
        for similar_name in get_similar_names(evidence, name_node, cutoff=0)
    ]
    if is_mutated:
        repair = insert_before(
            evidence.program.get_scope(name_node).body[0], t"{name_node.id} = []"
        )
        yield create_finding(
            "unknown-name.uncreated",
            name_node,
            repair,
            *repairs,
            topics=["variables", "lists"],
            name=name_node,
        )
    yield create_finding("unknown-name.undefined", name_node, *repairs, name=name_node)


def _is_collection(evidence: Evidence, variable_name: str) -> bool:
    return any(
        crash.types.get(variable_name) in ("list", "set", "dict")
        for crash in evidence.iter_crashes("NameError")
    )


def _get_expected_words(evidence: Evidence) -> set[str]:
    expected_strings = [
        result.expected for result in evidence.results if isinstance(result.expected, str)
    ]
    words = [
        expected_word
        for expected_string in expected_strings
        for expected_word in re.findall(r"\w{3,}", expected_string)
    ]
    words += get_string_literals(evidence.solution.tree) if evidence.solution else []
    return set(map(str.lower, words))


@register_detector
def detect_type_used_as_variable(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes(
        "TypeError", "AttributeError", pattern="'type'|descriptor|unbound meth"
    ):
        for name_node in evidence.program.find_on_line(crash.line, ast.Name):
            if (
                name_node.id in ("list", "tuple", "dict", "set")
                and name_node.id not in evidence.program.bindings
                and not is_callee(evidence, name_node)
            ):
                repairs = [
                    replace_name(evidence, name_node, similar_name)
                    for similar_name in get_similar_names(evidence, name_node, cutoff=0)
                ]
                yield create_finding(
                    "type-for-variable.type-name", name_node, *repairs, name=name_node
                )
