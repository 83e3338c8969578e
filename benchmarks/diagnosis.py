"""Scores the diagnosis's line, counterexample, topic and time on real students' programs.

Each program is scored by a ranker trained without its question. Set HINTWISE_DIAGNOSIS_DUMP to a
path to also write each program, its author's fix and its diagnosis there, in random order.
"""

import json
import os
import random
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.diagnosis_data import MISTAKE_SOURCES, PAIR_SOURCES, LabelledProgram, load_programs
from benchmarks.diagnosis_training import AnalyzedProgram, train_rankers
from benchmarks.measurement import (
    Measurement,
    choose_seed,
    get_real_data_directory,
    print_measurements,
)
from challenge.submissions.diagnosis.code_diagnosis import create_runner
from hints.diagnosis.analysis import analyze_program
from hints.diagnosis.engine import build_diagnosis
from hints.diagnosis.findings import Diagnosis
from hints.diagnosis.generation.generator import get_input_key
from judge import Case, CaseKind, Judge, Spec

LINE_TARGETS = {"progfeed": (0.88, 0.07), "condefects": (0.85, 0.10)}
"""The minimum rate of correct lines, and the maximum rate of incorrect lines."""
COUNTEREXAMPLE_TARGET, INVALID_TARGET, TOPIC_TARGET, MAX_SECONDS = 0.90, 0.03, 0.88, 2.0
CONFIDENCE_BANDS = ((0.0, 0.7), (0.7, 0.9), (0.9, 1.01))


@dataclass(frozen=True)
class ScoredProgram:
    program: LabelledProgram
    static: Diagnosis
    searched: Diagnosis
    seconds: float
    is_valid: bool | None
    """Whether the counterexample is valid. None if there is none, or no fix to check it with."""


def check_counterexample(
    judge: Judge, program: LabelledProgram, diagnosis: Diagnosis
) -> bool | None:
    """Return whether the counterexample of `diagnosis` is valid, or None if it cannot be checked.

    A valid counterexample is not a hidden case, fails `program.code` and passes
    `program.fixed_code`.
    """
    counterexample, spec = diagnosis.counterexample, program.spec
    if not (counterexample and program.fixed_code):
        return None
    hidden_input_keys = {get_input_key(case.given) for case in spec.cases if not case.is_sample}
    hidden_input_keys -= {get_input_key(case.given) for case in spec.cases if case.is_sample}
    kind = CaseKind.CALL if counterexample.is_call else CaseKind.STDIN
    case = Case("sample", counterexample.input, counterexample.expected, kind)
    single_case_spec = Spec((case,), spec.prelude, limits=spec.limits, comparison=spec.comparison)
    return (
        get_input_key(counterexample.input) not in hidden_input_keys
        and judge.judge(program.fixed_code, single_case_spec).passed
        and not judge.judge(program.code, single_case_spec).passed
    )


def score_programs(data_directory: Path) -> Iterator[ScoredProgram]:
    with Judge() as judge:
        runner = create_runner(judge)
        analyzed_programs, analysis_seconds = [], []
        for program in load_programs(data_directory, judge):
            verdict = judge.judge(program.code, program.spec, stop_at_time_limit=True)
            start_time = time.perf_counter()
            search_analysis = analyze_program(program.code, program.question, verdict, runner)
            analysis_seconds.append(time.perf_counter() - start_time)
            static_analysis = analyze_program(program.code, program.question, verdict)
            analyzed_programs.append(AnalyzedProgram(program, static_analysis, search_analysis))
        _, rankers = train_rankers(analyzed_programs)
        for analyzed_program, seconds in zip(analyzed_programs, analysis_seconds, strict=True):
            ranker, start_time = rankers[analyzed_program.program.fold], time.perf_counter()
            diagnosis = build_diagnosis(analyzed_program.searched, ranker, runner)
            total_seconds = seconds + time.perf_counter() - start_time
            is_valid = check_counterexample(judge, analyzed_program.program, diagnosis)
            static_diagnosis = build_diagnosis(analyzed_program.static, ranker, None)
            yield ScoredProgram(
                analyzed_program.program, static_diagnosis, diagnosis, total_seconds, is_valid
            )


def format_rate(flags: Sequence[bool]) -> str:
    return f"{statistics.mean(flags):.1%} ({sum(flags)} of {len(flags)})" if flags else "no data"


def create_rate_measurement(
    name: str, flags: Sequence[bool], target: float, static_flags: Sequence[bool] = ()
) -> Measurement:
    """Return the rate of true `flags` as a measurement. A `target` below 0.5 is an upper bound."""
    rate, is_maximum = statistics.mean(flags), target < 0.5
    return Measurement(
        name,
        format_rate(flags),
        f"without the sandbox {format_rate(static_flags)}" if static_flags else "",
        target=f"{'at most ' * is_maximum}{target:.0%}",
        met=rate <= target if is_maximum else rate >= target,
    )


def iter_line_measurements(
    name: str, scored_programs: Sequence[ScoredProgram], source: str
) -> Iterator[Measurement]:
    correct_flags, incorrect_flags = [], []
    for mode in ("searched", "static"):
        line_predictions = [
            (getattr(scored_program, mode).line, scored_program.program.lines)
            for scored_program in scored_programs
        ]
        correct_flags.append([line in expected_lines for line, expected_lines in line_predictions])
        incorrect_flags.append(
            [
                line is not None and line not in expected_lines
                for line, expected_lines in line_predictions
            ]
        )
    min_correct_rate, max_incorrect_rate = LINE_TARGETS[source]
    yield create_rate_measurement(
        f"{name}: line right", correct_flags[0], min_correct_rate, correct_flags[1]
    )
    yield create_rate_measurement(
        f"{name}: another line blamed", incorrect_flags[0], max_incorrect_rate, incorrect_flags[1]
    )


def iter_measurements(scored_programs: Sequence[ScoredProgram]) -> Iterator[Measurement]:
    for source in PAIR_SOURCES:
        source_programs = [
            scored_program
            for scored_program in scored_programs
            if scored_program.program.source == source
        ]
        yield from iter_line_measurements(source, source_programs, source)
        reserved_programs = [
            scored_program
            for scored_program in source_programs
            if scored_program.program.is_reserved
        ]
        yield from iter_line_measurements(
            f"{source}, reserved questions", reserved_programs, source
        )
        found_flags = [
            scored_program.searched.counterexample is not None for scored_program in source_programs
        ]
        invalid_flags = [
            not scored_program.is_valid
            for scored_program in source_programs
            if scored_program.is_valid is not None
        ]
        yield create_rate_measurement(
            f"{source}: counterexample found", found_flags, COUNTEREXAMPLE_TARGET
        )
        yield create_rate_measurement(
            f"{source}: counterexample invalid", invalid_flags, INVALID_TARGET
        )
        durations = [scored_program.seconds for scored_program in source_programs]
        median_seconds, p99_seconds = (
            statistics.median(durations),
            statistics.quantiles(durations, n=100)[-1],
        )
        yield Measurement(
            f"{source}: median, 99th percentile",
            f"{median_seconds * 1000:.0f} ms, {p99_seconds * 1000:.0f} ms",
            target=f"under {MAX_SECONDS:.0f} s",
            met=p99_seconds < MAX_SECONDS,
        )
    for mode in ("searched", "static"):
        located_pairs = [
            (getattr(scored_program, mode), scored_program.program)
            for scored_program in scored_programs
            if getattr(scored_program, mode).line and scored_program.program.fixed_code
        ]
        for min_confidence, max_confidence in CONFIDENCE_BANDS:
            if band_pairs := [
                pair
                for pair in located_pairs
                if min_confidence <= pair[0].confidence < max_confidence
            ]:
                yield Measurement(
                    f"{mode}, confidence {min_confidence:.1f} to {max_confidence:.1f}: line right",
                    format_rate(
                        [diagnosis.line in program.lines for diagnosis, program in band_pairs]
                    ),
                    f"predicted {statistics.mean(pair[0].confidence for pair in band_pairs):.1%}",
                )
    labelled_programs = [
        scored_program
        for scored_program in scored_programs
        if scored_program.program.source in MISTAKE_SOURCES
    ]
    for name, is_reserved in (("check", True), ("development", False)):
        if partition := [
            scored_program
            for scored_program in labelled_programs
            if scored_program.program.is_reserved == is_reserved
        ]:
            search_flags, static_flags = (
                [
                    getattr(scored_program, mode).topics[0] in scored_program.program.topics
                    for scored_program in partition
                ]
                for mode in ("searched", "static")
            )
            yield create_rate_measurement(
                f"{name} part: first topic", search_flags, TOPIC_TARGET, static_flags
            )
            correct_line_flags = [
                scored_program.searched.line in scored_program.program.lines
                for scored_program in partition
            ]
            yield Measurement(f"{name} part: line right", format_rate(correct_line_flags))


def write_dump(path: Path, scored_programs: Sequence[ScoredProgram]) -> None:
    programs_with_fix = [
        scored_program for scored_program in scored_programs if scored_program.program.fixed_code
    ]
    random.Random(choose_seed()).shuffle(programs_with_fix)
    with path.open("w", encoding="utf-8") as file:
        for scored_program in programs_with_fix:
            program, diagnosis = scored_program.program, scored_program.searched
            counterexample = diagnosis.counterexample
            row = {key: getattr(program, key) for key in ("source", "slug", "code", "fixed_code")}
            row |= {
                key: getattr(diagnosis, key) for key in ("line", "message", "topics", "rule_id")
            }
            row |= {
                "confidence": diagnosis.confidence,
                "counterexample": counterexample and asdict(counterexample),
            }
            print(json.dumps(row), file=file)


def main() -> None:
    scored_programs = list(score_programs(get_real_data_directory()))
    print_measurements("Diagnosis of failing programs", iter_measurements(scored_programs))
    if path := os.environ.get("HINTWISE_DIAGNOSIS_DUMP"):
        write_dump(Path(path), scored_programs)
