"""Freezes the measurements behind the results of experiments that have already ended.

The stored marks are kept as they are. The new columns are computed from the times of submissions
and hints, which edits to the course do not change.
"""

from collections import defaultdict
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations
from django.db.models import Count, F, Q

WEEK = timedelta(weeks=1)
HINT_FILTERS = {
    "hints_followed": Q(followed=True),
    "hints_rated": Q(helpful__isnull=False),
    "hints_helpful": Q(helpful=True),
    "hints_in_arm": Q(policy=F("arm")),
}


def freeze_ended_experiments(apps: Any, schema_editor: Any) -> None:
    experiments = apps.get_model("experiments", "Experiment").objects
    for experiment in experiments.filter(analysed_at__gte=F("ended_at")).exclude(drawn_at=None):
        submissions = apps.get_model("submissions", "Submission").objects.filter(
            course_id=experiment.course_id, submitted_at__lt=experiment.ended_at
        )
        pending = submissions.filter(passed=None, status__in=["queued", "judging"])
        # The next analysis freezes an experiment that still awaits a verdict.
        if not (experiment.stale_since and pending.exists()):
            week_starts = get_week_starts(experiment)
            freeze_measurements(apps, experiment, get_week_masks(submissions, week_starts))
            experiment.stored_scope = get_question_counts(experiment) | {
                "week_count": len(week_starts)
            }
            experiment.save(update_fields=["stored_scope"])


def get_week_starts(experiment: Any) -> list[Any]:
    local_start = experiment.starts_at.astimezone(ZoneInfo(experiment.course.timezone))
    start = local_start + timedelta(days=experiment.run_in_days)
    starts = [experiment.drawn_at]
    while (start := start + WEEK) <= experiment.ended_at - timedelta(days=1):
        if start > experiment.drawn_at:
            starts.append(start)
    return starts


def get_week_masks(submissions: Any, week_starts: list[Any]) -> dict[int, int]:
    masks: dict[int, int] = defaultdict(int)
    for week, start in reversed(list(enumerate(week_starts))):
        active = submissions.filter(submitted_at__gte=start)
        for student_id in active.values_list("enrolment_id", flat=True).distinct():
            masks[student_id] |= 1 << week
        submissions = submissions.filter(submitted_at__lt=start)
    return masks


def get_question_counts(experiment: Any) -> dict[str, int]:
    if results := experiment.stored_results:
        practice_count, exam_count = results["practice_questions"], results["exam_questions"]
    else:
        # An erasure has just discarded the results.
        slugs = experiment.logged_questions or []
        exam_count = sum(slug.endswith(" (exam)") for slug in slugs)
        practice_count = len(slugs) - exam_count
    return {"practice_count": practice_count, "exam_count": exam_count}


def count_hints(apps: Any, experiment: Any) -> dict[int, dict[str, int]]:
    period = (experiment.drawn_at, experiment.ended_at)
    shown = Q(status="shown", shown_at__range=period)
    withheld = Q(status="withheld", created_at__range=period)
    filters = {name: shown & condition for name, condition in HINT_FILTERS.items()}
    filters["hints_withheld"] = withheld
    rows = (
        apps.get_model("submissions", "HintDecision")
        .objects.filter(shown | withheld, question__course_id=experiment.course_id)
        .values("enrolment_id")
        .annotate(**{name: Count("id", filter=condition) for name, condition in filters.items()})
    )
    return {row.pop("enrolment_id"): row for row in rows}


def freeze_measurements(apps: Any, experiment: Any, week_masks: dict[int, int]) -> None:
    hint_counts = count_hints(apps, experiment)
    unit_arms = dict(experiment.units.values_list("key", "arm"))
    measurements = apps.get_model("experiments", "Measurement").objects.filter(
        participant__experiment=experiment
    )
    for measurement in list(measurements.select_related("participant__enrolment")):
        student, arm = measurement.participant.enrolment, measurement.participant.arm
        group_id = {"school": student.school_id, "class": student.classroom_id}.get(experiment.unit)
        unit_key = f"{experiment.unit}-{group_id}" if group_id else f"student-{student.pk}"
        measurements.model.objects.filter(pk=measurement.pk).update(
            is_frozen=True,
            active_week_mask=week_masks[student.pk],
            has_moved=unit_arms.get(unit_key, arm) != arm,
            **hint_counts.get(student.pk, {}),
        )


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0002_frozen_measurements"),
        ("submissions", "0002_searches_waiting"),
    ]

    operations = [migrations.RunPython(freeze_ended_experiments, migrations.RunPython.noop)]
