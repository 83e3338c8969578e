"""Built-in template tags and filters, available without `{% load %}`."""

import re
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

import msgspec
from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import dateformat, timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from challenge.courses.content.markdown import highlight_python, render_markdown
from challenge.courses.content.topics import format_topic_name
from judge import Outcome, Verdict

register = template.Library()

MAX_EXCERPT_LENGTH = 2000


@register.filter
def truncate_text(text: str, max_length: int = MAX_EXCERPT_LENGTH) -> str:
    """Truncate a case's `text`, which can be megabytes long, and state how much is omitted."""
    if len(text) <= max_length:
        return text
    return f"{text[:max_length]}… ({len(text) - max_length:,} more characters)"


@register.filter
def render_embedded_markdown(text: str) -> SafeString:
    return render_markdown(text, embedded=True)


@register.filter
def highlight_code(code: str) -> SafeString:
    return highlight_python(code)


@register.filter
def highlight_with_line_numbers(code: str) -> SafeString:
    line_numbers = "\n".join(map(str, range(1, code.rstrip("\n").count("\n") + 2)))
    return format_html(
        '<div class="numbered"><span aria-hidden="true">{}</span>{}</div>',
        line_numbers,
        highlight_code(code),
    )


@register.filter
def get_failed_outcomes(verdict: Verdict) -> list[Outcome]:
    return [outcome for outcome in verdict.outcomes if outcome.kind != "passed"]


@register.filter
def replace_hyphens(slug: str) -> str:
    return slug.replace("-", " ")


@register.filter
def render_inline_code(text: str) -> SafeString:
    """Escape `text`, which may quote student code, and wrap backtick spans in `<code>`."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def format_datetime(timestamp: datetime | None) -> str:
    """Format `timestamp` in the course's time zone, with the zone's abbreviation."""
    return dateformat.format(timezone.localtime(timestamp), "D j M Y, H:i T") if timestamp else ""


register.filter(format_topic_name)


@register.filter
def format_percent(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{fraction:.0%}"


@register.simple_tag(takes_context=True)
def render_tab(context: template.Context, label: str, url_name: str) -> SafeString:
    """Render a link to `url_name`, marked as current if the request path starts with its URL."""
    request = context["request"]
    url = reverse(url_name, args=[request.enrolment.course.slug])
    return _render_tab_link(label, url, request.path.startswith(url))


@register.simple_tag(takes_context=True)
def render_subtab(
    context: template.Context, label: str, url_name: str, *child_url_names: str
) -> SafeString:
    """Render a link to `url_name`, marked as current on that view and on `child_url_names`."""
    request = context["request"]
    url = reverse(url_name, args=[request.enrolment.course.slug])
    return _render_tab_link(
        label, url, request.resolver_match.view_name in (url_name, *child_url_names)
    )


@register.simple_tag
def is_site_local() -> bool:
    return urlsplit(settings.SITE_URL).hostname in ("127.0.0.1", "::1", "localhost")


@register.simple_tag
def render_chart(options: dict[str, Any], caption: str) -> SafeString:
    """Render a `<figure>` with `options` as JSON, for charts.js to plot."""
    return format_html(
        '<figure class="chart" data-chart="{}"><div class="drawing"></div>'
        "<figcaption>{}</figcaption></figure>",
        msgspec.json.encode(options).decode(),
        caption,
    )


def _render_tab_link(label: str, url: str, is_current: bool) -> SafeString:
    aria_attribute = mark_safe(' aria-current="true"') if is_current else ""
    return format_html('<a href="{}"{}>{}</a>', url, aria_attribute, label)
