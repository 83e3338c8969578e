from urllib.parse import urljoin

from django.conf import settings

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.logs.syllabus import NoteEntry, QuestionEntry, Syllabus, TopicEntry, WeekEntry
from challenge.submissions.queries.committed import get_uncommitted_question_ids


def get_syllabus(course: Course) -> Syllabus:
    """Return the syllabus of `course`, excluding questions created by an unfinished import."""
    questions = course.questions.exclude(pk__in=get_uncommitted_question_ids(course))
    return Syllabus(
        weeks=[WeekEntry(**row) for row in course.weeks.values(*WeekEntry.__struct_fields__)],
        topics=[TopicEntry(topic.slug, topic.area) for topic in course.topics.all()],
        notes=[
            NoteEntry(slug, note.heading[:200], urljoin(settings.SITE_URL, note.url))
            for slug, topic in get_catalogue(course).topics.items()
            if (note := topic.course_note)
        ],
        questions=[
            QuestionEntry(**row) for row in questions.values(*QuestionEntry.__struct_fields__)
        ],
        simulated=course.is_simulated,
    )
