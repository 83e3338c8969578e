import pytest

from challenge.courses.content.notes import get_builtin_pages
from challenge.courses.content.topics import get_builtin_topics
from judge.spec import Spec

SECTIONS = [
    section for page in get_builtin_pages() for section in page.sections if section.level > 1
]
EXAMPLES = [
    pytest.param(example, id=f"{section.anchor}-{number}")
    for section in SECTIONS
    for number, example in enumerate(section.examples, start=1)
]
INFINITE_OUTPUT_MARKER = "...\n"
"""The suffix that the notes append to the output of a non-terminating program."""


def test_builtin_sections_match_topics_in_teaching_order():
    actual = [(section.page, section.topics) for section in SECTIONS]
    assert actual == [(topic.area, (topic.slug,)) for topic in get_builtin_topics()]


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.anchor)
def test_section_has_correct_examples_followed_by_mistake(section):
    mistake_flags = [example.is_mistake for example in section.examples]
    assert mistake_flags in ([False, True], [False, False, True])
    assert "**The usual mistake.**" in section.text


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_output_matches_documented_output(sandbox, example):
    outcome = sandbox.run(example.code, Spec(), example.input)

    if outcome.kind == "passed":
        assert outcome.output == example.output
    elif outcome.kind == "output-limit":
        assert example.is_mistake
        assert example.output.endswith(INFINITE_OUTPUT_MARKER)
        assert outcome.output.startswith(example.output.removesuffix(INFINITE_OUTPUT_MARKER))
    else:
        assert example.is_mistake
        output_with_error_type = f"{outcome.output}{outcome.error.type}"
        assert example.output in (
            f"{output_with_error_type}\n",
            f"{output_with_error_type}: {outcome.error.message}\n",
        )
