"""Conflict resolvers for tables that are unique per student and question, week or item.

After a resolver runs, the rows of `duplicate` can be reassigned to `student` without a conflict.
"""

from collections import defaultdict
from collections.abc import Callable
from textwrap import indent

from django.db.models import Model

from challenge.courses.models import Enrolment, Extension
from challenge.experiments.models import Participant
from challenge.gradebook.models import Score
from challenge.merging.actions.experiments import resolve_participations
from challenge.submissions.models import Draft, HintDecision, MarkOverride, Progress

OTHER_DRAFT_HEADING = "# Your draft from your other account:"


def resolve_drafts(student: Enrolment, duplicate: Enrolment) -> None:
    """Append each draft of `duplicate` as comments, unless it is identical or was submitted."""
    drafts_by_question = {draft.question_id: draft for draft in student.drafts.all()}
    for duplicate_draft in duplicate.drafts.filter(question_id__in=drafts_by_question):
        draft = drafts_by_question[duplicate_draft.question_id]
        matching_submissions = duplicate.submissions.filter(
            question_id=duplicate_draft.question_id, code=duplicate_draft.code
        )
        if not draft.code.strip():
            draft.code = duplicate_draft.code
        elif (
            duplicate_draft.code.strip() not in ("", draft.code.strip())
            and not matching_submissions.exists()
        ):
            draft.code = (
                f"{draft.code}\n\n{OTHER_DRAFT_HEADING}\n{indent(duplicate_draft.code, '# ')}"
            )
        draft.save(update_fields=["code"])
        duplicate_draft.delete()


def resolve_extensions(student: Enrolment, duplicate: Enrolment) -> None:
    """Merge the extensions of `duplicate` into `student`, keeping each week's later deadlines."""
    extensions_by_week = {extension.week: extension for extension in student.extensions.all()}
    for duplicate_extension in duplicate.extensions.filter(week__in=extensions_by_week):
        extension = extensions_by_week[duplicate_extension.week]
        for field_name in ("closes", "exam_closes"):
            times = filter(
                None, [getattr(extension, field_name), getattr(duplicate_extension, field_name)]
            )
            setattr(extension, field_name, max(times, default=None))
        extension.save()
        duplicate_extension.delete()


def resolve_progress(student: Enrolment, duplicate: Enrolment) -> None:
    """Keep one progress row per question for `student` and `duplicate`.

    The row with the latest active override is kept. The other columns are recomputed later.
    """
    enrolments = [student, duplicate]
    overrides = MarkOverride.objects.filter(enrolment__in=enrolments).order_by("pk")
    latest_override_ids = {(row.enrolment_id, row.question_id): row.pk for row in overrides}
    rows = sorted(
        Progress.objects.filter(enrolment__in=enrolments),
        key=lambda row: (
            row.overridden,
            latest_override_ids.get((row.enrolment_id, row.question_id), 0),
        ),
    )
    retained_ids = {row.question_id: row.pk for row in rows}.values()
    Progress.objects.filter(enrolment__in=enrolments).exclude(pk__in=list(retained_ids)).delete()


def resolve_hints(student: Enrolment, duplicate: Enrolment) -> None:
    """Replace each hint `key` of `duplicate` that `student` also has. Keys are for lookup only."""
    existing_keys = set(student.hints.values_list("question_id", "key"))
    for pk, question_id, key in list(duplicate.hints.values_list("pk", "question_id", "key")):
        if (question_id, key) in existing_keys:
            HintDecision.objects.filter(pk=pk).update(key=f"merged-{pk}")


def resolve_scores(student: Enrolment, duplicate: Enrolment) -> None:
    """Keep the higher score of `student` and `duplicate` in each column.

    An absence never replaces a score for the same item.
    """
    scores_by_item = defaultdict(list)
    for score in Score.objects.filter(enrolment__in=[student, duplicate]).select_related("column"):
        scores_by_item[score.column.item_key].append(score)
    for scores in scores_by_item.values():
        scored_ids = {score.enrolment_id for score in scores if score.share is not None}
        candidates = [
            score for score in scores if not scored_ids or score.enrolment_id in scored_ids
        ]
        candidates.sort(key=lambda score: (score.share is not None, score.share or 0))
        retained_ids = {score.column_id: score.pk for score in candidates}.values()
        if discarded_ids := {score.pk for score in scores}.difference(retained_ids):
            Score.objects.filter(pk__in=discarded_ids).delete()


CONFLICT_RESOLVERS: dict[type[Model], Callable[[Enrolment, Enrolment], None]] = {
    Draft: resolve_drafts,
    Extension: resolve_extensions,
    HintDecision: resolve_hints,
    Participant: resolve_participations,
    Progress: resolve_progress,
    Score: resolve_scores,
}
