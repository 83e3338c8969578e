"""The registry of hint policies. Each maps a `Situation` to a `Decision`."""

from collections.abc import Callable, Mapping

from hints.hint import Decision
from hints.policies import adaptive, classic, fixed
from hints.situation import Situation

POLICIES: Mapping[str, Callable[[Situation], Decision]] = {
    "none": fixed.decide_no_hint,
    "static": fixed.decide_static_hint,
    "classic": classic.decide_hint,
    "adaptive": adaptive.decide_hint,
}
