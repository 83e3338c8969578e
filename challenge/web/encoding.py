"""Form field that shows an uploaded file's encoding and lets the user select another."""

from django import forms

from challenge.common.decoding import ENCODING_LABELS, get_encoding_label


def create_encoding_field(used_encoding: str) -> forms.ChoiceField:
    label = get_encoding_label(used_encoding)
    return forms.ChoiceField(
        label="Encoding",
        choices=(ENCODING_LABELS | {used_encoding: label}).items(),
        initial=used_encoding,
        required=False,
        help_text=f"The file is not Unicode, and was read as {label}. "
        "If names look wrong, choose another encoding.",
    )
