"""The schema of the course data that mining needs and ProgSnap2 has no column for.

It excludes statements, solutions and cases, so an exported log discloses no answers.
"""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from challenge.common.decoding import decode_bytes
from challenge.common.exceptions import UserError
from challenge.courses.content.topics import get_builtin_topics
from challenge.courses.course_format.values import MAX_WEEK_NUMBER

SYLLABUS_FILE = "Syllabus.json"
MAX_BYTES = 50_000_000

Slug = Annotated[str, Meta(pattern=r"^[^\x00\n]+\Z", max_length=100)]
ShortText = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=200)]
WeekNumber = Annotated[int, Meta(ge=0, le=MAX_WEEK_NUMBER)]
OptionalTimestamp = Annotated[datetime, Meta(tz=True)] | None


class WeekEntry(Struct):
    number: WeekNumber
    opens: OptionalTimestamp
    closes: OptionalTimestamp
    exam_opens: OptionalTimestamp
    exam_closes: OptionalTimestamp


class TopicEntry(Struct):
    slug: Slug
    area: Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=100)]


class NoteEntry(Struct):
    slug: Slug
    """The slug of the topic that the note covers."""
    heading: ShortText
    url: Annotated[str, Meta(pattern=r"^https?://[^\x00-\x20]+\Z", max_length=1000)]


class QuestionEntry(Struct):
    slug: Slug
    title: ShortText
    week: WeekNumber
    topics: list[Slug]
    difficulty: Literal["easy", "medium", "hard", ""]
    exam: bool
    opened_by_staff: bool
    retired: bool


class Syllabus(Struct):
    weeks: list[WeekEntry]
    topics: list[TopicEntry]
    notes: list[NoteEntry]
    """Course-specific notes in teaching order, which determines the order of a rule's topics."""
    questions: list[QuestionEntry]
    simulated: bool


def read_syllabus(path: Path) -> Syllabus:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{SYLLABUS_FILE} is over {MAX_BYTES // 10**6} MB.")
    try:
        syllabus = msgspec.json.decode(decode_bytes(path.read_bytes()), type=Syllabus)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{SYLLABUS_FILE} is not as export_log wrote it: {error}.") from None
    defined_topics = {topic.slug for topic in get_builtin_topics()} | {
        topic.slug for topic in syllabus.topics
    }
    if (
        undefined_topics := {topic for question in syllabus.questions for topic in question.topics}
        - defined_topics
    ):
        raise UserError(
            f'{SYLLABUS_FILE} has a question on "{min(undefined_topics)}", but no such topic.'
        )
    return syllabus
