"""Operators applied to incompatible types."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import (
    extract_type_names,
    get_type_at_crash,
)
from hints.diagnosis.evidence import Crash, Evidence
from hints.diagnosis.program import SORT_FUNCTIONS
from hints.diagnosis.repairs import replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.topic_inference import filter_question_topics
from hints.diagnosis.type_inference import (
    NUMERIC_TYPES,
    TYPE_TOPICS,
    describe_type,
)

MIXED_TYPES_PATTERN = (
    "unsupported operand|can only concatenate|not supported between|can't multiply|not all arg"
)


def _find_non_numeric_parameter(evidence: Evidence, crash: Crash) -> str:
    """Return a parameter on the crash line that is a string here and a number in most cases."""
    used_names = {name.id for name in evidence.program.find_on_line(crash.line, ast.Name)}
    for name, value in evidence.bind_arguments(crash.result).items():
        numeric_flags = [
            isinstance(evidence.bind_arguments(result).get(name), int | float)
            for result in evidence.results
        ]
        if (
            name in used_names
            and isinstance(value, str)
            and 2 * sum(numeric_flags) > len(numeric_flags)
        ):
            return name
    return ""


@register_detector
def detect_mixed_types(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("TypeError", pattern=MIXED_TYPES_PATTERN):
        type_names = extract_type_names(crash)[:2]
        if len(type_names) < 2:
            continue
        left_description, right_description = map(describe_type, type_names)
        topics = [TYPE_TOPICS[name] for name in type_names if name in TYPE_TOPICS and name != "str"]
        callee_names = program.get_callees_on_line(crash.line)
        if "NoneType" in type_names:
            yield create_finding("mixed-types.none", crash.line, topics=["return-values"])
        elif parameter_name := _find_non_numeric_parameter(evidence, crash):
            yield create_finding("mixed-types.parameter", crash.line, name=parameter_name)
        elif "not supported between" in crash.message:
            has_extremum_subscript = callee_names & {"max", "min"} and program.find_on_line(
                crash.line, ast.Subscript
            )
            topics = (
                ["sorting"]
                if callee_names & SORT_FUNCTIONS
                else ["indexing" if topics or has_extremum_subscript else "types", "comparison"]
            )
            yield create_finding(
                "mixed-types.comparison",
                crash.line,
                topics=topics,
                left=left_description,
                right=right_description,
            )
        elif "not all arg" in crash.message or "can't multiply" in crash.message:
            yield create_finding("mixed-types.arithmetic", crash.line)
        elif left_description == right_description:
            string_topics = (
                filter_question_topics(evidence, {"slicing", "string-building"})
                if type_names[0] == "str"
                else ()
            )
            yield create_finding(
                "mixed-types.operator",
                crash.line,
                topics=topics or string_topics,
                type=left_description,
            )
        else:
            is_concatenation = "str" in type_names and (
                "concatenate" in crash.message or "for +" in crash.message
            )
            operands = [
                operand
                for node in program.find_on_line(crash.line, ast.BinOp)
                if is_concatenation and isinstance(node.op, ast.Add)
                for operand in (node.left, node.right)
                if not isinstance(operand, ast.BinOp)
                and get_type_at_crash(evidence, crash, operand) in NUMERIC_TYPES
            ]
            if operands:
                repair = tuple(
                    edit
                    for operand in operands
                    for edit in replace_node(operand, t"str({operand})")
                )
                yield create_finding(
                    "mixed-types.concatenation",
                    operands[0],
                    repair,
                    topics=["types", "string-building"],
                    code=operands[0],
                )
            yield create_finding(
                "mixed-types.operands",
                crash.line,
                topics=topics or ["types", "string-building"] * is_concatenation,
                left=left_description,
                right=right_description,
            )
