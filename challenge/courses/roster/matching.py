"""Match roster rows to enrolled students, exactly or approximately."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from challenge.accounts.models import User
from challenge.courses.models import Classroom, Enrolment, Role
from challenge.courses.roster.names import get_abbreviation_keys, get_name_key, split_name
from challenge.courses.roster.parsing import RosterEntry

MAX_CANDIDATES = 10


class EnrolmentRecord(NamedTuple):
    """The fields of an existing enrolment that matching uses."""

    pk: int
    external_id: str
    name: str
    role: str
    school_id: int | None
    classroom_id: int | None
    username: str | None
    classroom: str | None
    school: str | None


class Candidate(NamedTuple):
    student: EnrolmentRecord
    reason: str
    is_likely: bool


@dataclass(frozen=True)
class Match:
    exact: EnrolmentRecord | None = None
    """Matched by id, or by username or name where the row has no id."""
    candidates: tuple[Candidate, ...] = ()
    """Students who match no row exactly, and who may be this row's student."""
    proposed: EnrolmentRecord | None = None
    """The only likely candidate, unless they are likely for another row too."""
    has_name_collision: bool = False


def get_unpadded_id(external_id: str) -> str:
    """Strip leading zeros from a numeric `external_id`, as spreadsheets do."""
    return (external_id.lstrip("0") or "0") if external_id.isdecimal() else external_id


def is_generated_id(external_id: str, username: str | None) -> bool:
    """Return whether `external_id` was derived from `username`, as in enrolment by join code."""
    return username in (external_id, external_id.rpartition("-")[0])


def are_compatible(left: str | None, right: str | None) -> bool:
    """Return whether `left` and `right` are equal ignoring case, or either is empty."""
    return not left or not right or left.casefold() == right.casefold()


class Matcher:
    def __init__(self, teacher: Enrolment, default_classroom: Classroom | None) -> None:
        self._teacher = teacher
        self._default_classroom = default_classroom.name if default_classroom else ""
        rows = teacher.course.enrolments.order_by("pk").values_list(
            *EnrolmentRecord._fields[:6], "user__username", "classroom__name", "school__name"
        )
        self.by_id = {record.external_id: record for record in map(EnrolmentRecord._make, rows)}
        self._students = list(filter(self._is_visible, self.by_id.values()))
        self._by_username = {
            student.username: student for student in self._students if student.username
        }
        self._by_name: dict[str, list[EnrolmentRecord]] = defaultdict(list)
        for student in self._students:
            self._by_name[student.name.casefold()].append(student)

    def match_entries(self, entries: Sequence[RosterEntry]) -> list[Match]:
        exact_matches = list(map(self._find_exact_match, entries))
        index = _CandidateIndex(self._students, exact_matches)
        candidate_lists = [
            # An enrolment without a user may have a duplicate that was created by join code.
            index.find_candidates(entry, entry.classroom or self._default_classroom)
            if exact_match is None or exact_match.username is None
            else ()
            for entry, exact_match in zip(entries, exact_matches, strict=True)
        ]
        likely_student_lists = [
            [candidate.student for candidate in row if candidate.is_likely]
            for row in candidate_lists
        ]
        match_counts_by_pk = Counter(
            record.pk for likely_students in likely_student_lists for record in likely_students
        )
        return [
            Match(
                exact_match,
                candidates,
                likely_students[0]
                if len(likely_students) == 1 and match_counts_by_pk[likely_students[0].pk] == 1
                else None,
                has_name_collision=not entry.supplied_id and entry.name.casefold() in self._by_name,
            )
            for entry, exact_match, candidates, likely_students in zip(
                entries, exact_matches, candidate_lists, likely_student_lists, strict=True
            )
        ]

    def _is_visible(self, record: EnrolmentRecord) -> bool:
        return record.role == Role.STUDENT and self._teacher.school_id in (None, record.school_id)

    def _find_exact_match(self, entry: RosterEntry) -> EnrolmentRecord | None:
        if supplied_id := entry.supplied_id:
            record = self.by_id.get(supplied_id)
            if record and not self._is_visible(record):
                message = (
                    f"{supplied_id} is the id of someone in this course who is not your student."
                )
                raise entry.create_error(message, "external_id")
            return record or (None if entry.external_id else self._by_username.get(supplied_id))
        classroom = entry.classroom or self._default_classroom
        matches = [
            student
            for student in self._by_name.get(entry.name.casefold(), [])
            if are_compatible(classroom, student.classroom)
            and are_compatible(entry.school, student.school)
        ]
        if len(matches) > 1:
            raise entry.create_error(
                f"Several students are called {entry.name}. Give an id.", "name"
            )
        return matches[0] if matches else None


class _CandidateIndex:
    """The students that no row matches exactly."""

    def __init__(
        self, students: Sequence[EnrolmentRecord], exact_matches: Sequence[EnrolmentRecord | None]
    ) -> None:
        matched_ids = {record.pk for record in exact_matches if record}
        self._by_unpadded_id: dict[str, list[EnrolmentRecord]] = defaultdict(list)
        self._by_name_key: dict[str, list[EnrolmentRecord]] = defaultdict(list)
        self._by_username: dict[str, EnrolmentRecord] = {}
        for student in students:
            if student.pk not in matched_ids:
                self._by_unpadded_id[get_unpadded_id(student.external_id)].append(student)
                if name_key := get_name_key(student.name):
                    self._by_name_key[name_key].append(student)
                if student.username:
                    self._by_username[student.username] = student

    def find_candidates(self, entry: RosterEntry, classroom: str) -> tuple[Candidate, ...]:
        if not self._by_unpadded_id:
            return ()
        identifier_candidates = self._match_identifiers(entry)
        name_candidates = self._match_names(entry, classroom)
        ranked_candidates = sorted(
            [*identifier_candidates, *name_candidates],
            key=lambda candidate: not candidate.is_likely,
        )
        unique_candidates: dict[int, Candidate] = {}
        for candidate in ranked_candidates:
            unique_candidates.setdefault(candidate.student.pk, candidate)
        return tuple(islice(unique_candidates.values(), MAX_CANDIDATES))

    def _match_identifiers(self, entry: RosterEntry) -> Iterator[Candidate]:
        for record in self._by_unpadded_id.get(get_unpadded_id(entry.external_id), []):
            yield Candidate(
                record, "same id but for leading zeros", _has_compatible_name(entry, record)
            )
        if username_record := self._by_username.get(User.normalize_username(entry.username)):
            yield Candidate(
                username_record, "same username", _has_compatible_name(entry, username_record)
            )

    def _match_names(self, entry: RosterEntry, classroom: str) -> Iterator[Candidate]:
        full_name_key = get_name_key(entry.name)
        for key in (full_name_key, *get_abbreviation_keys(entry.name)):
            for record in self._by_name_key.get(key, []):
                has_other_id = entry.external_id and not is_generated_id(
                    record.external_id, record.username
                )
                if has_other_id or not are_compatible(entry.school, record.school):
                    continue
                is_classmate = are_compatible(classroom, record.classroom)
                if key == full_name_key and (is_classmate or entry.supplied_id):
                    yield Candidate(record, "same name", is_classmate)
                elif key != full_name_key and is_classmate:
                    yield Candidate(record, "similar name", is_likely=False)


def _has_compatible_name(entry: RosterEntry, record: EnrolmentRecord) -> bool:
    """Return whether the names of `entry` and `record` are compatible.

    They are if one's words are a subset of the other's, or `record.name` abbreviates `entry.name`.
    """
    shorter_words, longer_words = sorted((split_name(entry.name), split_name(record.name)), key=len)
    abbreviations = get_abbreviation_keys(entry.name)
    return set(shorter_words) <= set(longer_words) or get_name_key(record.name) in abbreviations
