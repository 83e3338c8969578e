"""Topic slugs, and the built-in topics that every course includes."""

import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import challenge.courses

BUILTIN_DIRECTORY = Path(challenge.courses.__file__).parent / "builtin"


@dataclass(frozen=True)
class TopicEntry:
    slug: str
    area: str
    description: str


@cache
def get_builtin_topics() -> tuple[TopicEntry, ...]:
    """Return the built-in topics in teaching order."""
    topics_by_area = tomllib.loads((BUILTIN_DIRECTORY / "topics.toml").read_text(encoding="utf-8"))
    return tuple(
        TopicEntry(slug, area, description)
        for area, descriptions_by_slug in topics_by_area.items()
        for slug, description in descriptions_by_slug.items()
    )


def format_topic_name(slug: str) -> str:
    return slug.replace("-", " ").capitalize()


def slugify_topic(raw_name: str) -> str:
    """Normalize `raw_name`: both `For loops.` and `for_loops` become `for-loops`."""
    words = unicodedata.normalize("NFKC", raw_name).replace("_", " ").lower().split()
    return "-".join(words).rstrip(".")
