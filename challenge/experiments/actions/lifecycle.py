"""An experiment's state transitions: planned, started, randomized, ended. Each is idempotent."""

import logging
import secrets
from dataclasses import asdict
from datetime import datetime, timedelta
from textwrap import shorten

import msgspec
from django.db import transaction
from django.db.models import Q

from challenge.common.exceptions import UserError
from challenge.courses.models import Course, Enrolment
from challenge.experiments.messages import format_time
from challenge.experiments.models import Experiment, Stage
from challenge.experiments.plans import Plan, validate_end, validate_plan
from challenge.experiments.queries.scope import (
    describe_missing_outcome,
    get_counted_questions,
    get_outcome_scope,
)
from challenge.jobs import Queue, enqueue_task
from challenge.nightly.queries import get_current_snapshot
lazy from challenge.experiments.actions.randomization import randomize_arms
lazy from challenge.experiments.actions.results import refresh_results
lazy from challenge.experiments.queries.planning import assess_plan

logger = logging.getLogger(__name__)

INTERIM_RESULTS_INTERVAL = timedelta(hours=6)
PLAN_FROZEN_MESSAGE = "The plan was frozen when the experiment started."


@transaction.atomic
def save_plan(
    course: Course, plan: Plan, now: datetime, draft: Experiment | None = None
) -> Experiment:
    if draft and _lock_experiment(draft).stage != Stage.DRAFT:
        raise UserError(PLAN_FROZEN_MESSAGE)
    fields = asdict(plan) | {"arms": list(plan.arms), "planned_end": plan.ends_at}
    experiment = Experiment(pk=draft.pk if draft else None, course=course, **fields)
    validate_plan(experiment, now)
    experiment.save()
    return experiment


@transaction.atomic
def discard_draft(draft: Experiment) -> None:
    if _lock_experiment(draft).stage != Stage.DRAFT:
        raise UserError("An experiment that has started stays on record.")
    draft.delete()


@transaction.atomic
def start_experiment(
    experiment: Experiment, now: datetime, teacher: Enrolment | None = None, seed: int | None = None
) -> None:
    # Lock the course row to serialize concurrent starts of different drafts.
    Course.objects.select_for_update().get(pk=experiment.course_id)
    if _lock_experiment(experiment).stage != Stage.DRAFT:
        raise UserError("This experiment has already started.")
    if errors := assess_plan(experiment, now).errors:
        raise UserError(" ".join(errors))
    experiment.stage = Stage.SCHEDULED
    experiment.seed = secrets.randbits(48) if seed is None else seed
    experiment.save()
    experiment.events.create(
        at=now, teacher=teacher, text="Started the experiment and froze its plan."
    )
    _begin_run_in(experiment, now)
    _log_counted_questions(experiment, now)


@transaction.atomic
def change_end(
    experiment: Experiment, ends_at: datetime, reason: str, now: datetime, teacher: Enrolment | None
) -> None:
    _require_in_progress(experiment, now)
    if ends_at <= now:
        raise UserError("Choose a time in the future, or stop the experiment.", "ends_at")
    validate_end(experiment, ends_at)
    if ends_at == experiment.ends_at:
        raise UserError("That is already the end.", "ends_at")
    if ends_at < experiment.ends_at and (
        error_message := describe_missing_outcome(experiment, ends_at)
    ):
        raise UserError(error_message, "ends_at")
    zone = experiment.course.zone
    old_end_text, new_end_text = format_time(experiment.ends_at, zone), format_time(ends_at, zone)
    event_text = f"Moved the end from {old_end_text} to {new_end_text}. Reason: {reason}"
    experiment.events.create(at=now, teacher=teacher, text=event_text, changes_plan=True)
    experiment.ends_at = ends_at
    experiment.save(update_fields=["ends_at"])


@transaction.atomic
def stop_experiment(
    experiment: Experiment, reason: str, now: datetime, teacher: Enrolment | None = None
) -> None:
    """End `experiment` early, which immediately restores the course's policy for all students."""
    _require_in_progress(experiment, now)
    _log_counted_questions(experiment, now)
    text = f"Stopped early. Reason: {reason}"
    experiment.events.create(at=now, teacher=teacher, text=text, changes_plan=True)
    _end_experiment(experiment, Stage.STOPPED, now)
    _request_results(experiment, now)


def request_interim_results(experiment: Experiment, now: datetime) -> None:
    if experiment.stage == Stage.RUNNING and not experiment.stale_since:
        _request_results(experiment, now)


def _request_results(experiment: Experiment, now: datetime) -> None:
    if Experiment.objects.filter(pk=experiment.pk).exclude(drawn_at=None).update(stale_since=now):
        enqueue_task("experiments.advance", queue=Queue.BATCH)


def advance_experiments(now: datetime) -> None:
    pending_experiments = Experiment.objects.filter_in_progress() | Experiment.objects.filter(
        ~Q(stale_since=None)
    )
    for experiment in pending_experiments:
        try:
            advance_experiment(experiment, now)
        except Exception:
            # The next periodic run retries. One failure must not block the other experiments.
            logger.exception("Could not advance experiment %s", experiment.pk)


def advance_experiment(experiment: Experiment, now: datetime) -> None:
    """Apply every state transition that is due at `now`, and refresh `experiment` in place."""
    with transaction.atomic():
        _begin_run_in(_lock_experiment(experiment), now)
        _log_counted_questions(experiment, now)
        if experiment.is_in_progress and now >= experiment.ends_at:
            is_randomized = experiment.drawn_at is not None
            text = (
                "Reached its end."
                if is_randomized
                else "Reached its end before the arms were drawn."
            )
            experiment.events.create(at=experiment.ends_at, text=text)
            _end_experiment(
                experiment, Stage.FINISHED if is_randomized else Stage.STOPPED, experiment.ends_at
            )

    if experiment.stage == Stage.RUN_IN and now >= experiment.run_in_ends_at:
        try:
            randomize_arms(experiment, now)
        except UserError as error:
            stop_experiment(experiment, f"Too few took part in the run-in. {error}", now)
        experiment.refresh_from_db()

    # `analysed_at` is in the future after the clock is set back.
    results_age = abs(now - (experiment.analysed_at or now))
    is_overdue = experiment.stage == Stage.RUNNING and results_age >= INTERIM_RESULTS_INTERVAL
    if experiment.stale_since or is_overdue:
        refresh_results(experiment, now)
        experiment.refresh_from_db()


def _lock_experiment(experiment: Experiment) -> Experiment:
    experiment.refresh_from_db(from_queryset=Experiment.objects.select_for_update())
    return experiment


def _require_in_progress(experiment: Experiment, now: datetime) -> None:
    if not _lock_experiment(experiment).is_in_progress or now >= experiment.ends_at:
        raise UserError("This experiment is not under way.")


def _begin_run_in(experiment: Experiment, now: datetime) -> None:
    if experiment.stage != Stage.SCHEDULED or now < experiment.starts_at:
        return
    experiment.stage = Stage.RUN_IN
    experiment.course_policy = experiment.course.policy
    experiment.give_up_point = get_current_snapshot(experiment.course).findings.give_up_point.mean
    experiment.save(update_fields=["stage", "course_policy", "give_up_point"])
    frozen_settings_text = (
        f"policy ({experiment.course_policy}) and give-up point ({experiment.give_up_point:.1f})"
    )
    experiment.events.create(
        at=now, text=f"Began the run-in, and froze the course's {frozen_settings_text}."
    )


def _log_counted_questions(experiment: Experiment, now: datetime) -> None:
    """Log an event if the counted questions of `experiment` differ from `logged_questions`."""
    if not experiment.is_in_progress:
        return
    questions = get_counted_questions(experiment, experiment.planned_end)
    current_slugs = sorted(question.slug + " (exam)" * question.exam for question in questions)
    if current_slugs == experiment.logged_questions:
        return
    if experiment.logged_questions is not None:
        old_slugs, new_slugs = set(experiment.logged_questions), set(current_slugs)
        slugs_by_verb = {"Added": new_slugs - old_slugs, "Removed": old_slugs - new_slugs}
        descriptions = (
            f"{verb}: {shorten(', '.join(sorted(slugs)), 300, placeholder=' and more')}."
            for verb, slugs in slugs_by_verb.items()
            if slugs
        )
        text = " ".join(["The questions that count changed.", *descriptions])
        experiment.events.create(at=now, text=text, changes_plan=True)
    experiment.logged_questions = current_slugs
    experiment.save(update_fields=["logged_questions"])


def _end_experiment(experiment: Experiment, stage: Stage, ended_at: datetime) -> None:
    experiment.stage, experiment.ended_at = stage, ended_at
    if experiment.drawn_at:
        experiment.stale_since = ended_at
        experiment.stored_scope = msgspec.to_builtins(get_outcome_scope(experiment, ended_at))
    experiment.save(update_fields=["stage", "ended_at", "stale_since", "stored_scope"])
