"""Read a data set's programs, from one table or from one directory per code state."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path, PurePosixPath

from challenge.common.decoding import decode_bytes
from challenge.logs.progsnap.files import CODE_STATES_DIRECTORY, CODE_STATES_TABLE, find_child
from challenge.submissions.programs.source import MAX_SOURCE_LENGTH
from challenge.tables import read_table

type CodeReference = tuple[str, str, str]
"""A SubjectID, a CodeStateID and a CodeStateSection."""

MAX_FILE_BYTES = 4 * MAX_SOURCE_LENGTH + 4
"""Enough to detect that a program exceeds `MAX_SOURCE_LENGTH`, in any encoding."""


def read_programs(
    directory: Path, references: Iterable[CodeReference], encoding: str | None = None
) -> list[str]:
    """Return the program in `directory` for each of `references`, or "" if it is missing."""
    subdirectory = find_child(directory, CODE_STATES_DIRECTORY)
    if subdirectory and not subdirectory.is_dir():
        subdirectory = None
    table_path = next(
        (
            path
            for parent in (subdirectory, directory)
            if parent and (path := find_child(parent, CODE_STATES_TABLE, "CodeState.csv"))
        ),
        None,
    )
    if table_path:
        get_program = _load_table(table_path, encoding)
        return [get_program(state_id, section) for _, state_id, section in references]
    if subdirectory:
        read_program = cache(partial(_read_directory, subdirectory.resolve(), encoding))
        return [read_program(*reference) for reference in references]
    return ["" for _ in references]


def _load_table(path: Path, encoding: str | None) -> Callable[[str, str], str]:
    """Return a program lookup function for the table at `path`, which has one row per file."""
    table = read_table(
        path,
        ["CodeStateID", "Code"],
        ["CodeStateSection"],
        aliases={"CodeStateID": ["ID"]},
        encoding=encoding,
    )
    files_by_state = defaultdict(list)
    rows = zip(
        table.parse_strings("CodeStateID"),
        table.parse_strings("CodeStateSection"),
        table.get_raw_cells("Code"),
        strict=True,
    )
    for state_id, name, code in dict.fromkeys(rows):
        if state_id:
            files_by_state[state_id].append((name, code))

    def get_program(state_id: str, section: str) -> str:
        return "\n".join(_select_files(files_by_state.get(state_id, ()), section))

    return get_program


def _read_directory(
    root: Path, encoding: str | None, subject_id: str, state_id: str, section: str
) -> str:
    for directory in (root / state_id, root / subject_id / state_id) if state_id else ():
        # Ids and symbolic links come from the data set, and must not resolve outside `root`.
        if root in directory.resolve().parents and directory.is_dir():
            files = [
                (path.relative_to(directory).as_posix(), path)
                for path in sorted(directory.rglob("*"))
                if path.is_file() and root in path.resolve().parents
            ]
            return "\n".join(_read_file(path, encoding) for path in _select_files(files, section))
    return ""


def _select_files[T](files: Sequence[tuple[str, T]], section: str) -> list[T]:
    """From (name, file) pairs, select `section`, else the Python files, else all but dotfiles."""
    if len(files) == 1 and not files[0][0]:
        return [files[0][1]]
    paths = [(PurePosixPath(name), file) for name, file in files]
    return (
        [file for path, file in paths if section and path == PurePosixPath(section)]
        or [file for path, file in paths if path.suffix == ".py"]
        or [file for path, file in paths if not path.name.startswith(".")]
    )


def _read_file(path: Path, encoding: str | None) -> str:
    with path.open("rb") as file:
        return decode_bytes(file.read(MAX_FILE_BYTES), encoding)
