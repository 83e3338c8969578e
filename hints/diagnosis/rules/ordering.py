"""Results whose items are in the wrong order, and sorting."""

import ast

from hints.diagnosis.answer_diff import has_missing_duplicates, is_reordering, split_items
from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import get_updated_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    LOOPS,
    SORT_FUNCTIONS,
    find_calls,
    find_nodes,
    get_callee_name,
    has_node,
    is_same_code,
)
from hints.diagnosis.repairs import delete_statements, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.topic_inference import ORDERINGS


def _is_sorting_question(evidence: Evidence) -> bool:
    uses_sort = bool(evidence.solution and find_calls(evidence.solution.tree, *SORT_FUNCTIONS))
    return uses_sort or "sorting" in evidence.question.topics


def _is_only_misordered(evidence: Evidence) -> bool:
    results = [result for result in evidence.wrong_answers if not result.has_empty_input]
    return bool(results) and all(map(is_reordering, results))


@register_detector
def detect_first_occurrence_removal(evidence: Evidence) -> Findings:
    is_reordered = any(map(is_reordering, evidence.get_wrong_returns()))
    if (
        is_reordered
        and not _is_sorting_question(evidence)
        and not evidence.find_calls("reverse", *SORT_FUNCTIONS)
    ):
        for call in evidence.find_calls("remove")[-1:]:
            yield create_finding("removes-first-copy.remove", call, code=call)


@register_detector
def detect_set_misuse(evidence: Evidence) -> Findings:
    for node in [*evidence.find_calls("set"), *evidence.find_nodes(ast.SetComp)]:
        arguments = node.args if isinstance(node, ast.Call) else []
        is_sorted_later = any(
            call not in find_nodes(node, ast.Call) for call in evidence.find_calls(*SORT_FUNCTIONS)
        )
        if any(map(is_reordering, evidence.wrong_answers)) and not is_sorted_later:
            yield create_finding(
                "set-loses-order.order",
                node,
                *(replace_node(node, t"dict.fromkeys({argument})") for argument in arguments),
            )
        if evidence.wrong_answers and all(map(has_missing_duplicates, evidence.wrong_answers)):
            yield create_finding(
                "set-loses-order.duplicates",
                node,
                *(replace_node(node, t"list({argument})") for argument in arguments),
            )


@register_detector
def detect_wrong_sort_order(evidence: Evidence) -> Findings:
    sort_calls = evidence.find_calls(*SORT_FUNCTIONS)
    if not sort_calls or not any(map(is_reordering, evidence.wrong_answers)):
        return
    if evidence.solution and not _is_sorting_question(evidence):
        call = sort_calls[0]
        repair = (
            replace_node(call, t"list({call.args[0]})")
            if call.args
            else replace_node(call, t"None")
        )
        yield create_finding("wrong-sort-order.unneeded", call, repair, code=call)
    if _is_only_misordered(evidence):
        yield create_finding("wrong-sort-order.misordered", sort_calls[-1], code=sort_calls[-1])


@register_detector
def detect_broken_swap(evidence: Evidence) -> Findings:
    for first_assignment in evidence.find_nodes(ast.Assign):
        match evidence.program.get_following_statements(first_assignment):
            case [ast.Assign(targets=[target], value=value) as second_assignment, *_]:
                if is_same_code(target, first_assignment.value) and is_same_code(
                    value, first_assignment.targets[0]
                ):
                    repair = replace_node(
                        first_assignment, t"{value}, {target} = {target}, {value}"
                    ) + delete_statements(second_assignment)
                    yield create_finding(
                        "broken-swap.overwritten",
                        first_assignment,
                        repair,
                        code=value,
                        next_line=second_assignment.lineno,
                    )


@register_detector
def detect_whole_pair_comparison(evidence: Evidence) -> Findings:
    list_names = {
        name
        for result in evidence.get_wrong_returns()
        for name, value in evidence.bind_arguments(result).items()
        if isinstance(value, list | tuple) and value and isinstance(value[0], tuple | list)
    }
    pair_names = {
        loop.target.id
        for loop in evidence.find_nodes(ast.For)
        if ast.unparse(loop.iter) in list_names and isinstance(loop.target, ast.Name)
    }

    def is_pair(node: ast.expr) -> bool:
        if isinstance(node, ast.Subscript):
            return ast.unparse(node.value) in list_names
        return ast.unparse(node) in pair_names

    for node in evidence.find_nodes(ast.Call, ast.Compare) if list_names else ():
        match node:
            case ast.Call(ast.Name("max" | "min" as function_name), [ast.Name(name)], []) if (
                name in list_names
            ):
                repair = replace_node(node, t"{function_name}({name}, key=lambda pair: pair[1])")
            case ast.Compare(left, [operator], [right]) if isinstance(operator, ORDERINGS) and (
                is_pair(left) or is_pair(right)
            ):
                repair = replace_node(left, t"{left}[1]") + replace_node(right, t"{right}[1]")
            case _:
                continue
        yield create_finding("whole-pairs-compared.first-part", node, repair, code=node)


@register_detector
def detect_wrong_order(evidence: Evidence) -> Findings:
    if not _is_only_misordered(evidence):
        return
    if not _is_sorting_question(evidence):
        yield create_finding("wrong-order.permutation", None)
        return
    conditions = [
        branch.test
        for branch in evidence.find_nodes(ast.If)
        if evidence.program.find_enclosing(branch, *LOOPS)
    ]
    for condition in (
        [condition for condition in conditions if has_node(condition, *ORDERINGS)] or conditions
    )[-1:]:
        yield create_finding(
            "wrong-order.comparison", condition, topics=["sorting"], code=condition
        )


@register_detector
def detect_single_pass_sort(evidence: Evidence) -> Findings:
    match evidence.find_nodes(*LOOPS):
        case [ast.For() as loop] if (
            evidence.wrong_answers
            and _is_sorting_question(evidence)
            and not evidence.find_calls(*SORT_FUNCTIONS)
        ):
            has_swap = any(
                isinstance(node.ctx, ast.Store) for node in find_nodes(loop, ast.Subscript)
            )
            if (
                has_node(loop, *ORDERINGS)
                and (has_swap or _is_only_misordered(evidence))
                and not evidence.program.is_recursive(loop)
            ):
                outer_loop = ast.For(ast.Name("_"), loop.iter, [loop], [], lineno=loop.lineno)
                yield create_finding(
                    "one-pass-sort.single-loop", loop, replace_node(loop, outer_loop)
                )


@register_detector
def detect_repeated_selection(evidence: Evidence) -> Findings:
    item_list_pairs = [
        (split_items(result.expected) or [], split_items(result.actual) or [])
        for result in evidence.get_wrong_returns()
    ]
    is_repeated = bool(item_list_pairs) and all(
        len(actual) > 1 and set(actual) == set(expected[:1]) for expected, actual in item_list_pairs
    )
    if is_repeated and not evidence.find_calls("remove", "pop") and _is_sorting_question(evidence):
        for call in evidence.find_calls("append"):
            if evidence.program.find_enclosing(call, *LOOPS):
                yield create_finding("same-item-again.append", call)


@register_detector
def detect_missing_comparison(evidence: Evidence) -> Findings:
    """Yield a finding if the program aggregates items where the solution selects an extremum."""
    if not (evidence.solution and evidence.wrong_answers):
        return
    reference_node = evidence.reference_function or evidence.solution.tree
    extremum_function_names = sorted(
        {
            get_callee_name(call)
            for call in find_calls(reference_node, "max", "min")
            if len(call.args) == 1
        }
    )
    iterables = [argument for call in evidence.find_calls("sum") for argument in call.args[:1]]
    iterables += [loop.iter for loop in evidence.find_nodes(ast.For) if get_updated_names(loop)]
    has_comparison = evidence.find_nodes(ast.Compare, ast.If) or evidence.find_calls(
        "max", "min", "set", "abs", *SORT_FUNCTIONS
    )
    if not (extremum_function_names and iterables) or has_comparison:
        return
    match evidence.find_sole_result_node():
        case ast.Return(value=ast.expr() as value) | ast.Call(args=[*_, value]):
            term_sources = [
                f"{name}(map(int, {ast.unparse(iterables[0])}))" for name in extremum_function_names
            ]
            repairs = (
                replace_node(value, t"{value} - {' - '.join(term_sources)}"),
                replace_node(value, t"{' - '.join(term_sources)}"),
            )
            yield create_finding(
                "missing-step.no-comparison", value, *repairs, topics=["builtins", "comparison"]
            )
