"""Proposes a mapping from the course's previous uploads, and detects renamed copies of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.gradebook.queries import scores
from challenge.gradebook.queries.uploads import (
    get_enrolment_ids,
    get_previous_mappings,
    load_matcher,
)
from challenge.gradebook.spreadsheets import headers
from challenge.gradebook.spreadsheets.layout import Layout
from challenge.gradebook.spreadsheets.mapping import (
    ColumnChoice,
    Mapping,
    build_default_mapping,
    reuse_previous_choice,
)
from challenge.gradebook.spreadsheets.marks import read_marks

MAX_COMPARED_ORIGINALS = 5
# Cohen's kappa corrects for chance agreement, so two quizzes of mostly full marks do not match.
MIN_COPY_KAPPA = 0.6
# The threshold when the new name extends the original, as in "midterm after appeals".
MIN_COPY_AGREEMENT = 0.5


def propose_mapping(course: Course, layouts: list[Layout]) -> Mapping:
    previous_mappings = get_previous_mappings(course)
    identity_column = load_matcher(course).select_identity_column(layouts)
    topics, saved_items = get_catalogue(course).topics, scores.get_first_sitting_items(course)
    mapping = build_default_mapping(
        layouts, identity_column, topics, previous_mappings, saved_items
    )
    known_sources = {
        source
        for previous_mapping in previous_mappings
        for source in _group_by_source(previous_mapping)
    }
    resit_keys = {column.key for layout in layouts for column in layout.columns if column.is_resit}
    for source, column_keys in _group_by_source(mapping).items():
        if source in known_sources or column_keys <= resit_keys:
            continue
        candidates = _iterate_original_source_candidates(
            source, column_keys, mapping, previous_mappings
        )
        for original_source, choices in islice(candidates, MAX_COMPARED_ORIGINALS):
            agreement, kappa = _measure_agreement(course, layouts, mapping, choices)
            extends_name = source.startswith(f"{original_source} ")
            is_numbered = any(map(str.isdigit, source.removeprefix(original_source)))
            if kappa >= MIN_COPY_KAPPA or (
                extends_name and not is_numbered and agreement >= MIN_COPY_AGREEMENT
            ):
                mapping = replace(mapping, columns=mapping.columns | choices)
                break
    return mapping


def _group_by_source(mapping: Mapping) -> dict[str, set[str]]:
    """Return the column keys of `mapping`, grouped by their sheet or file name prefix."""
    keys_by_source: dict[str, set[str]] = {}
    for key in mapping.columns:
        if source := key.partition("/")[0]:
            keys_by_source.setdefault(source, set()).add(key)
    return keys_by_source


def _iterate_original_source_candidates(
    source: str, keys: set[str], mapping: Mapping, previous_mappings: list[Mapping]
) -> Iterator[tuple[str, dict[str, ColumnChoice]]]:
    """Yield each previous source that shares `keys`, with the choices that would update it."""
    seen_sources = set()
    for previous_mapping in previous_mappings:
        for original_source, original_keys in _group_by_source(previous_mapping).items():
            original_keys_by_key = {key: original_source + key.removeprefix(source) for key in keys}
            shared_keys = original_keys.intersection(original_keys_by_key.values())
            if (
                original_source in seen_sources
                or len(shared_keys) * 2 < max(len(keys), len(original_keys))
                or headers.are_distinct_assessments(source, original_source)
            ):
                continue
            seen_sources.add(original_source)
            previous_choices = (previous_mapping.columns[key] for key in sorted(shared_keys))
            if not (
                template_choice := next(
                    (candidate for candidate in previous_choices if candidate.kind != "skip"), None
                )
            ):
                continue
            choices = {}
            for key, original_key in original_keys_by_key.items():
                choice = mapping.columns[key]
                if choice.kind != "skip":
                    choice = replace(
                        choice, kind=template_choice.kind, assessment=template_choice.assessment
                    )
                choices[key] = reuse_previous_choice(choice, original_key, [previous_mapping])
            yield original_source, choices


def _measure_agreement(
    course: Course, layouts: list[Layout], mapping: Mapping, choices: dict[str, ColumnChoice]
) -> tuple[float, float]:
    """Return the fraction of marks that equal the saved ones under `choices`, and its kappa."""
    skipped_choices = {key: replace(choice, kind="skip") for key, choice in mapping.columns.items()}
    trial_mapping = replace(mapping, columns=skipped_choices | choices)
    parsed_marks = read_marks(
        layouts, trial_mapping, load_matcher(course).identify_student, course.zone
    )
    saved_columns, enrolment_ids = scores.get_saved_columns(course), get_enrolment_ids(course)
    pair_count, equal_count, expected_equal_count = 0, 0, 0.0
    for item, marks in parsed_marks.marks.items():
        first_sitting = saved_columns.get(item.assessment.casefold(), {}).get(1, {})
        saved_marks = scores.get_latest_marks(first_sitting.get(item.name.casefold(), []))
        fraction_pairs = [
            (saved_mark.fraction, mark.fraction)
            for external_id, mark in marks.items()
            if (saved_mark := saved_marks.get(enrolment_ids.get(external_id, 0)))
            and None not in (saved_mark.fraction, mark.fraction)
        ]
        saved_counts = Counter(saved_fraction for saved_fraction, _ in fraction_pairs)
        pair_count += len(fraction_pairs)
        equal_count += sum(
            saved_fraction == fraction for saved_fraction, fraction in fraction_pairs
        )
        expected_equal_count += sum(saved_counts[fraction] for _, fraction in fraction_pairs) / max(
            len(fraction_pairs), 1
        )
    agreement = equal_count / max(pair_count, 1)
    return agreement, (equal_count - expected_equal_count) / (
        pair_count - expected_equal_count or 1
    )
