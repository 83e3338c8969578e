"""TOML tables that track the line number of each key for error messages."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass

from challenge.common.exceptions import suggest_close_match
from challenge.courses.course_format.files import VirtualDirectory

KeyPath = tuple[str | int, ...]

HEADER_PATTERN = re.compile(r"(\[\[?)\s*([\w-]+)\s*\]")
KEY_PATTERN = re.compile(r"""["']?([\w -]+)["']?\s*[=.]""")


def _normalize_key(raw_key: str) -> str:
    return re.sub("[ -]", "_", raw_key.strip().lower())


@dataclass
class TomlTable:
    directory: VirtualDirectory
    file: str
    values: dict[str, object]
    line_numbers: dict[KeyPath, int]
    key_path: KeyPath = ()

    @classmethod
    def from_file(
        cls, directory: VirtualDirectory, file: str, *, required: bool = True
    ) -> TomlTable | None:
        text = directory.read_text(file, required=required)
        if text is None:
            return None
        try:
            return cls(directory, file, tomllib.loads(text), _find_key_line_numbers(text))
        except (ValueError, RecursionError) as error:
            reason, _, position = str(error).partition(" (at ")
            line_match = re.match(r"line (\d+)", position)
            line = int(line_match[1]) if line_match else text.rstrip().count("\n") + 1
            advice = 'Text goes in "straight double quotes", and true and false are in lower case.'
            directory.add_error(file, f"This is not valid TOML: {reason}. {advice}", line)
            return None

    def add_error(self, key: str, message: str) -> None:
        key_path = (*self.key_path, _normalize_key(key))
        while key_path and key_path not in self.line_numbers:
            key_path = key_path[:-1]
        self.directory.add_error(self.file, message, self.line_numbers.get(key_path, 1))

    def validate_keys(self, *allowed_keys: str) -> None:
        """Normalize the keys, and report duplicates and keys that are not in `allowed_keys`."""
        raw_values, self.values = self.values, {}
        for key, value in raw_values.items():
            if _normalize_key(key) in self.values:
                self.add_error(key, f"{key} is given twice.")
            elif _normalize_key(key) in allowed_keys:
                self.values[_normalize_key(key)] = value
            else:
                suggestion = (
                    suggest_close_match(key, allowed_keys)
                    or f" The settings here are {', '.join(allowed_keys)}."
                )
                self.add_error(key, f'"{key}" is not a setting.{suggestion}')

    def get_optional_value[T](self, key: str, parse_value: Callable[[object], T], default: T) -> T:
        """Return the parsed value of `key`, or `default`. Record an error if it is invalid."""
        try:
            return parse_value(self.values[key]) if key in self.values else default
        except ValueError as error:
            self.add_error(key, f"{key}: {error}")
            return default

    def get_required_value[T](self, key: str, parse_value: Callable[[object], T], fallback: T) -> T:
        if key not in self.values:
            self.add_error(key, f"{key} is missing.")
        return self.get_optional_value(key, parse_value, fallback)

    def get_table(self, key: str) -> TomlTable:
        return self._create_subtable(key, self.values.get(key, {}), f"[{key}]")

    def get_table_array(self, key: str) -> list[TomlTable]:
        raw_tables = self.values.get(key, [])
        indexed_tables = enumerate(raw_tables if isinstance(raw_tables, list) else [raw_tables])
        return [
            self._create_subtable(key, raw_table, f"[[{key}]]", index)
            for index, raw_table in indexed_tables
        ]

    def _create_subtable(self, key: str, values: object, header: str, *index: int) -> TomlTable:
        if not isinstance(values, dict):
            self.add_error(
                key, f"{key} should be a table: a line {header}, with settings below it."
            )
            values = {}
        return TomlTable(
            self.directory,
            self.file,
            values,
            self.line_numbers,
            (*self.key_path, _normalize_key(key), *index),
        )


def _find_key_line_numbers(text: str) -> dict[KeyPath, int]:
    """Return the line number of each key path in `text`, which tomllib does not report.

    `text` is assumed to have at most one key or header per line.
    """
    line_numbers: dict[KeyPath, int] = {}
    array_indexes: dict[str, int] = {}
    key_path: KeyPath = ()
    for line_number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if header_match := HEADER_PATTERN.match(line):
            name = _normalize_key(header_match[2])
            array_indexes[name] = array_indexes.get(name, -1) + 1
            key_path = (name, array_indexes[name]) if header_match[1] == "[[" else (name,)
            line_numbers.setdefault(key_path, line_number)
        elif key_match := KEY_PATTERN.match(line[:200]):
            line_numbers.setdefault((*key_path, _normalize_key(key_match[1])), line_number)
    return line_numbers
