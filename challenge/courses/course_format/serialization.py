"""Serialize a course definition to the files of the course format."""

from dataclasses import asdict
from datetime import datetime
from zoneinfo import ZoneInfo

import tomli_w

from challenge.courses.course_format.definitions import (
    DEFAULT_EXAM_ATTEMPTS,
    CourseDefinition,
    QuestionDefinition,
)
from challenge.courses.course_format.files import get_natural_sort_key
from judge.spec import Limits


def serialize_course(course: CourseDefinition) -> dict[str, bytes]:
    topics_by_area: dict[str, dict[str, str]] = {}
    for topic in course.topics:
        topics_by_area.setdefault(topic.area, {})[topic.slug] = topic.description
    files = {"course.toml": _serialize_course_settings(course, topics_by_area)}
    if topics_by_area:
        files["topics.toml"] = tomli_w.dumps(topics_by_area)
    files |= {f"notes/{page.slug}.md": page.text for page in course.notes}
    for question in course.questions:
        for name, text in serialize_question(question).items():
            files[f"questions/{question.slug}/{name}"] = text
    return {name: text.encode() for name, text in files.items()}


def _get_order_settings(
    course: CourseDefinition, topics_by_area: dict[str, dict[str, str]]
) -> dict[str, list[str]]:
    """Return `notes_order` and `topics_order` for `course`, omitting those equal to the default."""
    order_settings = {}
    page_slugs = [page.slug for page in course.notes]
    if page_slugs != sorted(page_slugs, key=get_natural_sort_key):
        order_settings["notes_order"] = page_slugs
    topic_slugs = [topic.slug for topic in course.topics]
    if topic_slugs != [slug for topics in topics_by_area.values() for slug in topics]:
        order_settings["topics_order"] = topic_slugs
    return order_settings


def _serialize_course_settings(course: CourseDefinition, areas: dict[str, dict[str, str]]) -> str:
    required_settings = {"slug": course.slug, "title": course.title, "timezone": course.timezone}
    text = tomli_w.dumps(required_settings | _get_order_settings(course, areas))
    for week in course.weeks:
        settings = {
            key: _to_local_time(value, course.timezone) if isinstance(value, datetime) else value
            for key, value in asdict(week).items()
            if value is not None
        }
        text += "\n[[weeks]]\n" + tomli_w.dumps(settings)
    return text


def _to_local_time(timestamp: datetime, zone_name: str) -> datetime:
    """Convert `timestamp` to local time in `zone_name`. Include the offset only if ambiguous."""
    local_time = timestamp.astimezone(ZoneInfo(zone_name))
    is_ambiguous = local_time.replace(fold=0).utcoffset() != local_time.replace(fold=1).utcoffset()
    return local_time if is_ambiguous else local_time.replace(tzinfo=None)


def serialize_question(question: QuestionDefinition) -> dict[str, str]:
    spec = question.spec
    limits = asdict(spec.limits)
    optional_settings = {
        "difficulty": question.difficulty,
        "exam": question.exam,
        "attempts": question.attempts != DEFAULT_EXAM_ATTEMPTS and question.attempts,
        "forbidden": spec.forbidden,
        "comparison": spec.comparison != "lines" and spec.comparison,
        "hint": question.hint,
        "limits": {key: value for key, value in limits.items() if value != getattr(Limits, key)},
    }
    settings = {"title": question.title, "week": question.week, "topics": question.topics}
    settings |= {key: value for key, value in optional_settings.items() if value}
    files = {"question.toml": tomli_w.dumps(settings), "question.md": question.statement}
    sources_by_file_name = {"solution.py": question.solution, "prelude.py": spec.prelude}
    files |= {name: source for name, source in sources_by_file_name.items() if source}
    files |= {f"wrong/{program.name}.py": program.source for program in question.wrong}
    for case in spec.cases:
        suffix, terminator = (".call", "\n") if case.is_call else (".in", "")
        files[f"cases/{case.name}{suffix}"] = case.given + terminator
        files[f"cases/{case.name}.ans"] = case.expected + terminator
    return files
