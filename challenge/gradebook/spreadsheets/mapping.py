"""Maps gradebook columns to assessments and topics, from their headers or previous uploads."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from challenge.gradebook.spreadsheets import headers
from challenge.gradebook.spreadsheets.columns import MarkColumn
from challenge.gradebook.spreadsheets.layout import Layout
from challenge.gradebook.spreadsheets.sittings import ResitRule
from mining.discrepancy.records import Item

Kind = Literal["formative", "summative", "skip"]


@dataclass(frozen=True)
class ColumnChoice:
    kind: Kind
    assessment: str
    topics: tuple[str, ...]
    maximum: float | None
    zero_is_absent: bool = False
    stated_maximum: float | None = None
    """The maximum declared in the file, used to detect a change in a later upload."""

    def get_maximum(self, column: MarkColumn) -> float | None:
        """Return the overridden maximum, or else that of `column`, which may differ by sheet."""
        if self.maximum == self.stated_maximum:
            return column.declared_maximum or self.maximum
        return self.maximum


@dataclass(frozen=True)
class Mapping:
    sheets: tuple[str, ...]
    identity: str
    """The name of the column that identifies students."""
    columns: dict[str, ColumnChoice]
    resits: ResitRule = "latest"
    add_students: bool = True
    cap_at_maximum: bool = False
    leave_out_faults: bool = False
    sitting: int | None = None
    """The sitting number of the whole file. If None, columns labelled as resits are sitting 2."""


def group_selected_columns(
    layouts: Iterable[Layout], sheets: Collection[str]
) -> dict[str, list[MarkColumn]]:
    """Group the columns of `sheets` by key. The same key may occur on several sheets."""
    columns_by_key: dict[str, list[MarkColumn]] = {}
    for layout in layouts:
        if layout.name in sheets:
            for column in layout.columns:
                columns_by_key.setdefault(column.key, []).append(column)
    return columns_by_key


def build_default_mapping(
    layouts: list[Layout],
    identity: str,
    topics: Collection[str],
    previous_mappings: list[Mapping],
    saved_items: Sequence[Item] = (),
) -> Mapping:
    """Return the default mapping for `layouts`.

    `previous_mappings` is ordered newest first, and `saved_items` oldest first.
    """
    sheets = tuple(layout.name for layout in layouts)
    columns = {key: group[0] for key, group in group_selected_columns(layouts, sheets).items()}
    choices = {key: _propose_choice(column, topics) for key, column in columns.items()}
    first_sitting_keys = [key for key, column in columns.items() if not column.is_resit]
    _skip_redundant_totals(choices, columns, first_sitting_keys)
    for key in first_sitting_keys:
        choices[key] = reuse_previous_choice(choices[key], key, previous_mappings)
    first_sitting_items = [*saved_items] + [
        Item(choice.assessment, choice.kind == "summative", columns[key].label, choice.topics)
        for key in first_sitting_keys
        if (choice := choices[key]).kind != "skip"
    ]
    resit_keys = [key for key, column in columns.items() if column.is_resit]
    for key in resit_keys:
        choices[key] = _link_resit(choices[key], columns[key], first_sitting_items)
    _skip_redundant_totals(choices, columns, resit_keys)
    for key in resit_keys:
        choices[key] = reuse_previous_choice(choices[key], key, previous_mappings)
    previous_mapping = next(
        (mapping for mapping in previous_mappings if mapping.columns.keys() & choices.keys()), None
    )
    if previous_mapping is None:
        return Mapping(sheets, identity, choices)
    if any(previous_mapping.identity in layout.identities for layout in layouts):
        identity = previous_mapping.identity
    return Mapping(
        sheets, identity, choices, previous_mapping.resits, previous_mapping.add_students
    )


def reuse_previous_choice(
    proposed_choice: ColumnChoice, key: str, previous_mappings: Iterable[Mapping]
) -> ColumnChoice:
    """Return the most recent choice for `key`, updated if the declared maximum has changed."""
    previous_choice = next(
        (mapping.columns[key] for mapping in previous_mappings if key in mapping.columns), None
    )
    if previous_choice is None:
        return proposed_choice
    has_new_maximum = proposed_choice.stated_maximum not in (None, previous_choice.stated_maximum)
    maximum = proposed_choice.maximum if has_new_maximum else previous_choice.maximum
    return replace(previous_choice, maximum=maximum, stated_maximum=proposed_choice.stated_maximum)


def _skip_redundant_totals(
    choices: dict[str, ColumnChoice], columns: dict[str, MarkColumn], keys: list[str]
) -> None:
    """Skip the total columns in `keys`, except that of an exam with no itemized columns."""
    total_keys = [key for key in keys if headers.is_total(columns[key].label)]
    itemized_assessments = {choices[key].assessment for key in keys if key not in total_keys}
    for key in total_keys:
        if choices[key].kind != "summative" or choices[key].assessment in itemized_assessments:
            choices[key] = replace(choices[key], kind="skip")


def _propose_choice(column: MarkColumn, topics: Collection[str]) -> ColumnChoice:
    assessment = column.source or headers.extract_assessment_name(column.label, column.header)
    is_exam = headers.is_exam(column.source or column.label, column.header)
    if is_exam and not column.source:
        assessment = re.sub(r"\s+total$", "", assessment, flags=re.IGNORECASE)
    error_count = sum(isinstance(value, str) for value in column.parsed_values.values())
    has_marks = error_count <= len(column.numbers) or column.declared_maximum or not column.source
    is_skipped = not has_marks or headers.OVERALL_GRADE.search(column.label)
    return ColumnChoice(
        kind="skip" if is_skipped else "summative" if is_exam else "formative",
        assessment=assessment,
        topics=_propose_topics(column.label, topics, is_exam),
        maximum=column.declared_maximum,
        stated_maximum=column.declared_maximum,
    )


def _link_resit(choice: ColumnChoice, column: MarkColumn, items: list[Item]) -> ColumnChoice:
    """Return `choice` with the assessment, kind and topics of its first sitting in `items`."""
    assessment = choice.assessment.casefold()
    matching_items = [item for item in items if item.assessment.casefold() == assessment] or [
        item
        for item in items
        if item.summative
        and not headers.PRACTICE.search(assessment)
        and not headers.are_distinct_assessments(item.assessment, assessment)
    ]
    if not matching_items or choice.kind == "skip":
        return choice
    latest_item = matching_items[-1]
    assessment_items = [
        item for item in matching_items if item.assessment == latest_item.assessment
    ]
    name = headers.strip_resit_marker(column.label).casefold()
    if same_name_items := [item for item in assessment_items if item.name.casefold() == name]:
        topics = same_name_items[-1].topics
    else:
        topics = choice.topics or tuple(
            sorted({topic for item in assessment_items for topic in item.topics})
        )
    kind: Kind = "summative" if latest_item.summative else "formative"
    return replace(choice, kind=kind, assessment=latest_item.assessment, topics=topics)


def _propose_topics(label: str, course_topics: Collection[str], is_exam: bool) -> tuple[str, ...]:
    label_slug = re.sub(r"[\W_]+", "-", f" {label.casefold()} ")
    if matched_topics := [topic for topic in course_topics if f"-{topic}-" in label_slug]:
        return tuple(
            topic
            for topic in matched_topics
            if not any(
                topic != other_topic and topic in other_topic for other_topic in matched_topics
            )
        )
    # Fall back to the unit number, because exam question 2.1 usually corresponds to lab 2.
    number_match = re.search(
        r"(?<!\d)(\d{1,2})\.\d" if is_exam else r"(?<![\d(])(\d{1,2})(?!\d)", label
    )
    return (f"unit-{int(number_match[1])}",) if number_match else ()
