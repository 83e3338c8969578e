"""Form fields and the base form of the authoring pages."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.utils.text import slugify

from challenge.common.exceptions import UserError
from challenge.courses.course_format import values
from challenge.courses.course_format.files import MAX_TEXT_FILE_KB
from judge.outputs import normalize_newlines


class MultilineField(forms.CharField):
    """Normalizes the browser's CRLF line endings before `max_length` is checked."""

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")


class SourceField(MultilineField):
    """A text area that preserves whitespace, for code and Markdown."""

    def __init__(self, label: str, editor: str = "", **options: Any) -> None:
        attrs = {"data-editor": editor} if editor else {"class": "code", "rows": "3"}
        widget = forms.Textarea(attrs | {"spellcheck": "false", "autocapitalize": "off"})
        options.setdefault("required", False)
        super().__init__(label=label, widget=widget, strip=False, **options)

    def to_python(self, value: Any) -> str:
        text = super().to_python(value)
        if len(text.encode()) > MAX_TEXT_FILE_KB * 1024:
            raise forms.ValidationError(f"This may be at most {MAX_TEXT_FILE_KB} KB.")
        return text


def create_slug_field() -> forms.SlugField:
    return forms.SlugField(
        label="Short name",
        max_length=values.MAX_SLUG_LENGTH,
        required=False,
        help_text="For the web address. Leave it blank to have one made from the title.",
    )


def resolve_slug(raw_slug: str, title: str) -> str:
    slug = raw_slug or slugify(title)[: values.MAX_SLUG_LENGTH]
    if not slug.strip("-_"):
        raise UserError("Give a short name, with letters a to z or digits.", "slug")
    return slug


def parse_field_value[T](parse_value: Callable[[object], T], value: object) -> T:
    """Call a course format parser on `value`, converting ValueError to ValidationError."""
    try:
        return parse_value(value)
    except ValueError as error:
        raise forms.ValidationError(str(error)) from error


class EditForm(forms.Form):
    """A form with optimistic locking: `version` is a hash of `stored_value` at render time."""

    version = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(
        self, data: Mapping[str, Any] | None, stored_value: object, **options: Any
    ) -> None:
        super().__init__(None if data is None else dict(data.items()), **options)
        self.is_new = stored_value is None
        digest = hashlib.blake2b(repr(stored_value).encode(), digest_size=8)
        self.initial["version"] = digest.hexdigest()
        if not self.is_new:
            del self.fields["slug"]

    def check_version(self) -> None:
        if not self.is_new and self.cleaned_data["version"] != self.initial["version"]:
            self.data = {**self.data, "version": self.initial["version"]}
            raise UserError(
                "Someone else changed this after you opened it. Open it in another tab to see "
                "their version, or save again to replace it with yours."
            )
