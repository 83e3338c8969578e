"""The private home directory, which stores all local state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

DEFAULT_SITE_URL = "http://127.0.0.1:8000"


def ensure_home_directory() -> Path:
    data_directory = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    home_directory = Path(os.environ.get("HINTWISE_HOME") or Path(data_directory) / "hintwise")
    home_directory = home_directory.expanduser().absolute()
    try:
        home_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Create the file with mode 0600: SQLite's default is world-readable, and `home_directory`
        # may be too.
        os.close(os.open(home_directory / "hintwise.sqlite3", os.O_CREAT | os.O_RDONLY, 0o600))
    except OSError as error:
        raise SystemExit(f"HINTWISE_HOME: cannot use {home_directory}: {error.strerror}") from None
    return home_directory


def load_or_create_secret_key(home_directory: Path) -> str:
    path = home_directory / "secret_key"
    if not path.exists():
        # Hard-link a complete file atomically, so that concurrent processes read the same key.
        with (
            tempfile.NamedTemporaryFile("w", dir=home_directory) as temporary_file,
            suppress(FileExistsError),
        ):
            temporary_file.write(secrets.token_urlsafe(50))
            temporary_file.flush()
            os.link(temporary_file.name, path)
    return path.read_text().strip()


def save_site_url(home_directory: Path, site_url: str) -> None:
    """Store `site_url`, so that other commands print URLs with the port that `serve` uses."""
    (home_directory / "address").write_text(site_url)


def load_site_url(home_directory: Path) -> str:
    path = home_directory / "address"
    return (path.exists() and path.read_text().strip()) or DEFAULT_SITE_URL
