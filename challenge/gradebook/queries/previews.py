"""Computes the changes that confirming a draft upload would make."""

from collections import Counter
from dataclasses import dataclass, field, replace

import msgspec

from challenge.gradebook import scores_file
from challenge.gradebook.matching import StudentMatcher, match_marks
from challenge.gradebook.models import Upload
from challenge.gradebook.queries.proposals import propose_mapping
from challenge.gradebook.queries.scores import get_latest_marks, get_saved_columns
from challenge.gradebook.queries.uploads import (
    get_confirmed_uploads,
    get_enrolment_ids,
    load_matcher,
)
from challenge.gradebook.spreadsheets.layout import Layout, read_layouts
from challenge.gradebook.spreadsheets.mapping import Mapping
from challenge.gradebook.spreadsheets.marks import ParsedMarks, read_marks


@dataclass
class AssessmentChange:
    """The difference between an assessment in the file and the saved scores of the same sitting."""

    name: str
    is_exam: bool
    is_resit: bool
    has_first_sitting: bool
    counts: Counter[str] = field(default_factory=Counter)
    """Cell counts keyed by "new", "changed", "cleared", "same" and "absent"."""
    previous_upload_ids: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Preview:
    layouts: list[Layout]
    mapping: Mapping | None
    """None for a row-per-score file, which requires no mapping."""
    parsed: ParsedMarks
    matcher: StudentMatcher
    encoding: str | None
    """The legacy encoding that was used, or None for Unicode text and for a workbook."""
    changes: list[AssessmentChange]

    @property
    def counts(self) -> dict[str, int]:
        return dict(sum((change.counts for change in self.changes), Counter()))

    @property
    def blocking_errors(self) -> list[str]:
        errors = list(self.parsed.mapping_errors)
        if self.parsed.cell_errors and not (self.mapping and self.mapping.leave_out_faults):
            errors.append("Some cells cannot be used. Correct them, or choose to leave them out.")
        if not errors and not self.parsed.marks:
            errors.append(
                "No row belongs to a student in this course, so there is nothing to save."
            )
        return errors


def get_preview(upload: Upload) -> Preview:
    course, content, encoding = upload.course, bytes(upload.content), upload.encoding or None
    if upload.stored_mapping is None:
        table = scores_file.read_scores_table(content, name=upload.name, encoding=encoding)
        matcher = load_matcher(course)
        parsed_marks = ParsedMarks(
            match_marks(scores_file.parse_marks(table, course.zone), matcher)
        )
        return Preview(
            [],
            None,
            parsed_marks,
            matcher,
            table.encoding,
            _compare_with_saved_scores(upload, parsed_marks),
        )
    layouts = read_layouts(content, upload.name, encoding)
    mapping = _reconcile_mapping(upload, layouts)
    matcher = load_matcher(course, mapping.add_students)
    parsed_marks = read_marks(layouts, mapping, matcher.identify_student, course.zone)
    changes = _compare_with_saved_scores(upload, parsed_marks)
    if mapping.sitting is None and (possible_resit_names := _find_possible_resits(upload, changes)):
        parsed_marks.mapping_errors.append(
            f"Most of these marks differ from those saved for {', '.join(possible_resit_names)}. "
            "Choose below whether this file is a correction or a resit."
        )
    return Preview(layouts, mapping, parsed_marks, matcher, layouts[0].encoding, changes)


def _reconcile_mapping(upload: Upload, layouts: list[Layout]) -> Mapping:
    """Return the mapping of `upload`, with defaults for columns renamed by an encoding change."""
    mapping = msgspec.convert(upload.stored_mapping, Mapping)
    has_identity = any(mapping.identity in layout.identities for layout in layouts)
    column_keys = {column.key for layout in layouts for column in layout.columns}
    if has_identity and column_keys == mapping.columns.keys():
        return mapping
    proposed_mapping = propose_mapping(upload.course, layouts)
    choices_by_key = {
        key: mapping.columns.get(key, choice) for key, choice in proposed_mapping.columns.items()
    }
    identity_column = mapping.identity if has_identity else proposed_mapping.identity
    return replace(mapping, identity=identity_column, columns=choices_by_key)


def _compare_with_saved_scores(upload: Upload, parsed_marks: ParsedMarks) -> list[AssessmentChange]:
    saved_columns = get_saved_columns(upload.course)
    enrolment_ids = get_enrolment_ids(upload.course)
    changes: dict[str, AssessmentChange] = {}
    for item, marks in parsed_marks.marks.items():
        sittings, sitting = (
            saved_columns.get(item.assessment.casefold(), {}),
            parsed_marks.get_sitting(item),
        )
        change = changes.setdefault(
            item.assessment,
            AssessmentChange(item.assessment, item.summative, sitting > 1, 1 in sittings),
        )
        column_versions = sittings.get(sitting, {}).get(item.name.casefold(), [])
        change.previous_upload_ids.update(column.upload_id for column in column_versions)
        saved_marks = get_latest_marks(column_versions)
        for external_id, mark in marks.items():
            saved_mark = saved_marks.get(enrolment_ids.get(external_id, 0))
            change.counts[
                _classify_change(saved_mark.fraction if saved_mark else None, mark.fraction)
            ] += 1
    return list(changes.values())


def _classify_change(saved_fraction: float | None, fraction: float | None) -> str:
    if fraction is None:
        return "absent" if saved_fraction is None else "cleared"
    return "new" if saved_fraction is None else "same" if saved_fraction == fraction else "changed"


def _find_possible_resits(upload: Upload, changes: list[AssessmentChange]) -> list[str]:
    """Return the exam names in `changes` for which `upload` replaces most marks of another file."""
    same_name_uploads = get_confirmed_uploads(upload.course).filter(name__iexact=upload.name)
    return [
        change.name
        for change in changes
        if change.is_exam
        and change.counts["changed"] + change.counts["cleared"] > change.counts["same"]
        and not same_name_uploads.filter(pk__in=change.previous_upload_ids).exists()
    ]
