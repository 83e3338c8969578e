"""Decodes a file's bytes as Unicode or, if they are not, as a legacy encoding."""

import codecs
from typing import NamedTuple

lazy from bs4.dammit import UnicodeDammit

from challenge.common.exceptions import UserError

DEFAULT_ENCODING = "cp1252"
ENCODING_LABELS = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (MS-DOS)",
}


class DecodedText(NamedTuple):
    text: str
    encoding: str | None
    """The legacy encoding that was used, or None if the bytes were Unicode."""


def normalize_encoding(encoding: str) -> str:
    """Return Python's canonical name for `encoding`, such as cp1250 for Windows-1250."""
    try:
        # Unlike `codecs.lookup`, this rejects codecs that are not text encodings, such as hex.
        "a".encode(encoding)
    except LookupError, ValueError:
        raise UserError(
            f'"{encoding}" is not a known encoding. Examples: cp1250, cp1251, shift_jis.',
            "encoding",
        ) from None
    return codecs.lookup(encoding).name


def get_encoding_label(encoding: str) -> str:
    return ENCODING_LABELS.get(encoding, encoding)


def decode_text(content: bytes, encoding: str | None = None, name: str = "The file") -> DecodedText:
    """Decode `content`. `encoding` applies only if it is not UTF-8 and has no byte-order mark."""
    legacy_encoding = normalize_encoding(encoding or DEFAULT_ENCODING)
    if not content:
        # UnicodeDammit logs a warning for empty input.
        return DecodedText("", None)
    decoding_result = UnicodeDammit(content, user_encodings=["utf-8", legacy_encoding])
    used_encoding = normalize_encoding(decoding_result.original_encoding or legacy_encoding)
    is_unicode = (
        used_encoding.startswith("utf") and not decoding_result.contains_replacement_characters
    )
    if encoding and not is_unicode and used_encoding != legacy_encoding:
        label = get_encoding_label(legacy_encoding)
        raise UserError(f"{name} is not valid {label} text. Choose another encoding.", "encoding")
    return DecodedText(decoding_result.unicode_markup or "", None if is_unicode else used_encoding)


def decode_bytes(content: bytes, encoding: str | None = None) -> str:
    return decode_text(content, encoding).text
