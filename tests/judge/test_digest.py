from dataclasses import dataclass, field, replace

import pytest

from judge import Case, CaseKind, Limits, Spec
from judge.digest import compute_spec_digest

SPEC = Spec(
    (Case("sample", "4\n", "8\n"), Case("é", 'f("\\")', "1.5", CaseKind.CALL)),
    "import math",
    ("eval",),
    Limits(0.5, 64, 16, 1),
    "float",
)


@dataclass(frozen=True)
class ExtendedLimits(Limits):
    max_threads: int = 64


@dataclass(frozen=True)
class ExtendedSpec(Spec):
    tolerance: float = 1e-6
    files: dict[str, str] = field(default_factory=dict)


def test_digests_stored_by_format_1_remain_valid():
    assert compute_spec_digest(Spec()) == "f0a34df15edb6871"
    assert compute_spec_digest(SPEC) == "53109faad4a3237d"


def test_added_field_changes_digest_only_when_not_default():
    extended_spec = ExtendedSpec(**vars(SPEC) | {"limits": ExtendedLimits(**vars(SPEC.limits))})
    assert compute_spec_digest(extended_spec) == compute_spec_digest(SPEC)
    variants = [
        extended_spec,
        replace(extended_spec, tolerance=0.1),
        replace(extended_spec, files={"data.txt": "1"}),
        replace(extended_spec, limits=replace(extended_spec.limits, max_threads=2)),
    ]
    assert len(set(map(compute_spec_digest, variants))) == len(variants)


@pytest.mark.parametrize("kind", [kind for kind in CaseKind if kind != CaseKind.STDIN])
def test_case_kind_changes_digest(kind):
    stdin_spec, other_spec = Spec((Case("1", "f()", "1"),)), Spec((Case("1", "f()", "1", kind),))
    assert compute_spec_digest(stdin_spec) != compute_spec_digest(other_spec)
