"""Build the URLs that hints link to.

Django's `reverse` imports every view and the API, which would dominate the start-up time of a
command or worker. A test checks that these URLs equal the results of `reverse`.
"""

from urllib.parse import quote

from django.utils.http import RFC3986_SUBDELIMS


def build_question_url(course_slug: str, slug: str) -> str:
    return quote(f"/c/{course_slug}/q/{slug}/", safe=f"{RFC3986_SUBDELIMS}/~:@")


def build_notes_url(course_slug: str, page_slug: str) -> str:
    return f"/c/{course_slug}/notes/{page_slug}/"


def build_builtin_notes_url(page_slug: str) -> str:
    return f"/notes/{page_slug}/"
