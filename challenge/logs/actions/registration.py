"""Create the questions and topics that a log references, and set its students' schools."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import batched

from django.utils.text import slugify
from msgspec.structs import asdict

from challenge.courses.actions import ensure_topics
from challenge.courses.course_format.values import is_slug
from challenge.courses.models import Course, NoteSection, Question, Topic, Week
from challenge.logs.log import normalize_question_name
from challenge.logs.syllabus import Syllabus

MAX_IDS_PER_QUERY = 900


def ensure_questions(course: Course, topics: Mapping[str, tuple[str, ...]]) -> dict[str, int]:
    """Return a question id for each name in `topics`. Create missing questions only."""
    titles_by_slug = dict(course.questions.values_list("slug", "title"))
    slugs_by_key = {normalize_question_name(title): slug for slug, title in titles_by_slug.items()}
    slugs_by_key |= {normalize_question_name(slug): slug for slug in titles_by_slug}
    slugs_by_name, new_questions, used_slugs = {}, [], set(titles_by_slug) | set(topics)
    for name in topics:
        slug = name if name in titles_by_slug else slugs_by_key.get(normalize_question_name(name))
        if slug is None:
            slug = name if is_slug(name) else _generate_unique_slug(name, used_slugs)
            used_slugs.add(slug)
            new_questions.append(
                Question(course=course, slug=slug, title=name, topics=list(topics[name]))
            )
        slugs_by_name[name] = slug
    Question.objects.bulk_create(new_questions)
    ensure_topics(course, (topic for question in new_questions for topic in question.topics))
    ids_by_slug = dict(course.questions.values_list("slug", "id"))
    return {name: ids_by_slug[slug] for name, slug in slugs_by_name.items()}


def _generate_unique_slug(name: str, used_slugs: Collection[str]) -> str:
    slug = slugify(name.replace(".", "-").replace("/", "-"))[:80]
    if slug and slug not in used_slugs:
        return slug
    return f"{slug or 'question'}-{hashlib.blake2b(name.encode(), digest_size=4).hexdigest()}"


def set_missing_schools(course: Course, schools: Mapping[str, int]) -> None:
    """Set the school of each student in `schools` who has neither a login nor a school."""
    rows = course.enrolments.filter(user=None, school=None).values_list("external_id", "id")
    ids_by_school = defaultdict(list)
    for external_id, enrolment_id in rows:
        if school_id := schools.get(external_id):
            ids_by_school[school_id].append(enrolment_id)
    for school_id, enrolment_ids in ids_by_school.items():
        for batch in batched(enrolment_ids, MAX_IDS_PER_QUERY):
            course.enrolments.filter(pk__in=batch).update(school=school_id)


def apply_syllabus(course: Course, syllabus: Syllabus) -> None:
    """Create the rows of `syllabus` in `course`, which the current import has just created."""
    Week.objects.bulk_create(
        (Week(course=course, **asdict(week)) for week in syllabus.weeks), ignore_conflicts=True
    )
    Topic.objects.bulk_create(
        (
            Topic(course=course, position=index, **asdict(topic))
            for index, topic in enumerate(syllabus.topics)
        ),
        ignore_conflicts=True,
    )
    NoteSection.objects.bulk_create(
        (NoteSection(course=course, topics=[note.slug], **asdict(note)) for note in syllabus.notes),
        ignore_conflicts=True,
    )
    Question.objects.bulk_create(
        (Question(course=course, **asdict(entry)) for entry in syllabus.questions),
        ignore_conflicts=True,
    )
    course.is_simulated = syllabus.simulated
    course.save(update_fields=["is_simulated"])
