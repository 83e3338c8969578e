"""drf-spectacular extensions: authentication, errors, parameters and dataclass fields."""

from functools import cache
from typing import Any

import msgspec
from drf_spectacular import openapi
from drf_spectacular.extensions import (
    OpenApiAuthenticationExtension,
    OpenApiSerializerFieldExtension,
)
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import OpenApiParameter

from challenge.api.authentication import TokenAuthentication
from challenge.api.exceptions import ERROR_TYPES, build_error_body
from challenge.api.serializers.base import (
    MAX_ROW_COUNT,
    BulkSerializer,
    DataclassField,
    ErrorSerializer,
)

type Schema = dict[str, Any]

COMPONENT_REFERENCE = "#/components/schemas/{name}"
_dataclass_components: dict[str, Schema] = {}


@cache
def build_openapi_document() -> Schema:
    return dict(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


def build_error_response(status: int) -> Schema:
    code, description = ERROR_TYPES[status]
    content = {
        "schema": {"$ref": COMPONENT_REFERENCE.format(name="Error")},
        "examples": {code: {"value": build_error_body(status, description)}},
    }
    return {"description": description, "content": {"application/json": content}}


def add_dataclass_components(result: Schema, **context: Any) -> Schema:
    components = result["components"]["schemas"]
    if collisions := components.keys() & _dataclass_components.keys():
        raise ValueError(f"A serializer and a dataclass share a name: {sorted(collisions)}")
    result["components"]["schemas"] = dict(sorted((components | _dataclass_components).items()))
    return result


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> Schema:
        return {"type": "http", "scheme": "bearer", "description": "A course's API token."}


class DataclassFieldExtension(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = DataclassField

    def map_serializer_field(self, auto_schema: openapi.AutoSchema, direction: str) -> Schema:
        (schema,), components = msgspec.json.schema_components(
            [self.target.value_type], ref_template=COMPONENT_REFERENCE
        )
        _dataclass_components.update(components)
        return schema


class AutoSchema(openapi.AutoSchema):
    """Adds what `CourseAPIView` does for every endpoint."""

    view: Any

    def get_tags(self) -> list[str]:
        return [self.view.__module__.rpartition(".")[2].capitalize()]

    def get_override_parameters(self) -> list[Any]:
        parameters: list[Any] = []
        if "{id}" in self.path:
            field = self.view.id_field
            schema = msgspec.json.schema(field.json_type)
            parameters.append(OpenApiParameter("id", schema, "path", description=field.help_text))
        if self.method == "GET" and hasattr(self.view, "query_serializer_class"):
            parameters.append(self.view.query_serializer_class)
        return parameters

    def get_operation(self, *args: Any, **kwargs: Any) -> Schema | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        error_statuses = {400, 401, 429, *self.view.extra_error_statuses.get(self.method, ())}
        if "{id}" in self.path:
            error_statuses.add(404)
        if request_body := operation.get("requestBody"):
            error_statuses |= {413, 415}
            request_body["required"] = True
            if isinstance(self.get_request_serializer(), BulkSerializer):
                schema = request_body["content"]["application/json"]["schema"]
                schema.update(minItems=1, maxItems=MAX_ROW_COUNT)
        self.resolve_serializer(ErrorSerializer(), "response")
        for status in sorted(error_statuses):
            operation["responses"][str(status)] = build_error_response(status)
        return operation
