"""Newer syntax that beginners rarely use must not change the diagnosis."""

import ast

import pytest

from hints.diagnosis.inputs import Question
from hints.diagnosis.program import find_nodes, parse_program
from hints.diagnosis.repairs import replace_node
from hints.diagnosis.search.edits import convert_rule_repair
from hints.diagnosis.search.source import NormalizedSource
from judge import Case, Spec

GREETING = Question(
    Spec((Case("sample", "Ada\n", "Hello, Ada\n"), Case("1", "Bo\n", "Hello, Bo\n"))),
    ("input",),
    'name = input()\nprint("Hello, " + name)\n',
)


@pytest.mark.parametrize(
    "extra_statement",
    [
        "lazy import json",
        "lazy from math import sqrt",
        "type Pair[T] = tuple[T, T]",
        "def first[T: int = int](items: list[T]) -> T: return items[0]",
        "try: pass\n    except KeyError, ValueError: pass",
        "assert [*row for row in [[base]]]",
        "assert {**row for row in [{base: 1}]}",
        'assert t"{base + 1!r:>{times}} {times=}"',
        'assert f"{ {"a": base}["a"]:{times + 1}} {times=}"',
    ],
)
def test_search_locates_fault_despite_newer_syntax(extra_statement, diagnose_program):
    module_statement, function_statement = (
        (extra_statement, "") if extra_statement.startswith("lazy") else ("", extra_statement)
    )
    code = f"""\
{module_statement}
def power(base, times):
    {function_statement}
    result = 1
    for _ in range(1, times):
        result *= base
    return result
"""
    diagnosis = diagnose_program("power", code)

    assert (diagnosis.mistake, diagnosis.line) == ("wrong-range", len(code.splitlines()) - 2)


@pytest.mark.parametrize("line", ['print(t"Hello, {name}")', 'print("Hello, " + t"{name}")'])
def test_t_string_used_as_f_string_is_located(line, diagnose_program):
    diagnosis = diagnose_program(GREETING, f"name = input()\n{line}\n")

    assert (diagnosis.mistake, diagnosis.line) == ("template-for-text", 2)


@pytest.mark.parametrize(
    "code",
    [
        "lazy import maths\nprint(maths.sqrt(4))",
        "lazy import maths as m\nprint(m.sqrt(4))",
        "lazy from maths import sqrt\nprint(sqrt(4))",
        "lazy from math import sqr\nprint(sqr(4))",
    ],
)
def test_misspelled_lazy_import_is_located_at_import_line(code, diagnose_program):
    diagnosis = diagnose_program(GREETING, code)

    assert (diagnosis.mistake, diagnosis.line) == ("unknown-module-member", 1)


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected"),
    [
        ("hi ", "Hi ", "print(f'Hi {a:.1f}')\n"),
        (".1f", ".2f", "print(f'hi {a:.2f}')\n"),
    ],
)
def test_f_string_repair_changes_only_target_text(old_text, new_text, expected):
    source = NormalizedSource(parse_program("print(f'hi {a:.1f}')"))
    [node] = (
        constant
        for constant in find_nodes(source.program.tree, ast.Constant)
        if constant.value == old_text
    )

    edit = convert_rule_repair(source, replace_node(node, ast.Constant(new_text)), line=1)

    assert NormalizedSource(parse_program(source.apply_patches(edit.patches))).text == expected
