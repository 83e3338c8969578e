"""Read and write a course as a zip archive. Entries are extracted to memory only."""

import io
import stat
import zlib
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from challenge.common.exceptions import UserError
from challenge.courses.course_format.course import COURSE_SETTINGS_FILE, parse_course
from challenge.courses.course_format.definitions import CourseDefinition
from challenge.courses.course_format.files import MAX_PATH_DEPTH, FileQuota, is_ignored_name
from challenge.courses.course_format.serialization import serialize_course

MAX_ZIP_MB = 32


def zip_course(course: CourseDefinition) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in serialize_course(course).items():
            archive.writestr(f"{course.slug}/{name}", content)
    return buffer.getvalue()


def read_zip(file: IO[bytes]) -> CourseDefinition:
    if file.seek(0, io.SEEK_END) > MAX_ZIP_MB * 2**20:
        raise UserError(f"A course's zip may be at most {MAX_ZIP_MB} MB.")
    try:
        with ZipFile(file) as archive:
            files = _extract_files(archive)
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise UserError("This is not a zip file, or it is damaged.") from error
    return parse_course(files)


def _extract_files(archive: ZipFile) -> dict[str, bytes]:
    entries = [(_split_entry_path(entry), entry) for entry in archive.infolist()]
    entries = [
        (path_parts, entry)
        for path_parts, entry in entries
        if path_parts[-1] and not any(map(is_ignored_name, path_parts))
    ]
    root_paths = {
        path_parts[:-1]
        for path_parts, _ in entries
        if path_parts[-1].lower() == COURSE_SETTINGS_FILE
    }
    if len(root_paths) != 1:
        raise UserError(
            f"The zip should hold one {COURSE_SETTINGS_FILE}, "
            f"but it has {len(root_paths) or 'none'}."
        )
    (root_parts,) = root_paths
    quota = FileQuota()
    names_by_entry = {
        entry: "/".join(path_parts[len(root_parts) :])
        for path_parts, entry in entries
        if path_parts[: len(root_parts)] == root_parts
        and len(path_parts) - len(root_parts) <= MAX_PATH_DEPTH
    }
    entries_to_read = {
        entry
        for entry, name in names_by_entry.items()
        if quota.register_file(name, entry.file_size)
    }
    return {
        name: _read_entry(archive, entry) if entry in entries_to_read else b""
        for entry, name in names_by_entry.items()
    }


def _split_entry_path(entry: ZipInfo) -> tuple[str, ...]:
    # Some Windows tools use a backslash as the path separator in `entry.filename`.
    path = entry.filename.replace("\\", "/")
    path_parts = tuple(part for part in path.split("/") if part != ".")
    if path.startswith("/") or ".." in path_parts:
        raise UserError(f"The zip's entry {entry.filename} points outside the course.")
    return path_parts or ("",)


def _read_entry(archive: ZipFile, entry: ZipInfo) -> bytes:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise UserError(f"{entry.filename} is a link. Put the file itself in the zip.")
    if entry.flag_bits & 1:
        raise UserError("This zip has a password. Make it again without one.")
    # Only these two methods decompress with bounded memory, regardless of the declared size.
    if entry.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
        raise UserError(
            "This zip uses unusual compression. Make it again with the default, Deflate."
        )
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)
