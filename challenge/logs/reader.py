"""Select the reader for a log's format."""

from pathlib import Path
from zoneinfo import ZoneInfo

from challenge.logs.attempts_csv import read_attempts
from challenge.logs.log import Log
from challenge.logs.progsnap.files import MAIN_TABLE
from challenge.logs.progsnap.reader import read_progsnap


def read_log(path: Path, zone: ZoneInfo, encoding: str | None = None) -> Log:
    """Read the log at `path`. Interpret naive timestamps in `zone`."""
    if path.is_dir():
        return read_progsnap(path, zone, encoding)
    if path.name.casefold() == MAIN_TABLE.casefold():
        return read_progsnap(path.parent, zone, encoding)
    return read_attempts(path, zone, encoding=encoding)
