"""Turns generated inputs into cases: the solution answers them and passing programs confirm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from hints.diagnosis.execution.cache import LruCache
from hints.diagnosis.execution.checking import is_correct
from hints.diagnosis.execution.executor import CaseReport, Executor, TestCase
from hints.diagnosis.execution.harness import MAX_RESULT_LENGTH
from hints.diagnosis.generation.generator import (
    InputGenerator,
    StructuredInput,
    measure_input_size,
)
from hints.diagnosis.inputs import Question
from hints.diagnosis.program import parse_literal

MAX_INPUT_LENGTH = 1_000
MAX_CONFIRMING_PROGRAMS = 3
POOL_ATTEMPTS, NEIGHBOUR_ATTEMPTS = 130, 100
SMALLEST_COUNT, LARGER_COUNT = 36, 14
STEP_LIMIT = 2_000

_report_cache: LruCache[list[CaseReport]] = LruCache(256)


@dataclass(frozen=True)
class _Seeds:
    generator: InputGenerator
    pool: list[StructuredInput]


class Oracle:
    """The solution and each passing program run in processes of their own."""

    def __init__(
        self,
        question: Question,
        cases: Sequence[TestCase],
        executor: Executor,
        passing_sources: Sequence[str],
    ) -> None:
        """Generate the input pool. Generated cases have the same format as the authored `cases`."""
        self._question, self._executor = question, executor
        self._confirming_sources = list(dict.fromkeys(passing_sources))[:MAX_CONFIRMING_PROGRAMS]
        self._is_call = cases[0].is_call
        self._control_case = min(cases, key=lambda case: measure_input_size(case.input))
        same_kind_cases = [case for case in question.spec.cases if case.is_call == self._is_call]
        self._answer_shapes = {
            _get_answer_shape(case.expected, self._is_call)
            for case in same_kind_cases
            if len(case.expected) <= MAX_RESULT_LENGTH
        }
        texts = tuple(
            case.given for case in same_kind_cases if len(case.given) <= 2 * MAX_INPUT_LENGTH
        )
        self._seeds = _generate_pool(texts, self._is_call, question.solution)
        self._private_words = _find_hidden_case_tokens(question, texts)
        self._inputs = dict(self._seeds.generator.seeds)
        self._families = [
            self._inputs[case.input].family for case in cases if case.input in self._inputs
        ]

    def get_pool(self) -> list[TestCase]:
        """Return the question's generated cases, smallest first."""
        return self._create_cases(
            [
                structured_input
                for structured_input in self._seeds.pool
                if structured_input.family in self._families
            ]
        )

    def generate_neighbours(self, parents: Sequence[TestCase]) -> list[TestCase]:
        """Return cases mutated from `parents`, which are author's or generated cases."""
        parent_inputs = [self._inputs[case.input] for case in parents if case.input in self._inputs]
        return self._create_cases(
            self._seeds.generator.generate_inputs(parent_inputs, NEIGHBOUR_ATTEMPTS)
        )

    def _create_cases(self, inputs: list[StructuredInput]) -> list[TestCase]:
        inputs = [
            structured_input
            for structured_input in inputs
            if len(structured_input.text) <= MAX_INPUT_LENGTH
            if not any(word in structured_input.text for word in self._private_words)
        ]
        larger_inputs = inputs[SMALLEST_COUNT:]
        inputs = inputs[:SMALLEST_COUNT] + larger_inputs[:: len(larger_inputs) // LARGER_COUNT + 1]
        self._inputs |= {structured_input.text: structured_input for structured_input in inputs}
        template = TestCase("", "", self._is_call, True, True, STEP_LIMIT)
        pending_cases = [
            replace(template, input=structured_input.text) for structured_input in inputs
        ]
        cases = []
        for case, report in self._run_passing_program(self._question.solution, pending_cases):
            expected = report.value_repr if self._is_call else report.result[1]
            has_known_shape = _get_answer_shape(expected, self._is_call) in self._answer_shapes
            if has_known_shape and self._is_passed(
                completed_case := replace(case, expected=expected), report
            ):
                cases.append(completed_case)
        for source in self._confirming_sources:
            rejected_cases = {
                case
                for case, report in self._run_passing_program(source, cases)
                if report.result[0] != "timeout" and not self._is_passed(case, report)
            }
            cases = [case for case in cases if case not in rejected_cases]
        return cases

    def _run_passing_program(
        self, source: str, cases: list[TestCase]
    ) -> list[tuple[TestCase, CaseReport]]:
        """Run `source` on `cases` and pair them with reports. Return [] if it fails the control
        case.
        """
        if not (source and cases):
            return []
        key = (
            source,
            self._question.spec.prelude,
            self._control_case,
            *(case.input for case in cases),
        )
        reports = _report_cache.get(key)
        if reports is None and (
            reports := self._executor.run_cases(source, [self._control_case, *cases])
        ):
            _report_cache.put(key, reports)
        if not reports or not self._is_passed(self._control_case, reports[0]):
            return []
        return list(zip(cases, reports[1:], strict=False))

    def _is_passed(self, case: TestCase, report: CaseReport) -> bool:
        return is_correct(report.result, case.expected, self._question.spec.comparison)


@lru_cache(maxsize=64)
def _generate_pool(texts: tuple[str, ...], is_call: bool, solution: str) -> _Seeds:
    constants = sorted({int(digits) for digits in re.findall(r"\b\d{1,18}\b", solution)})
    generator = InputGenerator(texts, is_call, constants)
    parents = list(generator.seeds.values())
    return _Seeds(generator, generator.generate_inputs(parents, POOL_ATTEMPTS))


def _find_hidden_case_tokens(question: Question, texts: Sequence[str]) -> set[str]:
    """Return the long tokens of `texts` that only hidden cases contain, which inputs must not
    reveal.
    """
    sample_inputs = [case.given for case in question.spec.cases if case.is_sample]
    public_text = "\n".join([question.solution, question.spec.prelude, *sample_inputs])
    words = {word for text in texts for word in re.findall(r"\w{5,}", text)}
    return {word for word in words if word not in public_text}


@lru_cache(maxsize=1_024)
def _get_answer_shape(expected: str, is_call: bool) -> object:
    """Return a coarse type of `expected`. A type that no case has suggests invalid input."""
    if is_call:
        value = parse_literal(expected)
        return "number" if type(value) in (int, float) else type(value)
    return bool(expected.strip()), bool(re.search(r"(?<!\S)-\d", expected))
