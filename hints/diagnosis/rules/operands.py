"""Operands and arguments of the wrong type."""

import ast
import builtins
import re
from difflib import get_close_matches

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import (
    MODULE_MEMBERS,
    extract_type_name,
    get_type_at_crash,
)
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import get_callee_name
from hints.diagnosis.repairs import replace_fields, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import (
    TYPE_DESCRIPTIONS,
    TYPE_TOPICS,
    describe_type,
)


@register_detector
def detect_non_iterable(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes(
        "TypeError", pattern="(?<!NoneType)' (object is not iterable|is not a container)"
    ):
        type_description = describe_type(extract_type_name(crash))
        if crash.message.startswith("argument"):
            yield create_finding(
                "not-iterable.membership",
                crash.line,
                topics=["membership", "types"],
                type=type_description,
            )
        for loop in program.find_on_line(crash.line, ast.For):
            if get_callee_name(loop.iter) in ("", "len", "int"):
                repairs = [
                    replace_node(loop.iter, t"{function_name}({loop.iter})")
                    for function_name in ("range", "str")
                ]
                yield create_finding(
                    "not-iterable.loop",
                    loop,
                    *repairs,
                    topics=["for-loops", "range"],
                    code=loop.iter,
                    type=type_description,
                )
        for augmented_assignment in program.find_on_line(crash.line, ast.AugAssign):
            if get_type_at_crash(
                evidence, crash, augmented_assignment.target
            ) == "list" and not get_callee_name(augmented_assignment.value):
                repair = replace_node(augmented_assignment.value, t"[{augmented_assignment.value}]")
                yield create_finding(
                    "not-iterable.extension",
                    augmented_assignment,
                    repair,
                    topics=["lists", "list-methods"],
                    code=augmented_assignment.value,
                    type=type_description,
                )
        callee_names = program.get_callees_on_line(crash.line)
        topic = (
            "list-methods"
            if "extend" in callee_names
            else "lists"
            if "list" in callee_names
            else "builtins"
        )
        yield create_finding(
            "not-iterable.argument", crash.line, topics=[topic, "types"], type=type_description
        )


@register_detector
def detect_immutable_mutation(evidence: Evidence) -> Findings:
    pattern = r"^'(tuple|str)' object (?:does(?:n't| not) support item|has no attribute '(\w+)')"
    for crash in evidence.iter_crashes("TypeError", "AttributeError"):
        match = re.match(pattern, crash.message)
        if match and (not match[2] or hasattr(list, match[2])):
            topics = (
                ["tuples", "list-methods"]
                if match[1] == "tuple"
                else ["string-building", "string-methods" if match[2] else "slicing"]
            )
            yield create_finding(
                "immutable-changed.in-place",
                crash.line,
                topics=topics,
                type=describe_type(match[1]),
            )


@register_detector
def detect_unknown_method(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("AttributeError"):
        type_name = extract_type_name(crash)
        for node in evidence.program.find_on_line(crash.line, ast.Attribute):
            is_mutation = type_name in ("str", "tuple") and hasattr(list, node.attr)
            if (
                type_name not in TYPE_DESCRIPTIONS
                or is_mutation
                or f"attribute '{node.attr}'" not in crash.message
            ):
                continue
            topic = {**TYPE_TOPICS, "list": "list-methods"}.get(type_name, "types")
            topic = "calling-functions" if "function" in type_name else topic
            topic = "sorting" if "sort" in node.attr else topic
            topic = "modules" if node.attr in MODULE_MEMBERS else topic
            topic = "builtins" if node.attr in ("len", "length", "max", "min", "sum") else topic
            similar_method_names = get_close_matches(
                node.attr, dir(getattr(builtins, type_name, None)), 2
            )
            repairs = [
                replace_fields(node, attr=method_name) for method_name in similar_method_names
            ]
            yield create_finding(
                "unknown-method.attribute",
                node,
                *repairs,
                topics=[topic],
                code=node.value,
                type=describe_type(type_name),
                name=node.attr,
            )


@register_detector
def detect_unpacking_error(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("ValueError", "TypeError", pattern="unpack"):
        callee_names = program.get_callees_on_line(crash.line)
        topics = [
            topic
            for name, topic in (("input", "input"), ("split", "string-methods"))
            if name in callee_names
        ]
        for loop in program.find_on_line(crash.line, ast.For):
            topics = [
                "dictionaries"
                if get_type_at_crash(evidence, crash, loop.iter) == "dict"
                else "for-loops"
            ]
        for target in program.find_on_line(crash.line, ast.Tuple):
            if isinstance(target.ctx, ast.Store):
                rule_id = (
                    "unpacking.too-many" if "too many" in crash.message else "unpacking.too-few"
                )
                yield create_finding(rule_id, target, topics=topics, count=len(target.elts))


@register_detector
def detect_wrong_argument_type(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("TypeError"):
        type_name = extract_type_name(crash)
        callee_names = evidence.program.get_callees_on_line(crash.line)
        if "interpreted as an integer" in crash.message:
            topic = {"float": "division", "str": "types"}.get(
                type_name, "range" if "range" in callee_names else "list-methods"
            )
            yield create_finding(
                "wrong-argument-type.integer",
                crash.line,
                topics=[topic],
                type=describe_type(type_name),
            )
        elif "unhashable" in crash.message:
            yield create_finding(
                "wrong-argument-type.unhashable",
                crash.line,
                topics=["sets" if "set element" in crash.message else "dictionaries"],
            )
        elif "expected str instance" in crash.message:
            join_calls = [
                call
                for call in evidence.program.find_on_line(crash.line, ast.Call)
                if get_callee_name(call) == "join"
            ]
            repairs = [
                replace_node(argument, t"map(str, {argument})")
                for call in join_calls
                for argument in call.args
            ]
            yield create_finding(
                "wrong-argument-type.join",
                crash.line,
                *repairs,
                topics=["types", "string-building"],
            )
        elif "has no len" in crash.message:
            yield create_finding(
                "wrong-argument-type.len", crash.line, type=describe_type(type_name)
            )
        elif converter_match := re.match(r"(int|float)\(\) argument must be", crash.message):
            yield create_finding(
                "wrong-argument-type.conversion",
                crash.line,
                name=converter_match[1],
                type=describe_type(type_name),
            )
