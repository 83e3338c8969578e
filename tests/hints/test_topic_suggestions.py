import pytest

from challenge.courses.content.topics import get_builtin_topics
from hints.topic_suggestions import (
    FUNCTIONS_BY_TOPIC,
    METHODS_BY_TOPIC,
    NODE_TYPES_BY_TOPIC,
    TOPICS_BY_SPECIFICITY,
    suggest_topics,
)


@pytest.mark.parametrize(
    ("solution", "expected_topic"),
    [
        ("def f(n):\n    return n * f(n - 1) if n else 1", "recursion"),
        ("for a in x:\n    for b in a:\n        print(b)", "nested-loops"),
        ("for a in x:\n    if a > best:\n        best = a", "accumulators"),
        ("for a in x:\n    print(a)", "for-loops"),
        ("print(input()[::-1])", "slicing"),
        ("print(f'{x:.2f}')", "rounding"),
        ("print('Hi ' + input())", "string-building"),
        ("print(a + b)", "arithmetic"),
    ],
)
def test_suggest_topics_ranks_most_specific_first(solution, expected_topic):
    assert suggest_topics(solution)[0] == expected_topic


def test_suggest_topics_ignores_shadowed_builtin():
    assert "builtins" not in suggest_topics("def max(a):\n    pass\nmax(1)")


def test_suggest_topics_returns_empty_on_syntax_error():
    assert suggest_topics("print(") == ()


def test_suggested_topics_are_all_builtin():
    builtin_slugs = {topic.slug for topic in get_builtin_topics()}
    assert (
        {*FUNCTIONS_BY_TOPIC, *METHODS_BY_TOPIC, *NODE_TYPES_BY_TOPIC}
        <= set(TOPICS_BY_SPECIFICITY)
        <= builtin_slugs
    )
