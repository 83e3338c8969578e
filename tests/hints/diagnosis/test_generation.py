import ast

import pytest

from hints.diagnosis.generation.generator import InputGenerator, get_input_key


def generate_texts(texts, is_call=False):
    generator = InputGenerator(texts, is_call)
    generated_inputs = generator.generate_inputs(list(generator.seeds.values()), 300)
    assert len(generated_inputs) >= 10
    return [structured_input.text for structured_input in generated_inputs]


def parse_rows(text):
    return [list(map(int, line.split())) for line in text.splitlines()]


def test_generator_preserves_length_field_and_sorted_distinct_list():
    for text in generate_texts(["3\n2 50 70\n", "1\n9\n", "5\n1 4 8 20 31\n", "2\n6 7\n"]):
        [item_count], items = parse_rows(text)

        assert item_count == len(items)
        assert items == sorted(set(items))
        assert 1 <= items[0] <= items[-1] <= 70


def test_generator_preserves_block_line_count_and_column_relations():
    texts = ["5 2\n1 5\n2 3\n", "9 3\n4 9\n1 2\n3 7\n", "2 1\n1 2\n", "3 3\n1 2\n2 3\n1 3\n"]

    for text in generate_texts(texts):
        (node_count, edge_count), *edges = parse_rows(text)

        assert len(edges) == edge_count
        assert all(1 <= start < end <= node_count for start, end in edges)


def test_generator_preserves_permutation():
    for text in generate_texts(["3\n2 3 1\n", "6\n6 1 5 2 4 3\n", "2\n1 2\n"]):
        [item_count], items = parse_rows(text)

        assert sorted(items) == list(range(1, item_count + 1))


def test_generator_preserves_sentinel_last_line():
    for text in generate_texts(["4\n7\nstop\n", "stop\n", "1\n9\n3\n12\nstop\n"]):
        *numbers, last_line = text.splitlines()

        assert last_line == "stop"
        assert all(1 <= int(number) <= 12 for number in numbers)


def test_generator_preserves_string_alphabet_and_length_field():
    for text in generate_texts(["3\nLRL\n", "1\nR\n", "7\nRRLLRLR\n"]):
        length, moves = text.split()

        assert int(length) == len(moves)
        assert set(moves) <= set("LR")


def test_generator_preserves_argument_types_and_index_range():
    calls = ["pick([4, 8, 1], 2, {'a': 1})", "pick([7], 0, {})", "pick([2, 2, 9, 5], 1, {'b': 3})"]

    for text in generate_texts(calls, is_call=True):
        items, index, mapping = map(ast.literal_eval, ast.parse(text, mode="eval").body.args)

        assert (type(items), type(mapping)) == (list, dict)
        assert 0 <= index < len(items)


@pytest.mark.parametrize(
    ("texts", "is_call"),
    [(["1\n", "2\n", "7\n", "30\n"], False), (['f("a",1)', 'f( "b", 2 )', 'f("abc", 9)'], True)],
)
def test_generator_excludes_authored_inputs_and_is_deterministic(texts, is_call):
    generated_texts = generate_texts(texts, is_call)

    assert set(map(get_input_key, generated_texts)).isdisjoint(map(get_input_key, texts))
    assert generated_texts == generate_texts(texts, is_call)


@pytest.mark.parametrize(
    ("texts", "is_call"),
    [
        ([""], False),
        (["", "\n\n", " a  b \n", "1\n\n2"], False),
        (["f(", "f()", "f(lambda: 1)", "f(1e999, None, b'x', 2j)"], True),
        (["f(1)", "f('a')", "f([1, [2]])", "f(None)", "f((1, 2))", "f({3})"], True),
    ],
)
def test_irregular_cases_yield_only_inputs_of_the_same_kind(texts, is_call):
    generator = InputGenerator(texts, is_call)

    for structured_input in generator.generate_inputs(list(generator.seeds.values()), 200):
        assert structured_input.text not in texts
        assert not is_call or isinstance(
            ast.parse(structured_input.text, mode="eval").body, ast.Call
        )
