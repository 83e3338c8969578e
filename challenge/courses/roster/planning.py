"""Compute what importing a roster would do, without writing anything."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from challenge.accounts.models import User
from challenge.accounts.usernames import UsernameAllocator, suggest_username
from challenge.courses.models import Classroom, Enrolment
from challenge.courses.permissions import get_visible_classrooms
from challenge.courses.roster.matching import (
    EnrolmentRecord,
    Match,
    Matcher,
    are_compatible,
    get_unpadded_id,
)
from challenge.courses.roster.parsing import RosterEntry, validate_entry

NEW_STUDENT = "new"

type Choices = Mapping[str, str]
"""The teacher's decision by `RosterEntry.key`: a candidate's enrolment id, or NEW_STUDENT."""


@dataclass(frozen=True)
class Change:
    """One student's state after the import."""

    entry: RosterEntry
    match: Match
    existing: EnrolmentRecord | None
    is_undecided: bool
    external_id: str
    name: str
    username: str
    classroom: str
    school: str
    note: str = ""

    @property
    def needs_login(self) -> bool:
        return self.existing is None or self.existing.username is None

    @property
    def is_reassigned(self) -> bool:
        existing_student = self.existing
        previous_assignment = (
            (existing_student.classroom or "", existing_student.school or "")
            if existing_student
            else ("", "")
        )
        return casefold_names(*previous_assignment) != casefold_names(self.classroom, self.school)

    @property
    def kind(self) -> str:
        if self.existing is None:
            return "undecided" if self.is_undecided else "new"
        is_renamed = (self.name, self.external_id) != (
            self.existing.name,
            self.existing.external_id,
        )
        return "updated" if self.needs_login or self.is_reassigned or is_renamed else "unchanged"


def casefold_names(*names: str) -> tuple[str, ...]:
    return tuple(name.casefold() for name in names)


def plan_roster(
    teacher: Enrolment,
    entries: Iterable[RosterEntry],
    classroom: Classroom | None = None,
    choices: Mapping[str, str] = {},
) -> list[Change]:
    """Return one `Change` per student in `entries`, without writing to the database.

    `classroom` is the default for rows without one. A row not in `choices` uses its proposed match.
    """
    entries_by_student = _group_by_student(entries)
    first_entries = [rows[0] for rows in entries_by_student]
    matcher = Matcher(teacher, classroom)
    reserved_ids = {*matcher.by_id, *(entry.supplied_id for entry in first_entries)}
    planner = _Planner(teacher, classroom, reserved_ids, choices)
    matches = matcher.match_entries(first_entries)
    changes = list(map(planner.plan_change, entries_by_student, matches, strict=True))
    # If other rows have names, a row without one is probably a footer or a comment.
    if any(entry.name for entry in first_entries):
        for change in changes:
            if not (change.existing or change.name or change.is_undecided):
                message = f"{change.external_id} has no name. Add it, or remove the row."
                raise change.entry.create_error(message)
    return changes


def _group_by_student(entries: Iterable[RosterEntry]) -> list[list[RosterEntry]]:
    """Group `entries` by student. Rows with the same id may differ only in `classroom`."""
    entries_by_key: dict[str, list[RosterEntry]] = defaultdict(list)
    for entry in entries:
        validate_entry(entry)
        rows = entries_by_key[entry.key]
        if rows and not entry.supplied_id:
            message = f"{entry.name} is listed twice. If they are two people, add an id column."
            raise entry.create_error(message)
        if rows and replace(entry, classroom=rows[0].classroom) != rows[0]:
            raise entry.create_error(
                f"{entry.supplied_id} is also in {rows[0].location}, with other details."
            )
        rows.append(entry)
    return list(entries_by_key.values())


def _select_row(rows: list[RosterEntry], existing_student: EnrolmentRecord | None) -> RosterEntry:
    """Return the row in `existing_student`'s classroom, or else the first with a classroom."""
    current_classroom = casefold_names(existing_student.classroom or "") if existing_student else ()
    return min(
        rows,
        key=lambda row: (not row.classroom, casefold_names(row.classroom) != current_classroom),
    )


def _select_external_id(entry: RosterEntry, existing_student: EnrolmentRecord) -> str:
    if get_unpadded_id(entry.external_id) == get_unpadded_id(existing_student.external_id):
        return max(existing_student.external_id, entry.external_id, key=len)
    return entry.external_id or existing_student.external_id


class _Planner:
    def __init__(
        self,
        teacher: Enrolment,
        classroom: Classroom | None,
        reserved_ids: set[str],
        choices: Choices,
    ) -> None:
        self.teacher, self.classroom = teacher, classroom
        self.reserved_ids, self.choices = reserved_ids, choices
        self.usernames = UsernameAllocator()
        self.matched_ids: set[int] = set()
        self.schools_by_classroom: dict[str, list[str]] = defaultdict(list)
        for name, school in get_visible_classrooms(teacher).values_list("name", "school__name"):
            self.schools_by_classroom[name.casefold()].append(school or "")

    def plan_change(self, rows: list[RosterEntry], match: Match) -> Change:
        existing_student, is_undecided = self._resolve_match(rows[0], match)
        entry = _select_row(rows, existing_student)
        classroom, school = self._resolve_classroom_and_school(entry, existing_student)
        name = entry.name or (existing_student.name if existing_student else "")
        username = self._select_username(entry, existing_student, name)
        external_id = (
            _select_external_id(entry, existing_student)
            if existing_student
            else entry.supplied_id or username
        )
        requested_username = User.normalize_username(entry.username)

        notes = []
        if existing_student and existing_student.name and name != existing_student.name:
            notes.append(f"Was called {existing_student.name}.")
        if existing_student and external_id != existing_student.external_id:
            notes.append(f"Had the id {existing_student.external_id}.")
        if not existing_student and match.has_name_collision:
            notes.append("A student in another class has this name. To move them, give their id.")
        if requested_username not in ("", username) and not (
            existing_student and existing_student.username
        ):
            notes.append(f"Someone else has the username {requested_username}.")
        if len({casefold_names(row.classroom) for row in rows if row.classroom}) > 1:
            notes.append(f"Listed in several classes, and enrolled in {classroom} only.")
        details = (external_id, name, username, classroom, school, " ".join(notes))
        return Change(entry, match, existing_student, is_undecided, *details)

    def _resolve_match(
        self, entry: RosterEntry, match: Match
    ) -> tuple[EnrolmentRecord | None, bool]:
        """Return the enrolment that matches `entry`, and whether the match awaits a decision."""
        student, choice = match.exact, self.choices.get(entry.key)
        is_undecided = False
        if not student and match.candidates and choice != NEW_STUDENT:
            students_by_choice = {
                str(candidate.student.pk): candidate.student for candidate in match.candidates
            }
            student = match.proposed if choice is None else students_by_choice.get(choice)
            is_undecided = student is None
        if student and student.pk in self.matched_ids:
            if match.exact:
                raise entry.create_error(
                    f"An earlier row is also {student.name or student.external_id}."
                )
            return None, True
        if student:
            self.matched_ids.add(student.pk)
        return student, is_undecided

    def _select_username(
        self, entry: RosterEntry, existing_student: EnrolmentRecord | None, name: str
    ) -> str:
        if existing_student and existing_student.username:
            return existing_student.username
        stem = User.normalize_username(entry.username) or suggest_username(
            name or entry.supplied_id
        )
        username = self.usernames.allocate_username(stem)
        # Without a supplied id, the username becomes the external id, which must also be unique.
        while not existing_student and not entry.supplied_id and username in self.reserved_ids:
            username = self.usernames.allocate_username(stem)
        return username

    def _resolve_classroom_and_school(
        self, entry: RosterEntry, existing_student: EnrolmentRecord | None
    ) -> tuple[str, str]:
        classroom, school = entry.classroom, entry.school
        if teacher_school := self.teacher.school:
            if not are_compatible(school, teacher_school.name):
                raise entry.create_error(
                    f"You can add students only to {teacher_school.name}, not to {school}."
                )
            school = teacher_school.name
        if self.classroom and not classroom:
            default_school = self.classroom.school.name if self.classroom.school else ""
            if not are_compatible(school, default_school):
                raise entry.create_error(
                    f"{self.classroom} is at {default_school}, not at {school}."
                )
            return self.classroom.name, default_school or school or (
                existing_student and existing_student.school
            ) or ""
        if existing_student:
            if not classroom and are_compatible(school, existing_student.school):
                classroom = existing_student.classroom or ""
            school = school or existing_student.school or ""
        if classroom and not school:
            school_names = self.schools_by_classroom.get(classroom.casefold(), [""])
            if "" not in school_names and len(school_names) > 1:
                raise entry.create_error(
                    f"Several schools have a {classroom}. Add a school column."
                )
            school = min(school_names)
        return classroom, school
