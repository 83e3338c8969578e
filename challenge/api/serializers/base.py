from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers
from rest_framework.fields import empty

from challenge.api.exceptions import ERROR_TYPES
from challenge.api.fields import convert_value

MAX_ROW_COUNT = 5_000

Serializer = serializers.Serializer[Any]


class RequestSerializer(Serializer):
    """Rejects unknown fields, and orders errors as the fields occur in the request."""

    def run_validation(self, data: Any = empty) -> Any:
        if data is not empty:
            convert_value(data, dict)
        return super().run_validation(data)

    def to_internal_value(self, data: dict[str, Any]) -> Any:
        errors: dict[str, Any] = {
            name: ["There is no such field."] for name in data if name not in self.fields
        }
        try:
            validated_data = super().to_internal_value(data)
        except serializers.ValidationError as error:
            errors.update(error.detail)  # type: ignore[arg-type]
        if errors:
            ordered_errors = {name: errors[name] for name in data if name in errors}
            raise serializers.ValidationError(ordered_errors | errors)
        return validated_data


class BulkSerializer(serializers.ListSerializer[Any]):
    """Validates all rows in one msgspec call: a serializer per row costs more than storing it.

    The child serializer runs only if that call fails, so it must accept every value that the
    `json_type` of its fields accepts.
    """

    child: RequestSerializer

    def run_validation(self, data: Any = empty) -> Any:
        length_constraints = msgspec.Meta(min_length=1, max_length=MAX_ROW_COUNT)
        rows = convert_value(data, Annotated[list[Any], length_constraints])
        row_type = self._build_row_type()
        try:
            structs = msgspec.convert(rows, list[row_type])  # type: ignore[valid-type]
        except msgspec.ValidationError:
            return [self._validate_row(index, row) for index, row in enumerate(rows)]
        return [
            {
                name: value
                for name, value in msgspec.structs.asdict(struct).items()
                if value is not empty
            }
            for struct in structs
        ]

    def _build_row_type(self) -> type[msgspec.Struct]:
        child_fields: dict[str, Any] = dict(self.child.fields)
        struct_fields = [
            (name, field.json_type) if field.required else (name, field.json_type, field.default)
            for name, field in child_fields.items()
        ]
        return msgspec.defstruct("Row", struct_fields, kw_only=True, forbid_unknown_fields=True)

    def _validate_row(self, index: int, row: Any) -> Any:
        try:
            return self.child.run_validation(row)
        except serializers.ValidationError as error:
            raise serializers.ValidationError({index: error.detail}) from None


class DataclassField(serializers.Field[Any, Any, Any, Any]):
    """A result of the `mining` library, whose fields are documented as JSON keys."""

    def __init__(self, value_type: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.value_type = value_type

    def to_representation(self, value: object) -> Any:
        return msgspec.to_builtins(value)


class ErrorDetailSerializer(Serializer):
    code = serializers.ChoiceField(
        [error_type.code for error_type in ERROR_TYPES.values()],
        help_text="For programs. There is one for each status.",
    )
    message = serializers.CharField(help_text="For people.")
    field = serializers.CharField(allow_null=True, help_text="The invalid field, if there is one.")
    row = serializers.IntegerField(
        allow_null=True, help_text="Its row, from 1, if you sent a list."
    )


class ErrorSerializer(Serializer):
    error = ErrorDetailSerializer()


def add_example[S: type[RequestSerializer]](**body: object) -> Callable[[S], S]:
    """Show `body` as the serializer's example request in the reference."""
    return extend_schema_serializer(examples=[OpenApiExample("Example", body, request_only=True)])
