"""Validation errors in course files, with their file and line."""

from collections.abc import Iterable
from dataclasses import dataclass

from challenge.common.exceptions import UserError


@dataclass(frozen=True)
class FileError:
    file: str
    line: int | None
    message: str

    def __str__(self) -> str:
        location = f"{self.file}:{self.line}" if self.line else self.file
        return f"{location}: {self.message}"


class CourseFormatError(UserError):
    def __init__(self, errors: Iterable[FileError]) -> None:
        self.errors = sorted(dict.fromkeys(errors), key=lambda error: (error.file, error.line or 0))
        heading = "1 fault:" if len(self.errors) == 1 else f"{len(self.errors)} faults:"
        super().__init__("\n".join([heading, *map(str, self.errors)]))
