"""Create and update hint decisions, and record clicks and ratings."""

from datetime import datetime, timedelta
from typing import Any

import msgspec
from django.db import transaction

from challenge.common.exceptions import UserError
from challenge.common.sql import fetch_instance, update_rows
from challenge.common.sqlite import insert_if_valid
from challenge.courses.models import Enrolment, Policy
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.hinting.queries.links import ShownHint, get_shown_hint, resolve_hint_links
from challenge.hinting.queries.situations import (
    History,
    PolicyContext,
    build_decision_key,
    build_situation,
    get_policy_context,
    load_history,
)
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions.actions.diagnosing import request_current_search
from challenge.submissions.diagnosis.columns import compute_question_digest
from challenge.submissions.models import Diagnosis, HintClick, HintDecision, HintStatus
from challenge.submissions.models.hints import ReplacedHint
from challenge.submissions.queries.diagnoses import is_outdated, is_searching
from hints.hint import Decision, Hint
from hints.policies import POLICIES

SEARCH_WAIT_TIMEOUT = timedelta(seconds=2)


def resolve_current_hint(
    enrolment: Enrolment,
    question: QuestionSummary,
    now: datetime,
    *,
    rung: int = 0,
    can_poll: bool = True,
) -> HintDecision | None:
    """Return the offered or shown decision, creating it if needed. Repeated calls are idempotent.

    `rung` requests that rung; a call advances by at most one. With `can_poll`, the caller polls
    while `is_preparing`, so the hint can wait for the search. Content shown before the search
    finished, or before the question changed, is recomputed.
    """
    if question.exam:
        return None
    policy_context = get_policy_context(enrolment, now)
    history = load_history(enrolment, question.id)
    if history.has_passed:
        return None
    decision = _get_or_create_decision(enrolment, question, history, policy_context, now)
    if decision is None or decision.status == HintStatus.WITHHELD:
        return None

    question_body = get_catalogue(enrolment.course).get_body(question.id)

    def decide_content(diagnosis: Diagnosis | None) -> dict[str, Any]:
        return _build_content_columns(
            enrolment, _apply_policy(enrolment, question, history, policy_context, diagnosis, now)
        ) | {
            "is_provisional": bool(diagnosis and not diagnosis.searched),
            "spec_digest": compute_question_digest(question_body) if diagnosis else "",
        }

    # Refresh the content before the rung advances, so that only displayed rungs are recorded as
    # replaced.
    needs_new_content = is_outdated(decision, question_body)
    if decision.submission_id and (needs_new_content or decision.is_provisional):
        diagnosis = request_current_search(decision.submission_id, question_body)
        if needs_new_content or (diagnosis and diagnosis.searched):
            _replace_content(decision, decide_content(diagnosis), now)

    if decision.rung == 0 and rung:
        _advance_rung(decision, opened_at=now)
    elif decision.status == HintStatus.SHOWN and decision.rung < min(rung, decision.hint.rungs):
        _advance_rung(decision)

    if decision.is_preparing:
        submission_id = decision.submission_id
        diagnosis = request_current_search(submission_id, question_body) if submission_id else None
        can_wait = can_poll and now - (decision.opened_at or now) < SEARCH_WAIT_TIMEOUT
        if not (can_wait and diagnosis and is_searching(diagnosis)):
            changes = decide_content(diagnosis) | {"status": HintStatus.SHOWN, "shown_at": now}
            _update_decision(decision, changes, "status = 'offered'")
    return decision


@transaction.atomic
def follow_link(decision: HintDecision, target: str, slug: str, now: datetime) -> str:
    """Record a click on a displayed topic or question link, and return its URL."""
    # A page that is still open may show content that has since been replaced.
    course = decision.enrolment.course
    hints = [_get_displayed_hint(decision, now)]
    hints += [
        resolve_hint_links(replaced_hint.hint, replaced_hint.rung, course, now)
        for replaced_hint in decision.replaced_hints
    ]
    links = (
        link
        for hint in hints
        for link in {"topic": hint.topics, "question": hint.questions}.get(target, [])
    )
    url = next((link.url for link in links if link.slug == slug), None)
    if url is None:
        raise UserError(f"This hint has no link to that {target}.", "slug")
    HintClick.objects.create(decision=decision, target=target, slug=slug)
    HintDecision.objects.filter(pk=decision.pk).update(followed=True)
    return url


def rate_hint(decision: HintDecision, is_helpful: bool, now: datetime) -> None:
    _get_displayed_hint(decision, now)
    decision.helpful = is_helpful
    decision.save(update_fields=["helpful"])


def _advance_rung(decision: HintDecision, **changes: object) -> None:
    """Increment `decision.rung` and write `changes`.

    The update is conditional on the current rung, so that concurrent requests increment it once.
    """
    changes["rung"] = decision.rung + 1
    update_rows(HintDecision, changes, "id = %s AND rung = %s", decision.pk, decision.rung)
    vars(decision).update(changes)


def _replace_content(decision: HintDecision, changes: dict[str, Any], now: datetime) -> None:
    displayed_hint = decision.hint.limit_to_rung(decision.rung)
    if displayed_hint != msgspec.convert(changes["content"], Hint).limit_to_rung(decision.rung):
        replaced_hint = msgspec.to_builtins(ReplacedHint(displayed_hint, decision.rung, now))
        changes["replaced_content"] = [*decision.replaced_content, replaced_hint]
    condition = "is_provisional = %s AND spec_digest = %s AND rung = %s"
    previous_values = decision.is_provisional, decision.spec_digest, decision.rung
    _update_decision(decision, changes, condition, *previous_values)


def _update_decision(
    decision: HintDecision, changes: dict[str, Any], condition: str, *parameters: object
) -> None:
    """Write `changes` to `decision` if the SQL `condition` holds, or else reload `decision`."""
    if update_rows(HintDecision, changes, f"id = %s AND {condition}", decision.pk, *parameters):
        vars(decision).update(changes)
    elif current_decision := fetch_instance(HintDecision, "id = %s", decision.pk):
        vars(decision).update(vars(current_decision))


def _find_decision(enrolment_id: int, question_id: int, key: str) -> HintDecision | None:
    condition = "enrolment_id = %s AND question_id = %s AND key = %s"
    return fetch_instance(HintDecision, condition, enrolment_id, question_id, key)


def _get_displayed_hint(decision: HintDecision, now: datetime) -> ShownHint:
    if decision.status != HintStatus.SHOWN:
        raise UserError("This hint has not been shown.")
    return get_shown_hint(decision, decision.enrolment.course, now)


def _get_or_create_decision(
    enrolment: Enrolment,
    question: QuestionSummary,
    history: History,
    policy_context: PolicyContext,
    now: datetime,
) -> HintDecision | None:
    policy = policy_context.deciding_policy
    # The adaptive policy keys on the first submission of the same code, so a duplicate reuses its
    # decision.
    submission_id = history.original_id if policy == Policy.ADAPTIVE else history.latest_id
    lookup_fields: dict[str, Any] = {
        "enrolment_id": enrolment.pk,
        "question_id": question.id,
        "key": build_decision_key(policy, policy_context.arm, submission_id),
    }
    if existing_decision := _find_decision(**lookup_fields):
        return existing_decision

    decision = _apply_policy(enrolment, question, history, policy_context, None, now)
    if decision.hint is None:
        return None
    fields = _build_content_columns(enrolment, decision) | {
        "submission_id": submission_id,
        "kind": decision.hint.kind,
        "policy": policy,
        "arm": policy_context.arm,
        "unasked": decision.opens_by_itself,
        "created_at": now,
        "status": HintStatus.WITHHELD if policy_context.is_control else HintStatus.OFFERED,
    }
    if decision.opens_by_itself and not policy_context.is_control:
        fields |= {"rung": 1, "opened_at": now}
        if not (decision.hint.is_ladder and history.has_code):
            fields |= {"status": HintStatus.SHOWN, "shown_at": now}
    new_decision = HintDecision(**lookup_fields, **fields)
    return new_decision if insert_if_valid(new_decision) else _find_decision(**lookup_fields)


def _apply_policy(
    enrolment: Enrolment,
    question: QuestionSummary,
    history: History,
    policy_context: PolicyContext,
    diagnosis: Diagnosis | None,
    now: datetime,
) -> Decision:
    situation = build_situation(enrolment, question, history, policy_context, diagnosis, now)
    return POLICIES[policy_context.deciding_policy](situation)


def _build_content_columns(enrolment: Enrolment, decision: Decision) -> dict[str, Any]:
    return {
        "content": msgspec.to_builtins(decision.hint),
        "reasons": list(decision.reasons),
        "snapshot_id": get_current_snapshot(enrolment.course).id,
    }
