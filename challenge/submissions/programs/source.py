"""Validation, normalization and hashing of source code."""

import hashlib

from challenge.common.exceptions import UserError
from judge.outputs import normalize_newlines

MAX_SOURCE_LENGTH = 100_000


def normalize_source(text: str, field: str = "code") -> str:
    # Browsers and Windows editors send CRLF, which counts as one character.
    text = normalize_newlines(text)
    if len(text) > MAX_SOURCE_LENGTH:
        raise UserError(f"That is too long. The limit is {MAX_SOURCE_LENGTH:,} characters.", field)
    if "\0" in text:
        raise UserError("That holds a null character, so it is not text.", field)
    return text


def compute_source_digest(code: str) -> str:
    """Hash `code`, ignoring line endings and trailing whitespace. Line numbers are preserved."""
    if not code:
        return ""
    trimmed_code = "\n".join(line.rstrip() for line in code.rstrip().split("\n"))
    return hashlib.blake2b(trimmed_code.encode(errors="replace"), digest_size=8).hexdigest()
