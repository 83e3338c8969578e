from django import template
from django.utils import timezone

from challenge.courses.models import Course
from challenge.hinting.queries.links import ShownHint, get_shown_hint, resolve_hint_links
from challenge.submissions.models import HintDecision
from challenge.submissions.models.hints import ReplacedHint

register = template.Library()


@register.filter
def to_shown_hint(decision: HintDecision, course: Course) -> ShownHint:
    return get_shown_hint(decision, course, timezone.now())


@register.filter
def to_replaced_hint(replaced_hint: ReplacedHint, course: Course) -> ShownHint:
    return resolve_hint_links(replaced_hint.hint, replaced_hint.rung, course, timezone.now())
