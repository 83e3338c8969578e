from collections.abc import Iterator
from textwrap import indent
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from challenge.cli.base import HintwiseCommand
from challenge.courses.models import Policy
from challenge.courses.queries import get_course_by_slug, get_student_by_external_id
from challenge.courses.queries.catalogue import get_question_by_slug
from challenge.hinting.queries.hints import Preview, preview_hint
from challenge.hinting.queries.links import Link


class Command(HintwiseCommand):
    help = "Shows the hint that a student would get now, and why. Stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--course", required=True, metavar="SLUG")
        parser.add_argument("--student", required=True, metavar="ID")
        parser.add_argument("--question", required=True, metavar="SLUG")
        parser.add_argument("--policy", choices=Policy.values, help="By default, the student's.")

    def handle(self, **options: Any) -> None:
        course = get_course_by_slug(options["course"])
        student = get_student_by_external_id(course, options["student"])
        question = get_question_by_slug(course, options["question"])
        preview = preview_hint(student, question, timezone.now(), options["policy"])
        if not options["json"]:
            self.stdout.write("\n".join(_format_preview(preview)))
            return
        empty_hint: dict[str, Any] = {"kind": None, "topics": [], "questions": []}
        counterexample = preview.hint.counterexample if preview.hint else None
        self.print_json(
            (vars(preview.hint.to_absolute_urls()) if preview.hint else empty_hint)
            | {name: value for name, value in vars(preview).items() if name != "hint"}
            | {
                "counterexample": counterexample
                and {"input": counterexample.input, "expected": counterexample.expected}
            }
        )


def _format_preview(preview: Preview) -> Iterator[str]:
    if preview.hint is None:
        yield f"No hint now ({preview.policy} policy)."
    else:
        hint = preview.hint.to_absolute_urls()
        trigger_text = "opens by itself" if preview.opens_by_itself else "is there on request"
        yield f"A {hint.kind} hint {trigger_text} ({preview.policy} policy)."
        yield from _format_links("Topics to review", hint.topics)
        if hint.notice:
            yield f"\nWhere to look\n  {f'Line {hint.line}: ' if hint.line else ''}{hint.notice}"
        if hint.fault_count > 1:
            yield "  The program has more than one fault."
        if counterexample := hint.counterexample:
            yield "\nAn example that goes wrong"
            texts_by_label = {
                "Input": counterexample.input,
                "Expected": counterexample.expected,
                "Actual": counterexample.actual,
            }
            for label, text in texts_by_label.items():
                yield f"  {label}\n{indent(text.rstrip(), '    ')}"
        if hint.authors_hint:
            yield f"\nFrom the question's author\n  {hint.authors_hint}"
        yield from _format_links("Questions that may help", hint.questions)
    yield "\nWhy"
    yield from (f"  {reason}" for reason in preview.reasons)


def _format_links(heading: str, links: list[Link]) -> Iterator[str]:
    if links:
        yield f"\n{heading}"
    for link in links:
        yield f"  {link.title}: {link.why}\n    {link.url or '(no notes cover it)'}"
