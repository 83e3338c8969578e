"""Reads of courses and their content."""

from django.db.models import Max, QuerySet

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.content.notes import Page, parse_page
from challenge.courses.content.topics import get_builtin_topics
from challenge.courses.models import Course, NotePage, NoteSection, Topic, Week


def get_course_by_slug(slug: str) -> Course:
    if course := Course.objects.filter(slug=slug).first():
        return course
    existing_slugs = ", ".join(Course.objects.order_by("slug").values_list("slug", flat=True)[:20])
    suggestion = (
        f"The courses are: {existing_slugs}."
        if existing_slugs
        else "No course has been loaded yet."
    )
    raise UserError(f"There is no course called {slug!r}. {suggestion}", "course")


def get_topic_slugs(course: Course) -> list[str]:
    builtin_slugs = [topic.slug for topic in get_builtin_topics()]
    return list(dict.fromkeys([*builtin_slugs, *course.topics.values_list("slug", flat=True)]))


def get_used_topic_slugs(course: Course) -> set[str]:
    topic_lists = [
        *course.questions.values_list("topics", flat=True),
        *course.note_sections.values_list("topics", flat=True),
        *(parse_page(page.slug, page.source).topics for page in course.note_pages.all()),
    ]
    return {topic for topics in topic_lists for topic in topics}


def get_other_courses(user: User) -> QuerySet[Course]:
    """Return the courses in which `user` is not enrolled."""
    return Course.objects.exclude(enrolments__user=user).order_by("title")


def get_custom_topic_slugs(course: Course) -> set[str]:
    return set(course.topics.values_list("slug", flat=True))


def get_note_pages(course: Course) -> list[Page]:
    return [parse_page(page.slug, page.source) for page in course.note_pages.all()]


def get_external_notes(course: Course) -> QuerySet[NoteSection]:
    return course.note_sections.all()


def get_weeks(course: Course) -> dict[int, Week]:
    return {week.number: week for week in course.weeks.all()}


def get_next_position(rows: QuerySet[NotePage] | QuerySet[Topic]) -> int:
    """Return the maximum `position` in `rows` plus one. Positions may have gaps."""
    last_position: int = rows.aggregate(last=Max("position", default=-1))["last"]
    return last_position + 1
