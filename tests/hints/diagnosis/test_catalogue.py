"""Every catalogue rule is run on a program that must trigger it and on one that must not."""

import ast
import re
from dataclasses import replace
from pathlib import Path

import pytest

from challenge.courses.content.topics import get_builtin_topics
from hints.diagnosis import rules
from hints.diagnosis.catalogue import load_rules, render_message
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations import classify_edit
from hints.diagnosis.inputs import Question
from hints.diagnosis.program import find_nodes, parse_program
from hints.diagnosis.rules import detect_findings
from hints.diagnosis.syntax import explain_syntax_error
from judge import Case, CaseKind, Limits, Spec
from tests.hints.diagnosis.catalogue_examples import SPAN, apply_repair, load_rule_examples

TOPICS = {topic.slug for topic in get_builtin_topics()}
RULES_TESTED_IN_OTHER_MODULES = {
    "forbidden-name.used",
    "syntax-error.program",
    "wrong-answer.always",
    "wrong-answer.sometimes",
    "wrong-for-special-input.category",
    "wrong-output.always",
    "wrong-output.sometimes",
    "wrong-path.line",
    "wrong-path.side-effect",
    "wrong-path.step",
    "wrong-path.deciding",
    "wrong-path.assignment",
    "wrong-path.condition",
    "wrong-path.constant",
    "wrong-path.loop",
    "wrong-path.result",
    "wrong-condition.result",
    "wrong-answer.traced",
    "wrong-output.traced",
}


def parametrize_examples(is_selected):
    examples = [example for example in load_rule_examples() if is_selected(example.group)]
    return pytest.mark.parametrize("example", examples, ids=lambda example: example.rule_id)


def create_question(sandbox, example):
    cases, kind = [], CaseKind.CALL if example.is_call else CaseKind.STDIN
    for index, case_input in enumerate(example.inputs):
        outcome = sandbox.run(example.fixed_source, Spec(), case_input, kind=kind)
        assert outcome.error is None
        expected = outcome.value if example.is_call else outcome.output
        cases.append(Case(f"sample{index}", case_input, expected, kind))
    return Question(Spec(tuple(cases), limits=Limits(cpu_seconds=0.1)), (), example.fixed_source)


def corrupt_expected_result(case):
    """Return `case` with a different expected result of the same type."""
    if not case.is_call:
        return replace(case, expected=f"{case.expected.rstrip()} 1000\n")
    value = ast.literal_eval(case.expected)
    if isinstance(value, bool):
        return replace(case, expected=repr(not value))
    offsets = {int: 1000, str: "1000", list: [1000], tuple: (1000,)}
    return replace(case, expected=repr(offsets[type(value)] + value))


def run_detectors(sandbox, question, source):
    verdict = sandbox.judge(source, question.spec)
    assert not verdict.passed
    program = parse_program(source)
    return program, detect_findings(Evidence(program, question, verdict))


def test_every_rule_has_an_example():
    example_ids = {example.rule_id for example in load_rule_examples()}
    other_test_source = "".join(
        path.read_text()
        for path in Path(__file__).parent.glob("test_*.py")
        if path != Path(__file__)
    )

    assert example_ids | RULES_TESTED_IN_OTHER_MODULES == set(load_rules())
    assert [
        rule_id for rule_id in RULES_TESTED_IN_OTHER_MODULES if rule_id not in other_test_source
    ] == []


def test_every_rule_has_known_topics_and_balanced_backticks():
    for rule in load_rules().values():
        assert set(rule.topics) <= TOPICS
        assert rule.template.count("`") % 2 == 0


def test_catalogue_contains_every_published_mistake_id():
    published_ids = (Path(__file__).parent / "published_mistake_ids.txt").read_text().split()

    assert set(published_ids) <= {rule.mistake for rule in load_rules().values()}


@parametrize_examples(lambda group: group not in ("syntax", "edits"))
def test_detector_reports_the_fault_and_not_its_fix(example, sandbox, caplog):
    question = create_question(sandbox, example)
    failing_spec = replace(
        question.spec, cases=tuple(map(corrupt_expected_result, question.spec.cases))
    )

    program, findings = run_detectors(sandbox, question, example.faulty_source)
    _, findings_after_fix = run_detectors(
        sandbox, replace(question, spec=failing_spec), example.fixed_source
    )

    findings_by_location = {(finding.rule_id, finding.line): finding for finding in findings}
    assert (example.rule_id, example.line) in findings_by_location
    finding = findings_by_location[example.rule_id, example.line]
    assert set(finding.topics) <= TOPICS
    assert render_message(finding.rule_id, finding.fields) == finding.message
    repaired_sources = [apply_repair(program.tree, repair) for repair in finding.repairs]
    assert not repaired_sources or any(
        sandbox.judge(source, question.spec).passed for source in repaired_sources
    )
    assert example.rule_id not in [other_finding.rule_id for other_finding in findings_after_fix]
    assert caplog.records == []


@parametrize_examples(lambda group: group == "syntax")
def test_syntax_error_is_explained_and_its_fix_compiles(example):
    with pytest.raises(SyntaxError) as exception_info:
        compile(example.faulty_source, "program", "exec")
    compile(example.fixed_source, "program", "exec")

    finding = explain_syntax_error(
        example.faulty_source, exception_info.value.msg, exception_info.value.lineno
    )

    assert (finding.rule_id, finding.line) == (example.rule_id, example.line)


@parametrize_examples(lambda group: group == "edits")
def test_edit_is_classified_without_quoting_the_replacement(example):
    """Classification is exclusive, so each example is a negative for every other edit rule."""
    old_code, new_code = SPAN.search(example.marked_source).groups()
    program = parse_program(example.faulty_source)
    nodes = [
        node
        for node in program.find_on_line(example.line, ast.stmt, ast.expr)
        if ast.get_source_segment(example.faulty_source, node) == old_code
    ]
    new_node = next(find_nodes(ast.parse(new_code), ast.stmt), None)
    is_expression = example.edit_kind == "replace" and isinstance(new_node, ast.Expr)
    node, new_node = (nodes[-1], new_node.value) if is_expression else (nodes[0], new_node)

    finding = classify_edit(
        Evidence(program, Question(Spec()), None), example.edit_kind, node, new_node
    )

    assert (finding.rule_id, finding.line) == (example.rule_id, example.line)
    for quoted_code in re.findall("`(.*?)`", finding.message):
        assert quoted_code in ast.unparse(program.tree)


def test_exception_in_one_detector_discards_only_its_findings(monkeypatch, caplog):
    def raise_error(evidence):
        raise ValueError("detector bug")

    monkeypatch.setattr(rules, "DETECTORS", [raise_error, *rules.DETECTORS])

    findings = detect_findings(Evidence(parse_program("total =+ 1"), Question(Spec()), None))

    assert [finding.rule_id for finding in findings] == ["flipped-update.plus"]
    assert "raise_error" in caplog.text
