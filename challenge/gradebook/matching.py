"""Matches the ids, e-mail addresses or names in a file to the course's students."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from challenge.common.exceptions import UserError
from challenge.gradebook.scores_file import Marks
from challenge.gradebook.spreadsheets.layout import Layout
from challenge.tables import cells

MAX_ID_LENGTH = 200


class EnrolmentIdentity(NamedTuple):
    external_id: str
    name: str
    is_teacher: bool
    username: str
    email: str


@dataclass(frozen=True)
class Match:
    raw_id: str
    external_id: str
    name: str
    matched_by: str
    """A label for the matching field, or an empty string if the student is not enrolled."""


def _normalize_id(raw_id: str) -> str:
    raw_id = raw_id.removeprefix("#")  # A stored id may include Brightspace's prefix.
    # Spreadsheets strip the leading zeros of a numeric id.
    return raw_id.lstrip("0") if raw_id.isdigit() else raw_id.casefold()


def _normalize_name(name: str) -> str:
    return " ".join(sorted(name.casefold().replace(",", " ").split()))


class StudentMatcher:
    """Resolves raw ids to enrolments, and records each result in `matches` for the preview."""

    def __init__(self, identities: Iterable[EnrolmentIdentity], add_students: bool = True) -> None:
        self.add_students = add_students
        self.matches: dict[str, Match] = {}
        self._names: dict[str, str] = {}
        self._teacher_ids: set[str] = set()
        self._new_ids: dict[str, str] = {}
        self._first_raw_ids: dict[str, str] = {}
        self._indexes: dict[str, dict[str, set[str]]] = {
            match_type: defaultdict(set)
            for match_type in ("id", "username", "e-mail address", "name")
        }
        for external_id, name, is_teacher, username, email in identities:
            self._names[external_id] = name
            if is_teacher:
                self._teacher_ids.add(external_id)
            keys = (_normalize_id(external_id), username, email.casefold(), _normalize_name(name))
            for index, key in zip(self._indexes.values(), keys, strict=True):
                if key:
                    index[key].add(external_id)

    def identify_student(self, raw_id: str, name: str = "") -> str | None:
        """Return the external id for `raw_id`, or None if the row is to be skipped."""
        if not raw_id:
            raise ValueError("the cell is empty, so these marks are nobody's.")
        if len(raw_id) > MAX_ID_LENGTH or "\0" in raw_id:
            raise ValueError(f"{cells.quote_cell(raw_id)} cannot be a student's id.")
        if raw_id not in self.matches:
            self.matches[raw_id] = self._create_match(raw_id, name)
        match = self.matches[raw_id]
        is_included = match.matched_by or self.add_students
        return (
            match.external_id
            if is_included and match.external_id not in self._teacher_ids
            else None
        )

    def _create_match(self, raw_id: str, name: str) -> Match:
        match_type, candidate_ids = self._find_candidates(raw_id)
        if len(candidate_ids) > 1:
            raise ValueError(
                f"{len(candidate_ids)} students have the {match_type} {cells.quote_cell(raw_id)}."
            )
        if not candidate_ids:
            return Match(raw_id, self._new_ids.setdefault(raw_id.casefold(), raw_id), name, "")
        (external_id,) = candidate_ids
        first_raw_id = self._first_raw_ids.setdefault(external_id, raw_id)
        if match_type == "id" and first_raw_id.isdigit() and first_raw_id != raw_id:
            raise ValueError(f"{raw_id} and {first_raw_id} both match the student {external_id}.")
        if external_id in self._teacher_ids:
            match_type = f"{match_type}, but a teacher, so left out"
        return Match(raw_id, external_id, self._names[external_id], match_type)

    def _find_candidates(self, raw_id: str) -> tuple[str, set[str]]:
        if raw_id in self._names:
            return "id", {raw_id}
        keys = (
            _normalize_id(raw_id),
            raw_id.casefold(),
            raw_id.casefold(),
            _normalize_name(raw_id),
        )
        lookups = zip(self._indexes.items(), keys, strict=True)
        return next(
            ((match_type, index[key]) for (match_type, index), key in lookups if key in index),
            ("", set()),
        )

    def select_identity_column(self, layouts: Iterable[Layout]) -> str:
        """Return the column of `layouts` that matches the most students.

        Ties are resolved by the number of distinct values.
        """
        ids_by_column: dict[str, set[str]] = defaultdict(set)
        for layout in layouts:
            for column, raw_ids in layout.identities.items():
                ids_by_column[column].update(filter(None, raw_ids))

        def score_column(column: str) -> tuple[int, int]:
            return sum(
                len(self._find_candidates(raw_id)[1]) == 1 for raw_id in ids_by_column[column]
            ), len(ids_by_column[column])

        return max(ids_by_column, key=score_column)


def match_marks(marks: Marks, matcher: StudentMatcher) -> Marks:
    """Return `marks` keyed by external id instead of raw id."""
    raw_ids = sorted(
        {student_id for marks_by_student in marks.values() for student_id in marks_by_student}
    )
    try:
        external_ids = {raw_id: matcher.identify_student(raw_id) for raw_id in raw_ids}
    except ValueError as error:
        raise UserError(f'Column "student": {error}') from None
    first_raw_ids: dict[str, str] = {}
    for raw_id, student_id in external_ids.items():
        if student_id and (first_raw_id := first_raw_ids.setdefault(student_id, raw_id)) != raw_id:
            raise UserError(f'"{first_raw_id}" and "{raw_id}" are one student here. Use one id.')
    return {
        item: {
            student_id: mark
            for raw_id, mark in marks_by_student.items()
            if (student_id := external_ids[raw_id])
        }
        for item, marks_by_student in marks.items()
    }
