"""Searches for repairs: common edits first, then added code, then several edits together."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hints.diagnosis.comparison import tokenize_code
from hints.diagnosis.execution.checking import encode_expected
from hints.diagnosis.execution.executor import Patch
from hints.diagnosis.program import LOOPS, SORT_FUNCTIONS, get_callee_name, has_node
from hints.diagnosis.search.context import MutationContext
from hints.diagnosis.search.edits import Edit, combine_repeated_edits
from hints.diagnosis.search.exchanges import iter_exchanges
from hints.diagnosis.search.literal_mutations import decode_text, iter_alignment_edits
from hints.diagnosis.search.mutations import iter_expression_edits
from hints.diagnosis.search.statement_mutations import iter_statement_edits
from hints.diagnosis.search.synthesis import iter_missing_results, iter_synthesized_edits
from hints.diagnosis.search.transplants import Donor, iter_transplants
from hints.diagnosis.search.verification import Evaluation, Verifier

# In the harness's work units.
COMMON_BUDGET, SYNTHESIS_BUDGET, COMPOSITION_BUDGET = 90_000, 250_000, 90_000
COMMON_COST = 1.75
"""The maximum edit cost in the first stage."""
MAX_SUFFICIENT_COSTS = (1.75, 2.55, 3.7)
"""A general repair of one, two or three edits ends the search if it costs no more than this."""
MAX_EDITS_PER_REPAIR = len(MAX_SUFFICIENT_COSTS)


class RepairSearch:
    def __init__(
        self,
        context: MutationContext,
        verifier: Verifier,
        donors: Sequence[Donor],
        penalties: Mapping[ast.stmt, float],
    ) -> None:
        """Store the inputs. `penalties` is added to the cost of each statement's edits for
        ordering.
        """
        self._context, self._verifier, self._donors = context, verifier, donors
        self._penalties = penalties
        self._forbidden_names = set(context.evidence.question.spec.forbidden)
        if self._implements_sort():
            # A built-in sort would repair any manual sort, so it would not localize the fault.
            self._forbidden_names |= SORT_FUNCTIONS

    def find_repairs(self, rule_edits: Sequence[Edit]) -> None:
        """Try `rule_edits` and the generated edits. The verifier stores the results."""
        context, verifier = self._context, self._verifier
        edits = [
            *iter_expression_edits(context),
            *iter_statement_edits(context),
            *iter_exchanges(context),
            *iter_missing_results(context),
        ]
        edits += combine_repeated_edits(
            context.source, [edit for edit in edits if edit.cost < COMMON_COST]
        )
        edits += [edit for donor in self._donors for edit in iter_transplants(context, donor)]
        edits = self._order_edits([*rule_edits, *edits, *self._iter_alignments(verifier.original)])
        common_edits = [edit for edit in edits if edit.cost <= COMMON_COST]
        tried_count = verifier.try_edits(common_edits, verifier.original, COMMON_BUDGET)
        if self._has_sufficient_repair():
            return
        tried_patches = {edit.patches for edit in common_edits[:tried_count]}
        conditions = [code for donor in self._donors for code in donor.get_conditions()]
        all_edits = self._order_edits([*edits, *iter_synthesized_edits(context, conditions)])
        untried_edits = [edit for edit in all_edits if edit.patches not in tried_patches]
        if self._compose_edits(edits, min_gain=0.2):
            return
        verifier.try_edits(untried_edits, verifier.original, SYNTHESIS_BUDGET)
        if not any(evaluation.is_complete for evaluation in verifier.evaluations):
            self._compose_edits(edits, min_gain=0)

    def _has_sufficient_repair(self) -> bool:
        return any(
            evaluation.is_general
            and evaluation.cost <= MAX_SUFFICIENT_COSTS[len(evaluation.edits) - 1]
            for evaluation in self._verifier.evaluations
        )

    def _compose_edits(self, edits: list[Edit], min_gain: float) -> bool:
        """Greedily add `edits` to the best partial repair. Return whether that ends the search."""
        evaluations = self._verifier.evaluations
        extended_edits = {
            evaluation.edits[0] for evaluation in evaluations if len(evaluation.edits) > 1
        }
        partial_repairs = [
            evaluation
            for evaluation in evaluations
            if len(evaluation.edits) == 1 and evaluation.edits[0] not in extended_edits
        ]
        base = self._verifier.original
        for _ in range(MAX_EDITS_PER_REPAIR - 1):
            improvements = [
                evaluation
                for evaluation in partial_repairs
                if _is_improvement(evaluation, base, min_gain)
            ]
            if not improvements:
                break
            base = max(
                improvements,
                key=lambda evaluation: evaluation.similarity_gain - 0.5 * evaluation.edits[-1].cost,
            )
            candidates = sorted([*self._iter_alignments(base), *edits], key=lambda edit: edit.cost)
            independent_edits = [
                edit for edit in candidates if not any(map(edit.overlaps, base.edits))
            ]
            previous_count = len(evaluations)
            self._verifier.try_edits(independent_edits, base, COMPOSITION_BUDGET)
            partial_repairs = evaluations[previous_count:]
            if any(evaluation.is_general for evaluation in partial_repairs):
                break
        return self._has_sufficient_repair()

    def _iter_alignments(self, base: Evaluation) -> Iterator[Edit]:
        """Yield edits that align string literals with the expected results of cases that `base`
        fails.

        Only public cases are used, because the edits run in the student's process.
        """
        cases = [case for case in base.results if case.is_public and case not in base.passed]
        for case in cases[:2]:
            status, text = base.results[case]
            if status in ("output", "value"):
                expected = decode_text(status, encode_expected(case.expected, case.is_call))
                yield from iter_alignment_edits(self._context, decode_text(status, text), expected)

    def _order_edits(self, edits: Iterable[Edit]) -> list[Edit]:
        """Return the distinct `edits` that use no forbidden name, in order of penalized cost."""
        get_statement = self._context.source.program.get_statement
        penalties: dict[ast.AST, float] = {}
        edits_by_patches: dict[tuple[Patch, ...], Edit] = {}
        for edit in sorted(edits, key=lambda edit: edit.cost):
            if not self._forbidden_names or self._forbidden_names.isdisjoint(
                tokenize_code(edit.code)
            ):
                edits_by_patches.setdefault(edit.patches, edit)
                if edit.node not in penalties:
                    penalties[edit.node] = self._penalties.get(get_statement(edit.node), 0)
        return sorted(
            edits_by_patches.values(),
            key=lambda edit: edit.cost + penalties[edit.node] if edit.operator != "rule" else 0,
        )

    def _implements_sort(self) -> bool:
        evidence = self._context.evidence
        callee_names = set(map(get_callee_name, evidence.find_nodes(ast.Call)))
        ordering_operators = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
        has_comparison = bool(callee_names & {"min", "max"}) or any(
            has_node(branch, *ordering_operators) for branch in evidence.find_nodes(ast.If)
        )
        is_function = evidence.function is not None
        return (
            is_function
            and has_comparison
            and bool(evidence.find_nodes(*LOOPS))
            and not callee_names & SORT_FUNCTIONS
        )


def _is_improvement(evaluation: Evaluation, base: Evaluation, min_gain: float) -> bool:
    if evaluation.broken_count or evaluation.is_complete:
        return False
    last_edit = evaluation.edits[-1]
    if last_edit.operator == "rule":
        return True
    is_plausible = last_edit.cost <= (1.35 if min_gain else 2.2)
    return is_plausible and evaluation.similarity_gain - base.similarity_gain > min_gain
