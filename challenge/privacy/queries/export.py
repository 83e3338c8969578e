"""Export all of a course's data about one student, with hidden cases and arms redacted."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import F, Model, Q

from challenge.courses.models import Enrolment, Extension
from challenge.courses.queries.catalogue import get_catalogue
from challenge.experiments import queries as experiments
from challenge.gradebook.models import Mention, Score
from challenge.nightly.models import Snapshot
from challenge.submissions.models import (
    Diagnosis,
    Draft,
    HintClick,
    HintDecision,
    MarkOverride,
    Progress,
    Run,
    Submission,
)
from judge import Verdict, for_student


@dataclass(frozen=True)
class Section:
    """An exported table. All columns are selected, so new columns are included automatically."""

    model: type[Model]
    enrolment_lookup: str = "enrolment"
    related_fields: dict[str, str] = field(default_factory=dict)


QUESTION_FIELDS = {"question_slug": "question__slug"}
SECTIONS = {
    "submissions": Section(Submission, related_fields=QUESTION_FIELDS),
    "diagnoses": Section(Diagnosis, "submission__enrolment"),
    "drafts": Section(Draft, related_fields=QUESTION_FIELDS),
    "runs": Section(Run, related_fields=QUESTION_FIELDS),
    "marks": Section(Progress, related_fields=QUESTION_FIELDS),
    "mark_changes": Section(MarkOverride, related_fields=QUESTION_FIELDS),
    "extensions": Section(Extension),
    "hints": Section(HintDecision, related_fields=QUESTION_FIELDS),
    "hint_clicks": Section(HintClick, "decision__enrolment"),
    "scores": Section(
        Score, related_fields={"assessment": "column__assessment", "item": "column__name"}
    ),
    "reports": Section(Mention, related_fields={"as_of": "report__as_of"}),
}
BLINDING_NOTE = (
    "This student is in an experiment that is still running. Their group, the hints decided since "
    "the groups were made and the diagnoses of their programs are left out, because they would "
    "show which group it is. An export made after the experiment ends includes them."
)


def export_student_data(student: Enrolment) -> dict[str, Any]:
    blinding_start = experiments.get_blinding_start(student)
    filters = _build_blinding_filters(blinding_start) if blinding_start else {}
    login_fields = student.user and {
        name: getattr(student.user, name) for name in ("username", "name", "email", "last_login")
    }
    student_export: dict[str, Any] = {
        "course": student.course.slug,
        "simulated": student.course.is_simulated,
        "student": student.external_id,
        "name": student.name,
        "school": student.school and student.school.name,
        "class": student.classroom and student.classroom.name,
        "joined_at": student.joined_at,
        "login": login_fields,
        "omitted": BLINDING_NOTE if blinding_start else None,
        **{
            name: _get_rows(section, student, filters.get(name, Q()))
            for name, section in SECTIONS.items()
        },
        "ability": _get_abilities(student),
        "experiments": experiments.get_participation_records(student),
    }
    for submission in student_export["submissions"]:
        # Redact the hidden cases from the verdict and the checkpoint.
        del submission["checkpoint"]
        stored_verdict = submission.pop("stored_verdict")
        submission["verdict"] = stored_verdict and for_student(
            msgspec.convert(stored_verdict, Verdict)
        )
    _redact_hidden_counterexamples(student, student_export)
    serialized_export: dict[str, Any] = msgspec.to_builtins(student_export)
    return serialized_export


def export_student_json(student: Enrolment) -> str:
    return msgspec.json.format(msgspec.json.encode(export_student_data(student))).decode()


def _redact_hidden_counterexamples(student: Enrolment, student_export: dict[str, Any]) -> None:
    """Redact each counterexample in `student_export` whose input has since become a hidden case."""
    catalogue = get_catalogue(student.course)
    question_ids = {row["id"]: row["question_id"] for row in student_export["submissions"]}
    records = [(question_ids.get(row["submission_id"]), row) for row in student_export["diagnoses"]]
    records += [(row["question_id"], row["content"]) for row in student_export["hints"]]
    for question_id, record in records:
        if question_id is None or not (counterexample := record.get("counterexample")):
            continue
        hidden_cases = (
            case for case in catalogue.get_body(question_id).spec.cases if not case.is_sample
        )
        if any(case.given.split() == counterexample["input"].split() for case in hidden_cases):
            # These fields may contain the counterexample.
            keys = record.keys() & {"counterexample", "message", "notice", "fields", "findings"}
            record.update(dict.fromkeys(keys))


def _build_blinding_filters(start_time: datetime) -> dict[str, Q]:
    """Return filters, by section, for the rows that do not depend on the student's arm."""
    return {
        "hints": Q(arm="") | Q(created_at__lt=start_time),
        "hint_clicks": Q(decision__arm="") | Q(decision__created_at__lt=start_time),
        # Only the adaptive policy refines a diagnosis, and it may refine one of any age.
        "diagnoses": Q(pk__in=[]),
    }


def _get_rows(section: Section, student: Enrolment, condition: Q) -> list[dict[str, Any]]:
    student_rows = section.model._default_manager.filter(
        condition, **{section.enrolment_lookup: student}
    )
    rows = student_rows.order_by("pk")
    return list(
        rows.annotate(**{name: F(path) for name, path in section.related_fields.items()}).values()
    )


def _get_abilities(student: Enrolment) -> list[dict[str, Any]]:
    snapshots = Snapshot.objects.filter(course_id=student.course_id)
    return [
        {"mined_at": mined_at, "group": ability}
        for mined_at, student_ids_by_ability in snapshots.values_list("mined_at", "abilities")
        for ability, student_ids in student_ids_by_ability.items()
        if student.pk in student_ids
    ]
