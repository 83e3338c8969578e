"""Parse notes pages into the sections that hints link to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from markdown_it.token import Token

from challenge.courses.content.markdown import (
    PYTHON_LANGUAGE_NAMES,
    extract_plain_text,
    parse_markdown,
)
from challenge.courses.content.topics import BUILTIN_DIRECTORY, get_builtin_topics, slugify_topic


@dataclass(frozen=True)
class Example:
    code: str
    input: str = ""
    output: str | None = None
    is_mistake: bool = False


@dataclass(frozen=True)
class Section:
    """A heading and its content, up to the next heading of any level."""

    page: str
    anchor: str
    heading: str
    level: int
    line: int
    topics: tuple[str, ...]
    examples: tuple[Example, ...]
    text: str


@dataclass(frozen=True)
class Page:
    slug: str
    title: str
    text: str
    sections: tuple[Section, ...]

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(topic for section in self.sections for topic in section.topics))


def parse_page(slug: str, text: str) -> Page:
    tokens = parse_markdown(text)
    lines = re.split(r"\r\n?|\n", text)
    heading_indexes = [index for index, token in enumerate(tokens) if token.type == "heading_open"]
    sections = []
    for start_index, end_index in pairwise([*heading_indexes, len(tokens)]):
        section_tokens = tokens[start_index:end_index]
        first_line_number = _get_line_number(section_tokens[0])
        end_line_number = (
            _get_line_number(tokens[end_index]) if end_index < len(tokens) else len(lines) + 1
        )
        sections.append(
            Section(
                page=slug,
                anchor=section_tokens[0].meta["anchor"],
                heading=extract_plain_text(section_tokens[1]),
                level=int(section_tokens[0].tag[1]),
                line=first_line_number,
                topics=tuple(dict.fromkeys(topic for _, topic in _iter_topic_tags(section_tokens))),
                examples=_extract_examples(section_tokens),
                text="\n".join(lines[first_line_number - 1 : end_line_number - 1]),
            )
        )
    title = (sections[0].heading if sections else "") or slug
    return Page(slug, title, text, tuple(sections))


def find_topic_tags(text: str) -> list[tuple[int, str]]:
    """Return (line number, topic slug) for each topic tag in `text`."""
    return list(_iter_topic_tags(parse_markdown(text)))


def get_builtin_pages() -> tuple[Page, ...]:
    """Return the built-in notes pages, one per topic area, in teaching order."""
    return tuple(
        map(_read_builtin_page, dict.fromkeys(topic.area for topic in get_builtin_topics()))
    )


def find_builtin_section(topic: str) -> Section | None:
    pages = (
        _read_builtin_page(entry.area) for entry in get_builtin_topics() if entry.slug == topic
    )
    sections = (section for page in pages for section in page.sections)
    return next((section for section in sections if topic in section.topics), None)


@cache
def _read_builtin_page(area: str) -> Page:
    [path] = (BUILTIN_DIRECTORY / "notes").glob(f"*-{area}.md")
    return parse_page(area, path.read_text(encoding="utf-8"))


def _get_line_number(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _iter_topic_tags(tokens: Sequence[Token]) -> Iterator[tuple[int, str]]:
    for token in tokens:
        if token.type == "topics":
            slugs = map(slugify_topic, re.split("[,;|]", token.content))
            yield from ((_get_line_number(token), slug) for slug in slugs if slug)


def _extract_examples(tokens: Sequence[Token]) -> tuple[Example, ...]:
    blocks: list[tuple[str, bool, dict[str, str]]] = []
    for token in tokens:
        info_words = token.info.lower().split() if token.type == "fence" else []
        if PYTHON_LANGUAGE_NAMES.intersection(info_words):
            blocks.append((token.content, "mistake" in info_words, {}))
        elif info_words and blocks:
            blocks[-1][2].setdefault(info_words[0], token.content)
    return tuple(
        Example(code, following_blocks.get("input", ""), following_blocks.get("output"), is_mistake)
        for code, is_mistake, following_blocks in blocks
    )
