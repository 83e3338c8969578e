"""Request fields that accept only their own JSON type.

DRF's fields would read `7` as a string and `"no"` as a boolean. These declare a msgspec type and
validate with it, so that a bulk body can be validated against the same types in one call.
"""

from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta
from rest_framework import serializers
from rest_framework.fields import empty

from challenge.submissions.programs.source import MAX_SOURCE_LENGTH

MAX_MESSAGE_LENGTH = 300


class Pattern(NamedTuple):
    regex: str
    message: str


# Python's $ also matches before a trailing newline.
_END = r"$(?!\n)"
ID = Pattern(
    rf"^(?!\.\.?$)(?!\s)[^\x00-\x1f\x7f]+(?<!\s){_END}",
    "An id has no control characters and no space at either end, and is not empty, . or ..",
)
LINE = Pattern(rf"^[^\x00-\x1f\x7f]*{_END}", "This must be one line, with no control characters.")
TEXT = Pattern(r"^[^\x00]*$", "This holds a null character, so it is not text.")
URL = Pattern(
    rf"^(https?://[^\x00-\x20\x7f/\\?#\[\]@][^\x00-\x20\x7f]*)?{_END}",
    "A link starts with http:// or https:// and has no spaces.",
)
WORD = Pattern(
    rf"^[A-Za-z0-9][A-Za-z0-9_-]*{_END}",
    "This starts with a letter or digit, and may go on with those, - and _.",
)


def convert_value(value: object, json_type: Any, *, strict: bool = True) -> Any:
    try:
        return msgspec.convert(value, json_type, strict=strict)
    except msgspec.ValidationError as error:
        raise serializers.ValidationError(f"{str(error)[:MAX_MESSAGE_LENGTH]}.") from None


class StrictField(serializers.Field[Any, Any, Any, Any]):
    value_type: Any

    @property
    def json_type(self) -> Any:
        return self.value_type | None if self.allow_null else self.value_type

    def run_validation(self, data: Any = empty) -> Any:
        if data is empty:
            return super().run_validation(data)
        return convert_value(data, self.json_type, strict=not self.context.get("is_query"))


class StringField(StrictField, serializers.RegexField):
    def __init__(self, pattern: Pattern, **kwargs: Any) -> None:
        super().__init__(regex=pattern.regex, allow_blank=True, **kwargs)
        self.pattern = pattern
        length_constraints = Meta(min_length=self.min_length, max_length=self.max_length)
        self.length_type: Any = Annotated[str, length_constraints]
        self.value_type = Annotated[str, length_constraints, Meta(pattern=pattern.regex)]

    def run_validation(self, data: Any = empty) -> Any:
        try:
            return super().run_validation(data)
        except serializers.ValidationError:
            if data is empty:
                raise
            # If the type and the length are valid, the pattern failed.
            convert_value(data, self.length_type)
            raise serializers.ValidationError(self.pattern.message) from None


class IdField(StringField):
    def __init__(self, max_length: int = 100, **kwargs: Any) -> None:
        super().__init__(ID, max_length=max_length, **kwargs)


class StudentIdField(IdField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(200, help_text="Your id for the student.", **kwargs)


class QuestionIdField(IdField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(help_text="Your id for the question.", **kwargs)


class TopicIdField(IdField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(help_text="A topic. `For Loops` means `for-loops`.", **kwargs)


class LineField(StringField):
    def __init__(self, max_length: int = 200, **kwargs: Any) -> None:
        super().__init__(LINE, max_length=max_length, **kwargs)


class TextField(StringField):
    """A program or statement. CRLF counts as one character, as it does in the editor."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(TEXT, max_length=MAX_SOURCE_LENGTH, **kwargs)

    def run_validation(self, data: Any = empty) -> Any:
        if isinstance(data, str) and len(data) > MAX_SOURCE_LENGTH:
            data = data.replace("\r\n", "\n")
        return super().run_validation(data)


class URLField(StringField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(URL, max_length=1000, **kwargs)

    def run_validation(self, data: Any = empty) -> Any:
        url = super().run_validation(data)
        try:
            # The pattern accepts a malformed host or port, which would break every hint's link.
            urlsplit(url).port  # noqa: B018
        except ValueError:
            raise serializers.ValidationError("This is not a web address.") from None
        return url


class IntegerField(StrictField, serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.value_type = Annotated[int, Meta(ge=kwargs["min_value"], le=kwargs["max_value"])]


class FloatField(StrictField, serializers.FloatField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.value_type = Annotated[float, Meta(ge=kwargs["min_value"], le=kwargs["max_value"])]


class BooleanField(StrictField, serializers.BooleanField):
    value_type = bool


class ChoiceField(StrictField, serializers.ChoiceField):
    def __init__(self, choices: tuple[str, ...], **kwargs: Any) -> None:
        super().__init__(choices=choices, **kwargs)
        self.value_type = Literal[choices]


class DateTimeField(StrictField, serializers.DateTimeField):
    value_type = Annotated[datetime, Meta(tz=True)]

    def run_validation(self, data: Any = empty) -> Any:
        try:
            return super().run_validation(data)
        except serializers.ValidationError:
            if not isinstance(data, str):
                raise
            message = "Write a time with its offset, as in 2026-09-07T10:15:00+01:00."
            raise serializers.ValidationError(message) from None


class ListField(serializers.ListField):
    child: Any

    @property
    def json_type(self) -> Any:
        return self._get_list_type(self.child.json_type)

    def run_validation(self, data: Any = empty) -> Any:
        if data is not empty:
            # The length is checked first, so that an oversized list is rejected quickly.
            convert_value(data, self._get_list_type(Any))
        return super().run_validation(data)

    def _get_list_type(self, item_type: Any) -> Any:
        length_constraints = Meta(min_length=self.min_length, max_length=self.max_length)
        return Annotated[list[item_type], length_constraints]


class TopicListField(ListField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(child=TopicIdField(), max_length=50, **kwargs)
