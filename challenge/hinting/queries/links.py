"""Build a hint's display form: the opened rungs, with links to currently available content."""

from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import urljoin

from django.conf import settings

from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.models import HintDecision, HintStatus
from hints.diagnosis.findings import Counterexample
from hints.hint import Hint, Kind


@dataclass(frozen=True)
class Link:
    slug: str
    title: str
    url: str | None
    """None for a topic that no notes cover."""
    why: str


@dataclass(frozen=True)
class ShownHint:
    kind: Kind
    rung: int
    rungs: int
    topics: list[Link]
    line: int | None
    notice: str
    authors_hint: str
    questions: list[Link]
    example: str
    """Code from the notes."""
    fault_count: int
    counterexample: Counterexample | None

    def to_absolute_urls(self) -> ShownHint:
        """Return a copy whose links are resolved against `SITE_URL`, for API clients."""

        def resolve_urls(links: list[Link]) -> list[Link]:
            site_url = settings.SITE_URL
            return [replace(link, url=link.url and urljoin(site_url, link.url)) for link in links]

        return replace(
            self, topics=resolve_urls(self.topics), questions=resolve_urls(self.questions)
        )


def get_shown_hint(decision: HintDecision, course: Course, now: datetime) -> ShownHint:
    rung = decision.rung if decision.status == HintStatus.SHOWN else 0
    return resolve_hint_links(decision.hint, rung, course, now)


def resolve_hint_links(full_hint: Hint, rung: int, course: Course, now: datetime) -> ShownHint:
    hint, catalogue = full_hint.limit_to_rung(rung), get_catalogue(course)
    topics = [
        Link(topic.slug, topic.title, topic.note.url if topic.note else None, reference.why)
        for reference in hint.topics
        if (topic := catalogue.topics.get(reference.slug))
    ]
    # A question may have been retired or converted to an exam since the decision.
    questions = [
        Link(question.slug, question.title, question.url, reference.why)
        for reference in hint.questions
        if (question := catalogue.questions.get(reference.slug))
        and question.is_released(now)
        and not question.exam
    ]
    example_topic = catalogue.topics.get(hint.example_topic)
    return ShownHint(
        kind=hint.kind,
        rung=rung,
        rungs=hint.rungs,
        topics=topics,
        line=hint.line,
        notice=hint.notice,
        authors_hint=hint.authors_hint,
        questions=questions,
        example=example_topic.note.example if example_topic and example_topic.note else "",
        fault_count=hint.fault_count,
        counterexample=hint.counterexample,
    )
