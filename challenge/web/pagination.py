"""Pagination by the `page` query parameter."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50


def get_requested_page[Row](
    request: HttpRequest, rows: Sequence[Row] | QuerySet[Any, Row], page_size: int = PAGE_SIZE
) -> Page[Row]:
    return Paginator(rows, page_size).get_page(request.GET.get("page"))
