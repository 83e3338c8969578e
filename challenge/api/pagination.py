"""Cursor pagination: a late page costs no more than the first, and no row is skipped."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api import fields
from challenge.api.serializers.base import RequestSerializer


class PageQuerySerializer(RequestSerializer):
    cursor = fields.StringField(
        fields.WORD, max_length=18, default="0", help_text="The `next` of the previous page."
    )
    limit = fields.IntegerField(
        min_value=1, max_value=1000, default=100, help_text="The maximum number of results."
    )

    def validate_cursor(self, cursor: str) -> int:
        if not cursor.isdigit():
            raise serializers.ValidationError('A cursor is the "next" of an earlier page.')
        return int(cursor)


class CursorPagination(BasePagination):
    """The cursor is the primary key of the previous page's last row."""

    ordering, cursor_lookup = "pk", "pk__gt"
    next_cursor: int | None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        return self.get_page(queryset, view.query["cursor"], view.query["limit"])

    def get_page(self, queryset: QuerySet[Any], cursor: int, limit: int) -> list[Any]:
        if cursor:
            queryset = queryset.filter(**{self.cursor_lookup: cursor})
        rows = list(queryset.order_by(self.ordering)[: limit + 1])
        self.next_cursor = rows[limit - 1].pk if len(rows) > limit else None
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next_cursor and str(self.next_cursor)})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        description = "The `cursor` of the next page. Null on the last."
        next_schema = {"type": ["string", "null"], "description": description}
        properties = {"results": schema, "next": next_schema}
        return {"type": "object", "properties": properties, "required": list(properties)}


class NewestFirstPagination(CursorPagination):
    ordering, cursor_lookup = "-pk", "pk__lt"


class SequencePagination(CursorPagination):
    """For a list in memory. The cursor is an index."""

    def get_page(self, items: Sequence[Any], cursor: int, limit: int) -> list[Any]:  # type: ignore[override]
        end = cursor + limit
        self.next_cursor = end if end < len(items) else None
        return list(items[cursor:end])
