"""Read files from disk or a zip into an in-memory directory with case-insensitive names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from challenge.common.decoding import decode_bytes
from challenge.common.exceptions import UserError, suggest_close_match
from challenge.courses.course_format.errors import CourseFormatError, FileError
from judge.outputs import normalize_newlines

MAX_ERROR_COUNT = 1000
MAX_FILES = 50_000
MAX_FILE_MB = 8
MAX_TOTAL_MB = 128
MAX_TEXT_FILE_KB = 512
"""The size limit for settings, Markdown and programs. Case files may reach MAX_FILE_MB."""

CASE_SUFFIXES = (".in", ".call", ".ans")
CONTENT_SUFFIXES = (".toml", ".md", ".py", *CASE_SUFFIXES)
MAX_PATH_DEPTH = len(["questions", "slug", "cases", "file"])


def is_ignored_name(name: str) -> bool:
    """Return whether `name` is a hidden, temporary or metadata file."""
    return (
        name.startswith((".", "~$"))
        or name.endswith("~")
        or name.lower() in {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
    )


@dataclass
class FileQuota:
    """Enforces the file count and size limits before any content is read."""

    file_count: int = 0
    total_bytes: int = 0

    def register_file(self, name: str, byte_count: int) -> bool:
        """Add `byte_count` to the totals, and return whether the file `name` must be read."""
        self.file_count += 1
        if self.file_count > MAX_FILES:
            raise UserError(f"A course may have at most {MAX_FILES:,} files.")
        if not name.lower().endswith(CONTENT_SUFFIXES):
            return False
        self.total_bytes += byte_count
        _check_file_size(name, byte_count)
        if self.total_bytes > MAX_TOTAL_MB * 2**20:
            raise UserError(f"A course's files may be at most {MAX_TOTAL_MB} MB together.")
        return True


def _check_file_size(name: str, byte_count: int) -> None:
    if byte_count > MAX_FILE_MB * 2**20:
        raise UserError(f"{name} is too large: a file may be at most {MAX_FILE_MB} MB.")


def read_directory_files(
    root: Path, errors: list[FileError], *, symlink_root: Path
) -> dict[str, bytes]:
    if not root.is_dir():
        raise UserError(f"{root} is not a directory.")
    quota, resolved_root = FileQuota(), symlink_root.resolve()

    def walk_directory(directory: Path, prefix: str) -> Iterator[tuple[str, bytes]]:
        for path in sorted(directory.iterdir()):
            name = prefix + path.name
            if is_ignored_name(path.name):
                continue
            try:
                if path.is_symlink() and not path.resolve(strict=True).is_relative_to(
                    resolved_root
                ):
                    if prefix or name.lower().endswith(
                        (*CONTENT_SUFFIXES, "questions", "notes", "cases")
                    ):
                        errors.append(FileError(name, None, "This link leads out of the course."))
                elif path.is_file():
                    is_content_needed = quota.register_file(name, path.stat().st_size)
                    yield name, path.read_bytes() if is_content_needed else b""
                elif path.is_dir() and name.count("/") < MAX_PATH_DEPTH - 1:
                    yield from walk_directory(path, name + "/")
            except (OSError, RuntimeError) as error:
                reason = getattr(error, "strerror", error)
                errors.append(FileError(name, None, f"This cannot be read: {reason}."))

    try:
        return dict(walk_directory(root, ""))
    except OSError as error:
        raise UserError(f"{root} cannot be read: {error.strerror}.") from error


@dataclass
class VirtualDirectory:
    """An in-memory directory. All directories of one course share the `errors` list."""

    name: str
    path: str
    errors: list[FileError]
    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    """(original name, content), keyed by lowercase name."""
    subdirectories: dict[str, VirtualDirectory] = field(default_factory=dict)

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], errors: list[FileError], name: str = ""
    ) -> VirtualDirectory:
        root = cls(name, "", errors)
        for path, content in files.items():
            *parents, file_name = path.split("/")
            directory = root
            for parent in parents:
                child = directory.subdirectories.setdefault(
                    parent.lower(), directory.get_subdirectory(parent)
                )
                directory._check_letter_case(parent, child.name)
                directory = child
            directory._check_letter_case(
                file_name, directory.files.setdefault(file_name.lower(), (file_name, content))[0]
            )
        return root

    def get_subdirectory(self, name: str) -> VirtualDirectory:
        """Return the subdirectory `name`, or an empty one if it does not exist."""
        return self.subdirectories.get(name.lower()) or VirtualDirectory(
            name, f"{self.path}{name}/", self.errors
        )

    def list_file_names(self, suffix: str) -> list[str]:
        return sorted(
            (name for name in self.files if name.endswith(suffix)), key=get_natural_sort_key
        )

    def get_original_name(self, name: str) -> str:
        return self.files[name][0] if name in self.files else name

    def add_error(self, name: str, message: str, line: int | None = None) -> None:
        self.errors.append(FileError(self.path + self.get_original_name(name), line, message))
        if len(self.errors) >= MAX_ERROR_COUNT:
            truncation_notice = FileError(".", None, "Reading stopped here, so there may be more.")
            raise CourseFormatError([truncation_notice, *self.errors])

    def read_text(self, name: str, *, required: bool = False) -> str | None:
        if name not in self.files:
            if required:
                self.add_error(name, "This file is missing.")
            return None
        content = self.files[name][1]
        if len(content) > MAX_TEXT_FILE_KB * 1024 and not name.endswith(CASE_SUFFIXES):
            self.add_error(name, f"This file may be at most {MAX_TEXT_FILE_KB} KB.")
            return None
        if "\0" in (text := normalize_newlines(decode_bytes(content))):
            self.add_error(name, "This is not a text file. Save it as plain text, in UTF-8.")
            return None
        return text

    def report_misspelled_names(self, *expected_names: str) -> None:
        """Report each entry whose name is a close match for a missing one of `expected_names`."""
        entries = {**self.subdirectories, **self.files}
        missing_names = [name for name in expected_names if name not in entries]
        for name in entries.keys() - set(expected_names):
            candidates = [
                candidate
                for candidate in missing_names
                if ("." in candidate) == (name in self.files)
            ]
            if suggestion := suggest_close_match(name, candidates):
                self.add_error(name, f"This name is not part of the format.{suggestion}")

    def _check_letter_case(self, name: str, existing_name: str) -> None:
        if name != existing_name:
            message = f"This differs from {existing_name} only in letter case. Rename one of them."
            self.errors.append(FileError(self.path + name, None, message))


def read_program(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_MB * 2**20 + 1)
    _check_file_size(str(path), len(content))
    return normalize_newlines(decode_bytes(content))


def get_natural_sort_key(name: str) -> str:
    """Return a sort key that compares digit runs numerically, so that `2` precedes `10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.lower()) + "\0" + name
