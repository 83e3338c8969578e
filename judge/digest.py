"""Identifies a spec, so that a stored verdict can be recognized as current or outdated."""

import hashlib
from dataclasses import fields, is_dataclass

import msgspec

from judge.spec import Case, CaseKind, Limits, Spec

REQUIRED_KEYS: dict[type, tuple[str, ...]] = {
    Spec: ("cases", "prelude", "forbidden", "limits", "comparison"),
    Case: ("name", "given", "expected", "is_call"),
    Limits: ("cpu_seconds", "memory_mb", "output_kb", "disk_mb"),
}
"""Stored digests depend on these keys and their order. Never change them."""
KINDS_ENCODED_BY_IS_CALL = (CaseKind.STDIN, CaseKind.CALL)


def compute_spec_digest(spec: Spec) -> str:
    """Hash `spec`. A field not in `REQUIRED_KEYS` is included only if it is not the default."""
    return hashlib.blake2b(
        msgspec.json.encode(_canonicalize_value(spec)), digest_size=8
    ).hexdigest()


def _canonicalize_value(value: object) -> object:
    if isinstance(value, tuple):
        return [_canonicalize_value(item) for item in value]
    if not is_dataclass(value):
        return value
    keys = [key for cls in REQUIRED_KEYS if isinstance(value, cls) for key in REQUIRED_KEYS[cls]]
    for field in fields(value):
        default = field.default_factory() if callable(field.default_factory) else field.default
        if field.name not in keys and getattr(value, field.name) != default:
            keys.append(field.name)
    if isinstance(value, Case) and value.kind in KINDS_ENCODED_BY_IS_CALL and "kind" in keys:
        keys.remove("kind")
    return {key: _canonicalize_value(getattr(value, key)) for key in keys}
