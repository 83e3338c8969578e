"""Non-personalized policies, used as experiment baselines."""

from hints import timing
from hints.hint import Decision, Hint
from hints.policies.references import get_tagged_topics
from hints.situation import Situation


def decide_no_hint(situation: Situation) -> Decision:
    return Decision(None, (timing.get_empty_trigger().reason,))


def decide_static_hint(situation: Situation) -> Decision:
    trigger = timing.get_static_trigger(situation.failures, situation.findings.give_up_point.mean)
    if trigger.kind is None:
        return Decision(None, (trigger.reason,))
    hint = Hint(trigger.kind, get_tagged_topics(situation), authors_hint=situation.authors_hint)
    reasons = (trigger.reason, "Everyone gets the question's topics and its author's hint.")
    return Decision(hint, reasons, opens_by_itself=True)
