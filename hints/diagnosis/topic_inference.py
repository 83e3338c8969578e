"""Inference of the topics that a piece of code involves."""

import ast

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Finding
from hints.diagnosis.program import (
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_header,
    get_loaded_names,
    has_node,
)
from hints.diagnosis.type_inference import infer_type

DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod)
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
UNEXPLAINED_MISTAKES = ("wrong-path", "wrong-answer")

_CALLEES_BY_TOPIC = {
    "sorting": "sort sorted",
    "range": "range",
    "rounding": "round floor ceil",
    "types": "int float str bool type isinstance",
    "sets": "set add union intersection difference",
    "dictionaries": "dict get keys values items setdefault",
    "lists": "list",
    "tuples": "tuple",
    "mutation": "copy",
    "list-methods": "append extend insert pop remove reverse",
    "builtins": "len min max sum abs any all reversed enumerate zip",
    "string-building": "join format",
    "files": "open read readline readlines write",
    "input": "input",
    "print": "print",
}
CALL_TOPICS = {name: topic for topic, names in _CALLEES_BY_TOPIC.items() for name in names.split()}
NODE_TYPES_BY_TOPIC: dict[str, tuple[type[ast.AST], ...]] = {
    "division": DIVISIONS,
    "slicing": (ast.Slice,),
    "membership": (ast.In, ast.NotIn),
    "booleans": (ast.BoolOp, ast.Not),
    "comparison": (*ORDERINGS, ast.Eq, ast.NotEq),
    "comprehensions": (ast.comprehension,),
    "if-else": (ast.If, ast.IfExp),
    "loop-control": (ast.Break, ast.Continue),
    "for-loops": (ast.For,),
    "while-loops": (ast.While,),
    "accumulators": (ast.AugAssign,),
    "string-building": (ast.JoinedStr,),
    "exceptions": (ast.Try, ast.Raise),
    "lists": (ast.List,),
    "tuples": (ast.Tuple,),
}


def infer_topics(evidence: Evidence, code: ast.AST) -> set[str]:
    topics = set()
    for node in find_nodes(code, ast.AST):
        topics |= {topic for topic, types in NODE_TYPES_BY_TOPIC.items() if isinstance(node, types)}
        name = get_callee_name(node)
        if name in CALL_TOPICS or hasattr(str, name):
            topics.add(CALL_TOPICS.get(name, "string-methods"))
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("math", "string"):
            topics.add("modules")
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            topics.add("dictionaries" if infer_type(evidence, node.value) == "dict" else "indexing")
        if isinstance(node, ast.BinOp) and not isinstance(node.op, DIVISIONS):
            topics.add("string-building" if infer_type(evidence, node) == "str" else "arithmetic")
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            topics.add("string-literals")
    return topics


def select_topics(evidence: Evidence, *candidates: set[str]) -> tuple[str, ...]:
    """Return the question's topics in the first matching set, or else the first non-empty set."""
    options = [
        *(filter_question_topics(evidence, candidate) for candidate in candidates),
        *(tuple(sorted(candidate)) for candidate in candidates),
    ]
    return next(filter(None, options), ())


def filter_question_topics(evidence: Evidence, topics: set[str]) -> tuple[str, ...]:
    """Return the members of `topics` that the question is tagged with, in tag order."""
    return tuple(topic for topic in evidence.question.topics if topic in topics)


def find_unused_topics(evidence: Evidence, code: ast.AST) -> tuple[str, ...]:
    """Return the question's topics that `code` involves and the suspected functions do not."""
    used_topics = {
        topic for root in evidence.suspect_roots for topic in infer_topics(evidence, root)
    }
    return filter_question_topics(evidence, infer_topics(evidence, code) - used_topics)


def rank_topics(evidence: Evidence, finding: Finding) -> tuple[str, ...]:
    """Return the topics of `finding`, with "edge-cases" first if only empty input fails.

    An edit or a suspected line shows where the program can be repaired, which for such a failure
    is often unrelated to its cause. In a recursive function the cause is the base case.
    """
    has_no_rule = finding.is_edit or finding.mistake in UNEXPLAINED_MISTAKES
    if has_no_rule and evidence.fails_only_when_empty and "recursion" not in finding.topics:
        return tuple(dict.fromkeys(["edge-cases", *finding.topics]))
    return finding.topics


def get_statement_topics(evidence: Evidence, statement: ast.stmt) -> tuple[str, ...]:
    """Return the question's topics that the header of `statement` involves."""
    header = get_header(statement)
    topics = infer_topics(evidence, header)
    if isinstance(statement, ast.If) and has_node(header, *ORDERINGS):
        topics.add("sorting")
    if isinstance(
        statement, ast.Return | ast.Break | ast.Continue
    ) and evidence.program.find_enclosing(statement, ast.For, ast.While):
        return ("loop-control", *filter_question_topics(evidence, topics))
    if evidence.function and find_calls(header, evidence.function.name):
        return ("recursion", *filter_question_topics(evidence, topics))
    if isinstance(statement, ast.Return) and _always_returns_wrong_type(evidence):
        return ("return-values", *filter_question_topics(evidence, topics))
    if (
        isinstance(statement, ast.Return)
        and isinstance(statement.value, ast.Constant)
        and len(evidence.passes) > len(evidence.failures)
    ):
        # A literal result that is usually right is reached by an input that no branch handles.
        return ("edge-cases", "if-else")
    if _is_read_after_loop(evidence, statement):
        topics.add("accumulators")
    return filter_question_topics(evidence, topics) or filter_question_topics(evidence, {"sorting"})


def _always_returns_wrong_type(evidence: Evidence) -> bool:
    """Return whether every wrong return value has another type than expected, numbers aside."""
    pairs = [
        {type(result.actual), type(result.expected)} for result in evidence.get_wrong_returns()
    ]
    return bool(pairs) and all(len(pair) > 1 and pair != {int, float} for pair in pairs)


def _is_read_after_loop(evidence: Evidence, statement: ast.stmt) -> bool:
    """Return whether `statement` assigns, inside a loop, a variable that is read after the loop."""
    loop = evidence.program.find_enclosing(statement, ast.For, ast.While)
    if not (loop and isinstance(statement, ast.Assign)):
        return False
    return any(
        get_assigned_names(statement) & get_loaded_names(following)
        for following in evidence.program.get_following_statements(loop)
    )
