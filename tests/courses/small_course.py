"""A small valid course whose files tests override individually."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from challenge.courses.course_format import parse_course

FILES = {
    "course.toml": 'slug = "club"\ntitle = "Café club"\ntimezone = "Europe/London"\n',
    "topics.toml": '[games]\ndice = "Rolling dice"\n',
    "notes/rolling.md": "# Rolling\n\n## Two dice\n<!-- topics: dice, range -->\nAdd them.\n",
    "questions/double/question.toml": 'title = "Double"\nweek = 1\ntopics = ["input", "dice"]\n',
    "questions/double/question.md": "Double the price in £.\n",
    "questions/double/solution.py": "print(int(input()) * 2)\n",
    "questions/double/cases/sample.in": "2\n",
    "questions/double/cases/sample.ans": "4\n",
    "questions/double/cases/1.in": "5\n",
    "questions/double/cases/1.ans": "10\n",
    "questions/Half_It/question.toml": 'title = "Half"\nweek = 2\ntopics = ["division"]\n',
    "questions/Half_It/question.md": "Write `half`.\n",
    "questions/Half_It/solution.py": "def half(n):\n    return n / 2\n",
    "questions/Half_It/cases/sample.call": "half(3)\n",
    "questions/Half_It/cases/sample.ans": "1.5\n",
}


def build_files(changes=None):
    """Return FILES as bytes, with `changes` applied. A value of None removes the file."""
    merged_files = FILES | (changes or {})
    return {
        name: content.encode() if isinstance(content, str) else content
        for name, content in merged_files.items()
        if content is not None
    }


def build_course(changes=None):
    return parse_course(build_files(changes))


def write_course(path, changes=None):
    for name, content in build_files(changes).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def build_zip(entries, compression=ZIP_DEFLATED):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", compression) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    buffer.seek(0)
    buffer.name = "course.zip"
    return buffer
