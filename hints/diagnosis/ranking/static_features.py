"""Features of a line that need only the source, the solution and the verdict."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Claim
from hints.diagnosis.program import (
    LOOPS,
    Program,
    find_nodes,
    get_callee_name,
    get_loaded_names,
    parse_program,
)
from hints.diagnosis.ranking.candidates import Candidate, Support
from hints.diagnosis.search.context import get_constants
from hints.diagnosis.search.slicing import get_defined_names, get_used_names
from hints.diagnosis.search.source import DEFINITIONS, get_header_nodes

Features = Iterator[tuple[str, float]]
NodeTypes = dict[str, type | tuple[type, ...]]

STATEMENT_TYPES: NodeTypes = {
    "is_if": ast.If,
    "is_loop": LOOPS,
    "is_assignment": ast.Assign,
    "is_update": ast.AugAssign,
    "is_return": ast.Return,
    "is_definition": DEFINITIONS,
}
NODE_TYPES: NodeTypes = {
    "ordering_count": (ast.Lt, ast.LtE, ast.Gt, ast.GtE),
    "comparison_count": ast.Compare,
    "arithmetic_count": ast.BinOp,
    "logic_count": ast.BoolOp,
    "subscript_count": ast.Subscript,
    "name_count": ast.Name,
}
MAX_COMPARED_STATEMENTS = 60
MAX_COMPARED_STRINGS = 30


class StaticFeatures:
    def __init__(self, evidence: Evidence, difference_line: int | None) -> None:
        """Index `evidence`. `difference_line` is the only line that differs from the solution, or
        None.
        """
        self._evidence, self._difference_line = evidence, difference_line
        program = evidence.program
        self._statements = list(find_nodes(program.tree, ast.stmt))
        self._candidate_statements = set(evidence.find_nodes(ast.stmt))
        self._loaded_names = get_loaded_names(program.tree)
        self._solution_shapes = _count_solution_terms(evidence.question.solution)
        self._solution_terms = {term for shape in self._solution_shapes for term in shape}
        self._solution_strings = get_constants(evidence.solution, str)[:MAX_COMPARED_STRINGS]
        self._expected_text = "\n".join(result.case.expected[:500] for result in evidence.results)
        self._failing_texts, self._passing_texts = (
            [str(result.outcome.value or result.outcome.output[:500]) for result in results]
            for results in (evidence.wrong_answers, evidence.passes)
        )
        crashes = list(evidence.iter_crashes())
        self._crash_lines = [crash.line for crash in crashes]
        crash_statements = [
            statement for statement in self._statements if statement.lineno in self._crash_lines
        ]
        self._crash_names = {
            name for statement in crash_statements for name in get_used_names(statement)
        }
        self._program_features = dict(self._iter_program_features())

    def _iter_program_features(self) -> Features:
        evidence = self._evidence
        failure_count = max(len(evidence.failures), 1)
        yield "statement_count", len(self._candidate_statements)
        yield "has_verdict", bool(evidence.failures)
        yield "failure_rate", len(evidence.failures) / max(len(evidence.results), 1)
        yield "crash_rate", 1 - len(evidence.wrong_answers) / failure_count
        yield "exceeded_limit", evidence.exceeded_limit
        yield "is_function", bool(evidence.function)
        length_differences = [
            len(str(result.actual).split()) - len(str(result.expected).split())
            for result in evidence.wrong_answers
        ]
        yield (
            "surplus_rate",
            sum(difference > 0 for difference in length_differences) / failure_count,
        )
        yield (
            "shortfall_rate",
            sum(difference < 0 for difference in length_differences) / failure_count,
        )

    def extract_features(self, candidate: Candidate) -> dict[str, float]:
        features = dict(self._program_features)
        features.update(self._iter_syntax_features(candidate))
        features.update(self._iter_solution_features(candidate))
        features.update(self._iter_verdict_features(candidate))
        features.update(_iter_finding_features(candidate))
        return features

    def _iter_syntax_features(self, candidate: Candidate) -> Features:
        statement, program = candidate.statement, self._evidence.program
        nodes = get_header_nodes(statement)
        callee_names = set(map(get_callee_name, nodes))
        for name, statement_type in STATEMENT_TYPES.items():
            yield name, isinstance(statement, statement_type)
        for name, node_type in NODE_TYPES.items():
            yield name, sum(isinstance(node, node_type) for node in nodes)
        yield "node_count", sum(isinstance(node, ast.expr) for node in nodes)
        yield "is_print", "print" in callee_names
        yield "is_input", not callee_names.isdisjoint(("input", "readline", "read", "split"))
        yield "has_range", "range" in callee_names
        yield "number_count", sum(type(getattr(node, "value", None)) is int for node in nodes)
        yield "is_continuation", candidate.line != statement.lineno
        yield "is_suspect", statement in self._candidate_statements
        yield "position", (self._statements.index(statement) + 1) / len(self._statements)
        yield (
            "loop_depth",
            sum(isinstance(ancestor, LOOPS) for ancestor in program.iter_ancestors(statement)),
        )
        yield "is_conditional", isinstance(program.parents[statement], ast.If)
        yield "ends_block", program.get_block(statement)[-1] is statement
        yield "defines_unused", bool(get_defined_names(statement) - self._loaded_names - {"_"})

    def _iter_solution_features(self, candidate: Candidate) -> Features:
        term_counts = _count_header_terms(self._evidence.program, candidate.statement)
        jaccard_scores = (
            (term_counts & solution_term_counts).total()
            / (term_counts | solution_term_counts).total()
            for solution_term_counts in self._solution_shapes
        )
        yield "solution_similarity", max(jaccard_scores, default=0)
        unmatched_terms = [term for term in term_counts if term not in self._solution_terms]
        yield "foreign_term_count", len(unmatched_terms)
        yield "foreign_number_count", sum(type(term) in (int, float) for term in unmatched_terms)
        yield "is_sole_difference", candidate.line == self._difference_line

    def _iter_verdict_features(self, candidate: Candidate) -> Features:
        statement = candidate.statement
        yield "is_crash_line", candidate.line in self._crash_lines
        yield "is_first_crash_line", candidate.line in self._crash_lines[:1]
        yield (
            "defines_crash_operand",
            not self._crash_names.isdisjoint(get_defined_names(statement)),
        )
        nodes = get_header_nodes(statement)
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        is_prompt = "input" in map(get_callee_name, nodes)
        texts = [text for text in values if isinstance(text, str) and text and not is_prompt][:8]
        unmatched_texts = [text for text in texts if text not in self._solution_strings]
        lowercase_strings = [text.lower() for text in self._solution_strings]
        yield (
            "has_misspelling",
            any(
                get_close_matches(text.lower()[:80], lowercase_strings, 1)
                for text in unmatched_texts
            ),
        )
        emitted_texts = [
            text for text in texts if any(text in output for output in self._failing_texts)
        ]
        yield "emits_wrong_text", bool(emitted_texts)
        yield (
            "emits_unexpected_text",
            any(
                not re.search(
                    rf"(?<!\w){re.escape(text)}(?!\w)" if text.isalnum() else re.escape(text),
                    self._expected_text,
                )
                for text in emitted_texts
            ),
        )
        yield (
            "emits_right_text",
            any(text in output for text in texts for output in self._passing_texts),
        )


def _iter_finding_features(candidate: Candidate) -> Features:
    unrefuted_findings = [
        supported_finding
        for supported_finding in candidate.findings
        if supported_finding.support != Support.REFUTED
    ]
    for claim in Claim:
        yield (
            f"{claim}_count",
            sum(
                supported_finding.finding.claim == claim for supported_finding in unrefuted_findings
            ),
        )
    yield "finding_count", len(unrefuted_findings)
    yield "refuted_count", len(candidate.findings) - len(unrefuted_findings)
    yield (
        "support",
        max((supported_finding.support for supported_finding in unrefuted_findings), default=0),
    )
    ranks = [
        (
            list(reversed(Claim)).index(supported_finding.finding.claim) + 1,
            supported_finding.support,
        )
        for supported_finding in unrefuted_findings
    ]
    yield "claim_rank", max((rank for rank, _ in ranks), default=0)
    verified_ranks = [rank for rank, support in ranks if support > Support.UNTESTED]
    yield "verified_claim_rank", max(verified_ranks, default=0)


def _count_header_terms(program: Program, statement: ast.stmt) -> Counter[object]:
    """Count the operators, callees and literals in the header of `statement`."""
    return Counter(
        node.value if isinstance(node, ast.Constant) else get_callee_name(node) or type(node)
        for node in get_header_nodes(statement)
        if not isinstance(node, ast.expr_context)
        if not (
            isinstance(node, ast.Constant) and get_callee_name(program.parents[node]) == "input"
        )
    )


@lru_cache(maxsize=128)
def _count_solution_terms(source: str) -> list[Counter[object]]:
    program = parse_program(source)
    statements = list(find_nodes(program.tree, ast.stmt)) if program else []
    return [
        _count_header_terms(program, statement)
        for statement in statements[:MAX_COMPARED_STATEMENTS]
        if program
    ]
