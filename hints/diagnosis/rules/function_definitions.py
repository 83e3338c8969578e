"""Function definitions that do not match the question's calls."""

import ast
import re
from difflib import get_close_matches

from hints.diagnosis.catalogue import create_finding, render_phrase
from hints.diagnosis.crashes import WRONG_ARGUMENTS
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    find_calls,
    find_nodes,
    get_parameter_names,
)
from hints.diagnosis.repairs import (
    insert_after,
    move_after,
    replace_fields,
)
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_missing_function(evidence: Evidence) -> Findings:
    program = evidence.program
    matches = [
        re.search(r"'(\w+)'", crash.message)
        for crash in evidence.iter_crashes("NameError")
        if not crash.line
    ]
    missing_names = [match[1] for match in matches if match]
    if evidence.tested_name and evidence.tested_name not in program.bindings:
        missing_names.append(evidence.tested_name)
    required_functions = evidence.solution.functions if evidence.solution else {}
    extra_functions = {
        name.lower(): function
        for name, function in program.functions.items()
        if name not in required_functions
    }
    for name in missing_names[:1]:
        if nested_function := program.functions.get(name):
            if nested_function not in program.tree.body:
                repair = move_after(nested_function, program.tree.body[-1])
                yield create_finding(
                    "missing-function.nested",
                    nested_function,
                    repair,
                    topics=["indentation"],
                    name=nested_function.name,
                )
        elif similar_names := get_close_matches(
            name.lower(), extra_functions, 1, 0.6 if len(required_functions) > 1 else 0
        ):
            function = extra_functions[similar_names[0]]
            repair = insert_after(function, t"{name} = {function.name}")
            yield create_finding("missing-function.misnamed", function, repair, name=function.name)
        else:
            nodes = [
                *find_calls(program.tree, name),
                *([] if program.functions else program.tree.body),
            ]
            yield create_finding("missing-function.undefined", next(iter(nodes), None))


@register_detector
def detect_wrong_parameters(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("TypeError", pattern=WRONG_ARGUMENTS):
        match = re.match(r"(\w+\.)?(\w+)\(\)", crash.message)
        function = program.functions.get(match[2]) if match else None
        if function and isinstance(program.parents[function], ast.ClassDef):
            if get_parameter_names(function)[:1] != ["self"]:
                signature = ast.arguments(
                    args=[ast.arg("self"), *function.args.args], defaults=function.args.defaults
                )
                yield create_finding(
                    "wrong-parameters.self",
                    function,
                    replace_fields(function, args=signature),
                    topics=["classes"],
                    name=function.name,
                )
        elif "takes no arg" in crash.message:
            for class_node in find_nodes(program.tree, ast.ClassDef):
                methods = [
                    method
                    for method in find_nodes(class_node, ast.FunctionDef)
                    if "in" in method.name[:4]
                ]
                repairs = [replace_fields(method, name="__init__") for method in methods]
                yield create_finding(
                    "wrong-parameters.initializer",
                    methods[0] if methods else class_node,
                    *repairs,
                    topics=["classes"],
                    name=class_node.name,
                )
        if function and not crash.line:
            parameter_count = len(get_parameter_names(function))
            yield create_finding(
                "wrong-parameters.count",
                function,
                name=function.name,
                count=render_phrase(
                    "one-value" if parameter_count == 1 else "values", count=parameter_count
                ),
            )


@register_detector
def detect_reordered_parameters(evidence: Evidence) -> Findings:
    function, reference_function = evidence.function, evidence.reference_function
    if function and reference_function and evidence.failures:
        parameter_names, reference_names = (
            get_parameter_names(function),
            get_parameter_names(reference_function),
        )
        if parameter_names != reference_names and sorted(parameter_names) == sorted(
            reference_names
        ):
            repair = replace_fields(
                function, args=ast.arguments(args=list(map(ast.arg, reference_names)))
            )
            yield create_finding("wrong-parameters.order", function, repair, name=function.name)
