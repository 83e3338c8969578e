import hashlib
from dataclasses import dataclass, field

from challenge.accounts.models import User
from challenge.accounts.usernames import find_username_error
from challenge.common.exceptions import UserError
from challenge.courses.roster.names import combine_name_columns, get_name_key
from challenge.tables import Table, read_table

MAX_BYTES = 20_000_000
MAX_STUDENTS = 200_000
MAX_CELL_LENGTH = 200
COLUMN_ALIASES = {
    "id": [
        *("student id", "student number", "student no", "pupil id", "id number", "external id"),
        *("admission number", "admission no", "upn", "org defined id"),
    ],
    "sis user id": [],
    "student": ["pupil"],
    "name": ["full name", "student name", "pupil name", "display name"],
    "first name": ["first", "forename", "given name"],
    "last name": ["last", "surname", "family name"],
    "username": ["login", "login id", "sis login id"],
    "class": ["classroom", "class name", "section", "group", "form", "tutor group"],
    "school": ["school name"],
    "end-of-line indicator": [],
}
CANVAS_MAXIMA_ROW = "points possible"
CANVAS_TEST_STUDENT = get_name_key("Test Student")


@dataclass(frozen=True)
class RosterEntry:
    """One roster row. A blank field preserves the stored value, or gets a default."""

    name: str = ""
    external_id: str = ""
    username: str = ""
    classroom: str = ""
    school: str = ""
    location: str = field(default="", compare=False)
    """The file name and row number, for error messages."""

    @property
    def supplied_id(self) -> str:
        return self.external_id or User.normalize_username(self.username)

    @property
    def key(self) -> str:
        """A hash that is equal for rows about the same student, and valid as an HTML field name."""
        names = [name.casefold() for name in (self.name, self.classroom, self.school)]
        return hashlib.blake2b(repr(self.supplied_id or names).encode(), digest_size=12).hexdigest()

    def create_error(self, message: str, field: str | None = None) -> UserError:
        return UserError(f"{self.location}: {message}" if self.location else message, field)


def read_roster_table(content: bytes, file_name: str, encoding: str | None = None) -> Table:
    """Parse `content` as a roster table. `encoding` applies only to non-Unicode text files."""
    table = read_table(
        content,
        [],
        list(COLUMN_ALIASES),
        aliases=COLUMN_ALIASES,
        name=file_name,
        max_bytes=MAX_BYTES,
        encoding=encoding,
    )
    if len(table) > MAX_STUDENTS:
        raise UserError(f"{file_name} has over {MAX_STUDENTS:,} rows. Split it into parts.")
    return table


def parse_entries(table: Table) -> list[RosterEntry]:
    names, external_ids = _read_names_and_ids(table)
    usernames = _read_identifiers(table, "username")
    classrooms, schools = _read_column(table, "class"), _read_column(table, "school")
    locations = (f"{table.name}, row {row_number}" for row_number in table.row_numbers)
    entries = list(
        map(
            RosterEntry, names, external_ids, usernames, classrooms, schools, locations, strict=True
        )
    )
    entries = _drop_canvas_rows(table, entries)
    if not entries:
        raise UserError(f"{table.name} has no students under its column names.")
    return entries


def _drop_canvas_rows(table: Table, entries: list[RosterEntry]) -> list[RosterEntry]:
    """Return `entries` without Canvas's posting-policy, maxima and test-student rows."""
    names = [entry.name.casefold() for entry in entries]
    if CANVAS_MAXIMA_ROW not in names and not table.has_column("sis user id"):
        return entries
    return [
        entry
        for entry, name, sis_id in zip(
            entries, names, table.parse_strings("sis user id"), strict=True
        )
        if entry != RosterEntry()
        and name != CANVAS_MAXIMA_ROW
        and (sis_id or get_name_key(name) != CANVAS_TEST_STUDENT)
    ]


def _read_names_and_ids(table: Table) -> tuple[list[str], list[str]]:
    names, given_names, surnames = (
        _read_column(table, column) for column in ("name", "first name", "last name")
    )
    # Canvas's "ID" is its own row number; "SIS User ID" is the school's id for the student.
    sis_ids = table.parse_strings("sis user id")
    external_ids = sis_ids if any(sis_ids) else _read_identifiers(table, "id")
    # A "student" column holds whichever of the name and the id the file otherwise lacks.
    if table.has_column("student") and not any([*names, *given_names, *surnames]):
        values = _read_column(table, "student")
        if any(external_ids) or any(" " in value for value in values):
            names = values
        else:
            external_ids = values
    elif table.has_column("student") and not any(external_ids):
        external_ids = table.parse_strings("student")
    return combine_name_columns(names, given_names, surnames), external_ids


def _read_identifiers(table: Table, column: str) -> list[str]:
    # Brightspace, whose exports have this column, writes "#" before each id and username.
    prefix = "#" if table.has_column("end-of-line indicator") else ""
    return [cell.removeprefix(prefix) for cell in table.parse_strings(column)]


def _read_column(table: Table, column: str) -> list[str]:
    return [" ".join(cell.split()) for cell in table.parse_strings(column)]


def validate_entry(entry: RosterEntry) -> None:
    if not (entry.name or entry.external_id or entry.username):
        raise entry.create_error("There is no name, id or username.", "name")
    if entry.name and not any(map(str.isalnum, entry.name)):
        raise entry.create_error(f"{entry.name[:20]} is not a name. Remove the row.", "name")
    if (
        max(map(len, (entry.name, entry.external_id, entry.classroom, entry.school)))
        > MAX_CELL_LENGTH
    ):
        raise entry.create_error(f"A cell is over {MAX_CELL_LENGTH} characters long.")
    if entry.username and (message := find_username_error(User.normalize_username(entry.username))):
        raise entry.create_error(message, "username")
