"""A course's questions, dates, topics and note links, cached in each process by version."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import cast

from challenge.common.exceptions import UserError, suggest_close_match
from challenge.courses.caching import cache_by_version
from challenge.courses.content.links import (
    build_builtin_notes_url,
    build_notes_url,
    build_question_url,
)
from challenge.courses.content.notes import Section, find_builtin_section, parse_page
from challenge.courses.content.topics import format_topic_name, get_builtin_topics
from challenge.courses.models import Course, Question, Week
from judge.spec import Spec
from mining.attempts import Difficulty, QuestionFacts

DIFFICULTY_RANKS = {"easy": 0, "medium": 1, "": 1, "hard": 2}


@dataclass(frozen=True)
class QuestionSummary:
    """A question without its statement, cases or solution."""

    id: int
    course_slug: str
    slug: str
    title: str
    week: int
    topics: tuple[str, ...]
    difficulty: str
    hint: str
    external_url: str
    exam: bool
    attempts: int
    opened_by_staff: bool
    retired: bool
    opens: datetime | None
    closes: datetime | None

    def is_released(self, now: datetime) -> bool:
        if self.retired:
            return False
        if self.opened_by_staff:
            return True
        return self.opens <= now if self.opens else not self.exam

    @cached_property
    def url(self) -> str:
        return self.external_url or build_question_url(self.course_slug, self.slug)

    def get_facts(self, now: datetime) -> QuestionFacts:
        estimated_difficulty = cast(Difficulty | None, self.difficulty or None)
        is_closed = self.closes is not None and self.closes < now
        return QuestionFacts(
            self.slug,
            self.topics,
            self.week,
            estimated_difficulty,
            self.is_released(now),
            is_closed,
        )


@dataclass(frozen=True)
class QuestionBody:
    """The large fields of a question, which judging and diagnosis require."""

    statement: str
    solution: str
    topics: tuple[str, ...]
    spec: Spec
    spec_digest: str


@dataclass(frozen=True)
class NoteLink:
    heading: str
    url: str
    example: str = ""


@dataclass(frozen=True)
class CourseTopic:
    slug: str
    area: str
    description: str
    course_note: NoteLink | None

    @cached_property
    def note(self) -> NoteLink | None:
        if self.course_note:
            return self.course_note
        section = find_builtin_section(self.slug)
        return _build_note_link(build_builtin_notes_url(section.page), section) if section else None

    @property
    def name(self) -> str:
        return format_topic_name(self.slug)

    @property
    def title(self) -> str:
        """The title shown to students: the heading of the linked note, or else `name`."""
        return self.note.heading if self.note else self.name


@dataclass(frozen=True)
class Catalogue:
    course: Course
    questions: Mapping[str, QuestionSummary]
    """Keyed by slug, in display order. Includes retired and unreleased questions."""
    _facts: dict[tuple[int, int], dict[str, QuestionFacts]] = field(default_factory=dict)
    _bodies: dict[int, QuestionBody] = field(default_factory=dict)

    @cached_property
    def by_id(self) -> Mapping[int, QuestionSummary]:
        return {question.id: question for question in self.questions.values()}

    @cached_property
    def active_questions(self) -> tuple[QuestionSummary, ...]:
        """The questions that have not been retired."""
        return tuple(question for question in self.questions.values() if not question.retired)

    def get_body(self, question_id: int) -> QuestionBody:
        """Return the body of `question_id`, loading it lazily because cases can total megabytes."""
        if question_id not in self._bodies:
            row = Question.objects.get(pk=question_id)
            self._bodies[question_id] = QuestionBody(
                row.statement, row.solution, tuple(row.topics), row.spec, row.spec_digest
            )
        return self._bodies[question_id]

    def get_practice_facts(self, now: datetime) -> Mapping[str, QuestionFacts]:
        """Return the practice questions' facts at `now`, cached between course dates."""
        interval = bisect_left(self._dates, now), bisect_right(self._dates, now)
        if interval not in self._facts:
            practice_questions = (
                question for question in self.questions.values() if not question.exam
            )
            self._facts[interval] = {
                question.slug: question.get_facts(now) for question in practice_questions
            }
        return self._facts[interval]

    @cached_property
    def _dates(self) -> list[datetime]:
        return sorted(
            {
                date
                for question in self.questions.values()
                for date in (question.opens, question.closes)
                if date
            }
        )

    @cached_property
    def topics(self) -> Mapping[str, CourseTopic]:
        """The topics keyed by slug, in teaching order."""
        details_by_slug = {
            topic.slug: (topic.area, topic.description) for topic in get_builtin_topics()
        }
        details_by_slug |= {
            topic.slug: (topic.area, topic.description) for topic in self.course.topics.all()
        }
        course_notes: dict[str, NoteLink] = {}
        for slug, link in _iter_note_links(self.course):
            if slug in details_by_slug:
                course_notes.setdefault(slug, link)
        # Reorder the topics that have course notes among their own indexes, in the notes' order.
        slugs_in_notes_order = iter(course_notes)
        ordered_slugs = [
            next(slugs_in_notes_order) if slug in course_notes else slug for slug in details_by_slug
        ]
        return {
            slug: CourseTopic(slug, *details_by_slug[slug], course_notes.get(slug))
            for slug in ordered_slugs
        }


@cache_by_version
def get_catalogue(course: Course) -> Catalogue:
    weeks_by_number = {week.number: week for week in Week.objects.filter(course=course)}
    deferred_field_names = ("statement", "solution", "stored_spec", "wrong_programs")
    questions = Question.objects.filter(course=course).defer(*deferred_field_names)
    summaries = sorted(
        (
            _build_summary(course, question, weeks_by_number.get(question.week) or Week())
            for question in questions
        ),
        key=lambda summary: (
            summary.week,
            summary.exam,
            DIFFICULTY_RANKS[summary.difficulty],
            summary.slug,
        ),
    )
    return Catalogue(course, {summary.slug: summary for summary in summaries})


def get_question_by_slug(course: Course, slug: str) -> QuestionSummary:
    questions = get_catalogue(course).questions
    if slug in questions:
        return questions[slug]
    suggestion = suggest_close_match(slug, questions)
    raise UserError(f"There is no question {slug!r} in {course.slug}.{suggestion}", "question")


def _build_summary(course: Course, question: Question, week: Week) -> QuestionSummary:
    return QuestionSummary(
        id=question.pk,
        course_slug=course.slug,
        slug=question.slug,
        title=question.title,
        week=question.week,
        topics=tuple(question.topics),
        difficulty=question.difficulty,
        hint=question.hint,
        external_url=question.url,
        exam=question.exam,
        attempts=question.attempts,
        opened_by_staff=question.opened_by_staff,
        retired=question.retired,
        opens=week.exam_opens if question.exam else week.opens,
        closes=week.exam_closes if question.exam else week.closes,
    )


def _iter_note_links(course: Course) -> Iterator[tuple[str, NoteLink]]:
    for page in course.note_pages.all():
        page_url = build_notes_url(course.slug, page.slug)
        for section in parse_page(page.slug, page.source).sections:
            link = _build_note_link(page_url, section)
            yield from ((topic, link) for topic in section.topics)
    for external_section in course.note_sections.all():
        yield from (
            (topic, NoteLink(external_section.heading, external_section.url))
            for topic in external_section.topics
        )


def _build_note_link(page_url: str, section: Section) -> NoteLink:
    example_code = next(
        (example.code for example in section.examples if not example.is_mistake), ""
    )
    return NoteLink(section.heading, f"{page_url}#{section.anchor}", example_code)
