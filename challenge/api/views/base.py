from functools import cached_property
from typing import Any, NoReturn, cast

from rest_framework import generics, serializers
from rest_framework.exceptions import MethodNotAllowed, NotFound, ParseError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from challenge.api import fields
from challenge.api.exceptions import BodyTooLarge
from challenge.api.pagination import PageQuerySerializer
from challenge.api.serializers.base import RequestSerializer
from challenge.courses.models import Course
from challenge.tokens.actions import Bearer

MAX_BODY_MEGABYTES = 10


class CourseAPIView(APIView):
    """An endpoint scoped to the course of the request's token."""

    http_method_names = ["get", "post", "put", "delete"]
    id_field: fields.StrictField = fields.IntegerField(
        min_value=0, max_value=2**63 - 1, help_text="The id that Hintwise gave it."
    )
    throttle_scopes: dict[str, str] = {}
    """By method. The default is `general`."""
    extra_error_statuses: dict[str, list[int]] = {}
    """By method, for the schema."""
    has_list_body = False

    @property
    def course(self) -> Course:
        return cast(Bearer, self.request.auth).course

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "id" in kwargs and request.method in self.allowed_methods:
            try:
                self.id_field.run_validation(kwargs["id"])
            except serializers.ValidationError as error:
                raise serializers.ValidationError({"id": error.detail}) from None

    def validate_body(
        self, serializer_class: type[RequestSerializer], *, many: bool = False
    ) -> Any:
        content_length = self.request.META.get("CONTENT_LENGTH") or ""
        if not (content_length.isdecimal() and len(content_length) <= 20 and int(content_length)):
            raise ParseError("Send a JSON body, with a Content-Length header.")
        if int(content_length) > MAX_BODY_MEGABYTES * 2**20:
            raise BodyTooLarge(f"A body may be at most {MAX_BODY_MEGABYTES} MB. Send it in parts.")
        self.has_list_body = many
        return serializer_class(many=many).run_validation(self.request.data)

    def http_method_not_allowed(self, request: Request, *args: Any, **kwargs: Any) -> NoReturn:  # type: ignore[override]
        raise MethodNotAllowed("", f"This address takes {', '.join(self.allowed_methods)}.")

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


class CourseListAPIView(CourseAPIView, generics.ListAPIView[Any]):
    query_serializer_class: type[PageQuerySerializer] = PageQuerySerializer

    @cached_property
    def query(self) -> Any:
        """Return the validated query parameters of the request."""
        serializer = self.query_serializer_class(context={"is_query": True})
        return serializer.run_validation(self.request.query_params.dict())


class NotFoundView(CourseAPIView):
    """An unknown URL also requires a token, and responds in JSON."""

    schema = None
    http_method_names = ["get", "post", "put", "patch", "delete", "head", "options"]

    def get(self, request: Request, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotFound("There is no such address. They are all listed at /api/docs/.")

    post = put = patch = delete = options = get  # type: ignore[assignment]
