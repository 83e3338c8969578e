"""Alignment of actual text with expected text, and descriptions of the difference."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from hints.diagnosis.answer_diff import extract_numbers
from hints.diagnosis.catalogue import render_phrase

MAX_ALIGNED_LENGTH = 400
MAX_SPLIT_CANDIDATES = 20
MIN_SPELLING_SIMILARITY = 0.7
PUNCTUATION_UNITS = {
    "'": "single-quote",
    '"': "double-quote",
    ".": "full-stop",
    ",": "comma",
    ":": "colon",
    "!": "exclamation-mark",
    "?": "question-mark",
    "-": "hyphen",
    "_": "underscore",
    **dict.fromkeys("()[]{}", "bracket"),
}


def _compute_similarity(left: str, right: str) -> float:
    return SequenceMatcher(None, left, right, autojunk=False).ratio()


def classify_text_difference(expected: str, actual: str) -> str:
    """Return "spaces", "capitals", "punctuation", "spelling" or "words"."""
    if "".join(expected.split()) == "".join(actual.split()):
        return "spaces"
    if expected.lower() == actual.lower():
        return "capitals"
    expected_words, actual_words = re.findall(r"\w+", expected), re.findall(r"\w+", actual)
    if expected_words == actual_words:
        return "punctuation"
    is_similar = len(expected_words) == len(actual_words) and all(
        expected_word == actual_word
        or (
            not extract_numbers(actual_word)
            and _compute_similarity(expected_word.lower(), actual_word.lower())
            > MIN_SPELLING_SIMILARITY
        )
        for expected_word, actual_word in zip(expected_words, actual_words, strict=True)
    )
    return "spelling" if is_similar else "words"


def describe_text_difference(expected: str, actual: str) -> str:
    """Return a predicate about the first difference. It quotes `actual`, never `expected`."""
    expected, actual = expected[:MAX_ALIGNED_LENGTH], actual[:MAX_ALIGNED_LENGTH].replace("`", "'")
    category = classify_text_difference(expected, actual)
    if category == "words":
        return _describe_word_difference(expected.split(), actual.split())
    if category in ("capitals", "spelling"):
        pairs = zip(re.findall(r"\w+", expected), re.findall(r"\w+", actual), strict=False)
        expected_word, actual_word = next(
            (pair for pair in pairs if pair[0] != pair[1]), (expected, actual)
        )
        phrase_id = (
            "difference-capitals"
            if expected_word.lower() == actual_word.lower()
            else "difference-spelling"
        )
        return render_phrase(
            f"{phrase_id}-whole" if actual_word == actual.strip() else phrase_id, word=actual_word
        )
    opcodes = SequenceMatcher(None, actual, expected, autojunk=False).get_opcodes()
    tag, start, end, expected_start, expected_end = next(
        (opcode for opcode in opcodes if opcode[0] != "equal"), opcodes[0]
    )
    if preceding_words := re.findall(r"\w+", actual[:start]):
        location = render_phrase("location-after", word=preceding_words[-1])
    elif following_words := re.findall(r"\w+", actual[end:]):
        location = render_phrase("location-before", word=following_words[0])
    else:
        location = ""
    unit = _classify_unit(actual[start:end] or expected[expected_start:expected_end])
    return render_phrase(f"difference-{tag}", unit=render_phrase(f"unit-{unit}"), location=location)


def _classify_unit(text: str) -> str:
    if "\n" in text:
        return "line-break"
    return "space" if text.isspace() else PUNCTUATION_UNITS.get(text.strip(), "punctuation")


def _describe_word_difference(expected: list[str], actual: list[str]) -> str:
    """Return a phrase for the first words that differ between `expected` and `actual`."""
    opcodes = SequenceMatcher(None, actual, expected, autojunk=False).get_opcodes()
    if len(opcodes) < 2:
        return render_phrase("difference-words")
    tag, start, end, _, _ = next(opcode for opcode in opcodes if opcode[0] != "equal")
    if tag == "insert":
        location = render_phrase(
            "location-after" if start else "location-before", word=actual[max(start - 1, 0)]
        )
        return render_phrase("difference-missing-words", location=location)
    phrase_id = "difference-extra-words" if tag == "delete" else "difference-wrong-words"
    return render_phrase(phrase_id, words=" ".join(actual[start:end]))


def align_literals[Key](literals: Mapping[Key, str], expected: str, actual: str) -> dict[Key, str]:
    """Return the new text for each of `literals` that would bring `actual` closer to `expected`.

    `literals` are located in `actual` in order, and the text between them is taken as computed.
    """
    if max(len(expected), len(actual)) > MAX_ALIGNED_LENGTH:
        return {}
    literal_key_groups: list[list[Key]] = []
    computed_segments: list[str] = []
    offset = 0
    for key, text in literals.items():
        start = actual.find(text, offset) if text else -1
        if start >= 0:
            if start > offset or not literal_key_groups:
                computed_segments.append(actual[offset:start])
                literal_key_groups.append([])
            literal_key_groups[-1].append(key)
            offset = start + len(text)
    computed_segments.append(actual[offset:])
    old_texts = [
        "".join(literals[key] for key in literal_keys) for literal_keys in literal_key_groups
    ]
    new_texts = _split_by_patterns(
        expected,
        list(map(_create_word_pattern, computed_segments)),
        old_texts,
    )
    new_texts = new_texts or _split_by_patterns(
        expected, list(map(re.escape, computed_segments)), old_texts
    ) * (len(expected.split()) < 3)
    if not new_texts:
        # A computed word is wrong too. Accept any word in its position, if the wording is close.
        new_texts = _split_by_patterns(
            expected, [r"\b\w+\b" if part else "" for part in computed_segments], old_texts
        )
        if "words" in map(classify_text_difference, new_texts, old_texts, strict=False):
            return {}
    replacements: dict[Key, str] = {}
    for literal_keys, old_text, new_text in zip(
        literal_key_groups, old_texts, new_texts, strict=False
    ):
        if extract_numbers(new_text) != extract_numbers(old_text):
            return {}
        if new_text != old_text:
            key = max(literal_keys, key=lambda literal_key: len(literals[literal_key]))
            replacements |= {key: new_text} | {
                literal_key: "" for literal_key in literal_keys if literal_key is not key
            }
    return replacements


def _create_word_pattern(text: str) -> str:
    """Return a pattern that matches `text`, but not as part of a longer word."""
    return r"\b" * text[:1].isalnum() + re.escape(text) + r"\b" * text[-1:].isalnum()


def _split_by_patterns(text: str, patterns: list[str], templates: list[str]) -> list[str]:
    """Return the pieces of `text` between `patterns`, each most similar to its template."""
    prefix_match, suffix_match = re.match(patterns[0], text), re.search(rf"{patterns[-1]}\Z", text)
    if (
        not (templates and prefix_match and suffix_match)
        or prefix_match.end() > suffix_match.start()
    ):
        return []
    segments, offset = [], prefix_match.end()
    for pattern, template in zip(patterns[1:-1], templates, strict=False):
        matches = list(re.compile(pattern).finditer(text, offset, suffix_match.start()))[
            :MAX_SPLIT_CANDIDATES
        ]
        if not matches:
            return []
        scores = [_compute_similarity(text[offset : match.start()], template) for match in matches]
        best_match = matches[scores.index(max(scores))]
        segments.append(text[offset : best_match.start()])
        offset = best_match.end()
    return [*segments, text[offset : suffix_match.start()]]
