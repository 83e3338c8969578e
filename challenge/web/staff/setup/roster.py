"""Preview and import a roster. The file is sent for each step, so no copy of it is stored."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from challenge.common.decoding import DEFAULT_ENCODING
from challenge.common.exceptions import UserError
from challenge.courses.actions.roster import import_roster
from challenge.courses.models import Enrolment
from challenge.courses.roster.parsing import RosterEntry, parse_entries, read_roster_table
from challenge.courses.roster.planning import Change, Choices, plan_roster
from challenge.web.permissions import teacher_required
from challenge.web.staff.setup.forms import RosterForm
from challenge.web.staff.setup.students import get_initial_classroom
from challenge.web.user_errors import add_errors_to_form

MAX_PREVIEW_ROWS = 200
CHOICE_PREFIX = "match-"


@teacher_required
def upload_roster(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    form_arguments = (request.POST, request.FILES) if request.method == "POST" else ()
    form = RosterForm(teacher, *form_arguments, initial=get_initial_classroom(request))
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        classroom, choices = form.cleaned_data["classroom"], _get_choices(request)
        with add_errors_to_form(form):
            entries = _read_entries(form)
            if "confirm" in request.POST:
                changes = import_roster(teacher, entries, classroom, choices)
                return _redirect_after_import(request, teacher, changes)
            context |= _build_preview(plan_roster(teacher, entries, classroom, choices))
    template_name = "roster_preview" if "HX-Request" in request.headers else "roster"
    return render(request, f"staff/setup/{template_name}.html", context)


def _get_choices(request: HttpRequest) -> Choices:
    return {
        name.removeprefix(CHOICE_PREFIX): value
        for name, value in request.POST.dict().items()
        if name.startswith(CHOICE_PREFIX) and isinstance(value, str)
    }


def _read_entries(form: RosterForm) -> list[RosterEntry]:
    """Parse the uploaded file. If it is not Unicode, add an encoding selector to `form`."""
    file, encoding = form.cleaned_data["file"], form.cleaned_data["encoding"]
    try:
        table = read_roster_table(file.read(), file.name, encoding or None)
    except UserError as error:
        if error.field == "encoding":
            form.offer_encodings(encoding or DEFAULT_ENCODING)
        raise
    if table.encoding:
        form.offer_encodings(table.encoding)
    return parse_entries(table)


def _build_preview(changes: list[Change]) -> dict[str, object]:
    def get_sort_key(change: Change) -> tuple[bool, ...]:
        # The sort key ignores the teacher's choices, so the row order is stable across previews.
        if change.match.candidates:
            return False, bool(change.match.exact or change.match.proposed)
        return True, not change.note, change.kind == "unchanged"

    ordered_changes = sorted(changes, key=get_sort_key)
    hidden_changes = ordered_changes[MAX_PREVIEW_ROWS:]
    if any(change.is_undecided for change in hidden_changes):
        raise UserError(
            f"Over {MAX_PREVIEW_ROWS} rows resemble students who are already in the course. "
            "Import the roster in parts, such as a class at a time."
        )
    return {
        "counts": dict(Counter(change.kind for change in changes)),
        "changes": ordered_changes[:MAX_PREVIEW_ROWS],
        "hidden_count": len(hidden_changes),
        "proposal_count": sum(
            bool(change.existing and not change.match.exact) for change in changes
        ),
    }


def _redirect_after_import(
    request: HttpRequest, teacher: Enrolment, changes: list[Change]
) -> HttpResponse:
    counts = Counter(change.kind for change in changes)
    summary = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("new", "updated", "unchanged"))
    messages.success(request, f"The roster has been imported: {summary}.")
    needs_credentials = any(change.needs_login for change in changes)
    return redirect("staff:slips" if needs_credentials else "staff:students", teacher.course.slug)
