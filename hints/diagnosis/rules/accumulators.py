"""Accumulators that are updated incorrectly, and misused loop variables."""

import ast
from itertools import permutations

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import get_names_read_after, get_similar_names, get_updated_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    LOOPS,
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_loaded_names,
    get_names,
    has_node,
    is_same_code,
)
from hints.diagnosis.repairs import (
    delete_statements,
    insert_after,
    move_after,
    move_before,
    replace_node,
)
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.topic_inference import ORDERINGS


@register_detector
def detect_reset_in_loop(evidence: Evidence) -> Findings:
    for loop in evidence.find_nodes(*LOOPS) if not any(evidence.iter_crashes()) else ():
        for statement in loop.body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if not get_names(value):
                    following_statements = evidence.program.get_following_statements(statement)
                    is_updated = any(
                        name in get_updated_names(block_statement)
                        for block_statement in following_statements
                    )
                    if is_updated and name in get_names_read_after(evidence, loop):
                        repair = move_before(statement, loop)
                        yield create_finding("reset-in-loop.reset", statement, repair, name=name)


@register_detector
def detect_overwritten_in_loop(evidence: Evidence) -> Findings:
    for loop in evidence.find_nodes(ast.For) if evidence.wrong_answers else ():
        if has_node(loop, ast.Break, ast.Return):
            continue
        result_names = (
            get_names_read_after(evidence, loop) - get_loaded_names(loop) - get_updated_names(loop)
        )
        for statement in loop.body:
            candidates = [statement]
            if isinstance(statement, ast.If):
                body_names = get_assigned_names(statement.body[0])
                candidates = [
                    block_statement
                    for block_statement in statement.orelse
                    if get_assigned_names(block_statement) & body_names
                ]
            for block_statement in candidates:
                if isinstance(block_statement, ast.Assign) and (
                    overwritten_names := get_assigned_names(block_statement) & result_names
                ):
                    yield create_finding(
                        "overwritten-in-loop.every-pass",
                        block_statement,
                        replace_node(
                            block_statement,
                            t"{block_statement.targets[0]} += {block_statement.value}",
                        ),
                        delete_statements(block_statement),
                        insert_after(block_statement, ast.Break()),
                        name=min(overwritten_names),
                    )


@register_detector
def detect_loop_variable_changed(evidence: Evidence) -> Findings:
    program = evidence.program
    for loop in evidence.find_nodes(ast.For) if evidence.wrong_answers else ():
        statement = loop.body[-1]
        reassigned_names = get_assigned_names(statement) & get_names(loop.target)
        if (
            reassigned_names
            and isinstance(statement, ast.Assign | ast.AugAssign)
            and get_callee_name(loop.iter) != "range"
        ):
            yield create_finding(
                "loop-variable-changed.no-effect",
                statement,
                name=min(reassigned_names),
                items=loop.iter,
            )
        outer_loop = program.find_enclosing(loop, ast.For)
        if (
            outer_loop
            and is_same_code(outer_loop.target, loop.target)
            and get_names(loop.target) != {"_"}
        ):
            yield create_finding(
                "loop-variable-changed.shadowed", loop, topics=["nested-loops"], name=loop.target
            )
    for assignment in evidence.find_nodes(ast.Assign) if evidence.wrong_answers else ():
        loops = [node for node in program.iter_ancestors(assignment) if isinstance(node, ast.For)]
        loop_names = {name for loop in loops for name in get_names(loop.target)}
        is_name_swap = isinstance(assignment.value, ast.Tuple) and not has_node(
            assignment, ast.Subscript
        )
        if is_name_swap and get_names(assignment) <= loop_names:
            yield create_finding(
                "loop-variable-changed.swap", assignment, topics=["mutation", "variables"]
            )


@register_detector
def detect_index_used_as_item(evidence: Evidence) -> Findings:
    for loop in evidence.find_nodes(ast.For) if evidence.wrong_answers else ():
        length_calls = [call for call in find_calls(loop.iter, "len") if call.args]
        is_indexed = any(
            not isinstance(node.slice, ast.Slice) for node in find_nodes(loop, ast.Subscript)
        )
        if get_callee_name(loop.iter) != "range" or not length_calls or is_indexed:
            continue
        sequence = length_calls[0].args[0]
        for comparison in find_nodes(loop, ast.Compare):
            for operand in (comparison.left, comparison.comparators[0]):
                if is_same_code(operand, loop.target) and not find_calls(comparison, "len"):
                    repair = replace_node(operand, t"{sequence}[{operand}]")
                    yield create_finding(
                        "position-as-item.compared",
                        comparison,
                        repair,
                        name=operand,
                        items=sequence,
                    )


@register_detector
def detect_unused_loop_item(evidence: Evidence) -> Findings:
    for loop in evidence.find_nodes(ast.For) if evidence.wrong_answers else ():
        is_used = any(get_names(statement) & get_names(loop.target) for statement in loop.body)
        if (
            is_used
            or not isinstance(loop.iter, ast.Name)
            or loop.iter.id in get_updated_names(loop)
        ):
            continue
        for name_node in find_nodes(loop, ast.Name):
            if name_node.id == loop.iter.id and name_node is not loop.iter:
                repair = replace_node(name_node, t"{loop.target}")
                yield create_finding(
                    "loop-item-unused.whole", name_node, repair, item=loop.target, items=name_node
                )


@register_detector
def detect_loop_variable_after_loop(evidence: Evidence) -> Findings:
    if not evidence.failures or evidence.fails_only_when_empty:
        return
    for loop in evidence.find_nodes(ast.For):
        if has_node(loop, ast.Break, ast.Return):
            continue
        stale_names = get_names(loop.target) & get_names_read_after(evidence, loop)
        for statement in evidence.program.get_following_statements(loop):
            if names := get_names(statement) & stale_names:
                repair = move_after(statement, loop.body[-1])
                yield create_finding(
                    "leftover-loop-variable.after-loop",
                    statement,
                    repair,
                    name=min(names),
                    loop_line=loop.lineno,
                )


@register_detector
def detect_stale_best_value(evidence: Evidence) -> Findings:
    for if_statement in evidence.find_nodes(ast.If) if evidence.failures else ():
        loop, test = evidence.program.find_enclosing(if_statement, ast.For), if_statement.test
        if not (loop and isinstance(test, ast.Compare) and has_node(test, *ORDERINGS)):
            continue
        result_names = (
            get_assigned_names(if_statement) & get_names_read_after(evidence, loop)
        ) - get_names(test)
        if (
            not result_names
            or if_statement.orelse
            or has_node(loop, ast.Break, ast.Return)
            or get_updated_names(if_statement)
        ):
            continue
        name = min(result_names)
        for best_value, candidate_value in permutations((test.left, test.comparators[0])):
            is_variable = isinstance(best_value, ast.Name) and evidence.program.get_assignments(
                best_value
            )
            is_invariant = not get_names(best_value) & (
                get_assigned_names(loop) | get_updated_names(loop)
            )
            if is_invariant and (is_variable or isinstance(best_value, ast.Subscript)):
                repairs = [
                    replace_node(best_value, t"{name}"),
                    insert_after(if_statement.body[-1], t"{best_value} = {candidate_value}"),
                ]
                if isinstance(best_value, ast.Subscript):
                    repairs[1] = replace_node(best_value.value, t"{name}")
                yield create_finding(
                    "record-not-updated.stale", if_statement, *repairs, bound=best_value, name=name
                )


@register_detector
def detect_last_match_only(evidence: Evidence) -> Findings:
    for loop in evidence.find_nodes(ast.For) if evidence.wrong_answers else ():
        match loop.body:
            case [ast.If(test, [ast.Assign([ast.Name(name)], value) as block_statement], [])] if (
                get_names(value)
            ):
                is_overwrite = name not in get_names(test) | get_names(value) and not has_node(
                    test, *ORDERINGS
                )
                if (
                    is_overwrite
                    and not isinstance(value, ast.Name)
                    and name in get_names_read_after(evidence, loop)
                ):
                    repairs = (
                        replace_node(block_statement, t"{name} += {value}"),
                        insert_after(block_statement, ast.Break()),
                    )
                    yield create_finding(
                        "last-match-only.replaced", block_statement, *repairs, name=name
                    )


@register_detector
def detect_unread_assignment(evidence: Evidence) -> Findings:
    loaded_names = get_loaded_names(evidence.program.tree)
    for if_statement in evidence.find_nodes(ast.If) if evidence.failures else ():
        match if_statement.body:
            case [ast.Assign(targets=[ast.Name() as target]) as block_statement] if (
                target.id not in loaded_names
            ):
                repairs = [
                    replace_node(block_statement, t"{name} = {block_statement.value}")
                    for name in get_similar_names(evidence, target, cutoff=0)
                ]
                yield create_finding(
                    "stored-never-used.unread", block_statement, *repairs, name=target
                )
