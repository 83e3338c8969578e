"""Categories of call arguments that can separate the failing cases from the passing ones."""

from collections.abc import Sequence

from hints.diagnosis.evidence import Result


def _get_sequences(arguments: list[object]) -> list[Sequence[object]]:
    return [argument for argument in arguments if isinstance(argument, list | tuple)]


def _has_single_item(arguments: list[object]) -> bool:
    return any(len(sequence) == 1 for sequence in _get_sequences(arguments))


def _has_duplicate(arguments: list[object]) -> bool:
    return any(
        len(set(map(repr, sequence))) < len(sequence) for sequence in _get_sequences(arguments)
    )


def _has_negative_number(arguments: list[object]) -> bool:
    values = [value for sequence in (arguments, *_get_sequences(arguments)) for value in sequence]
    return any(isinstance(value, int | float) and value < 0 for value in values)


_PREDICATES = {
    "single-item": _has_single_item,
    "duplicate": _has_duplicate,
    "negative": _has_negative_number,
}


def find_failing_input_category(passes: Sequence[Result], failures: Sequence[Result]) -> str:
    """Return a category that contains every failing case and no passing case, or ""."""
    for category, predicate in _PREDICATES.items() if len(passes) > 1 and failures else ():
        if all(predicate(result.arguments) for result in failures) and not any(
            predicate(result.arguments) for result in passes
        ):
            return category
    return ""
