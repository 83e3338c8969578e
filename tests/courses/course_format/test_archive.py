import io
import stat
from zipfile import ZIP_BZIP2, ZipInfo

import pytest

from challenge.common.exceptions import UserError
from challenge.courses.course_format import files
from challenge.courses.course_format.archive import read_zip
from tests.courses.small_course import build_course, build_files, build_zip


def test_read_zip_ignores_root_directory_and_macos_metadata():
    entries = {f"My course/{name}": content for name, content in build_files().items()}
    metadata_paths = [
        "__MACOSX/My course/._course.toml",
        "My course/questions/double/cases/.DS_Store",
    ]
    assert (
        read_zip(build_zip(entries | dict.fromkeys(metadata_paths, b"\0") | {"My course/": b""}))
        == build_course()
    )


def test_read_zip_treats_backslashes_as_separators():
    entries = {name.replace("/", "\\"): content for name, content in build_files().items()}
    assert read_zip(build_zip(entries)) == build_course()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"../outside.md": "x"}, "points outside"),
        ({"/outside.md": "x"}, "points outside"),
        ({"course.toml": None}, "has none"),
        ({"old/course.toml": ""}, "has 2"),
        ({"questions/double/cases/1.in": "0" * (9 * 2**20)}, "at most 8 MB"),
    ],
)
def test_read_zip_rejects_invalid_entries(changes, message):
    with pytest.raises(UserError, match=message):
        read_zip(build_zip(build_files(changes)))


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_FILES", "files"), ("MAX_TOTAL_MB", "together")]
)
def test_read_zip_enforces_file_count_and_total_size(monkeypatch, limit, message):
    monkeypatch.setattr(files, limit, 0)
    with pytest.raises(UserError, match=message):
        read_zip(build_zip(build_files()))


def test_read_zip_rejects_symlink():
    symlink = ZipInfo("notes/link.md")
    symlink.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(UserError, match="is a link"):
        read_zip(build_zip(build_files() | {symlink: "rolling.md"}))


def test_read_zip_rejects_bzip2_compression():
    with pytest.raises(UserError, match="unusual compression"):
        read_zip(build_zip(build_files(), ZIP_BZIP2))


def test_read_zip_rejects_non_zip_data():
    with pytest.raises(UserError, match="not a zip"):
        read_zip(io.BytesIO(b"slug = 1"))
