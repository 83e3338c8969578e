from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from challenge.courses.actions import authoring
from challenge.courses.course_format import CourseFormatError
from challenge.courses.course_format.validation import SolutionFailedError, compute_expected_answers
from challenge.courses.models import Enrolment, Question
from challenge.courses.queries import get_topic_slugs
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.export import export_question
from challenge.submissions.actions import rejudging
from challenge.submissions.actions.course_updates import recompute_marks_on_change
from challenge.submissions.queries.class_results import get_latest_rejudge
from challenge.submissions.queries.submissions import filter_outdated_submissions
from challenge.web.permissions import manager_required, teacher_required
from challenge.web.staff.authoring.question_form import QuestionForm
from challenge.web.user_errors import add_errors_to_form, add_errors_to_messages
from hints.topic_suggestions import suggest_topics


@teacher_required
def list_questions(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    summaries = get_catalogue(teacher.course).questions.values()
    now = timezone.now()
    context = {
        "questions": [question for question in summaries if not question.retired],
        "retired_questions": [question for question in summaries if question.retired],
        "released_ids": {question.id for question in summaries if question.is_released(now)},
        "now": now,
    }
    return render(request, "staff/authoring/questions.html", context)


@manager_required
def edit_question(
    request: HttpRequest, teacher: Enrolment, slug: str | None = None
) -> HttpResponse:
    question = _get_question_or_404(teacher, slug) if slug else None
    stored_question = export_question(question) if question else None
    topic_slugs = get_topic_slugs(teacher.course)
    form = QuestionForm(request.POST or None, stored_question, topic_slugs)
    context: dict[str, object] = {"form": form, "question": question}
    if form.is_valid():
        with add_errors_to_form(form):
            try:
                if "fill" not in request.POST:
                    return _save_question(request, teacher, form)
                definition = form.build_question(include_omitted_cases=False)
                form.fill_answers(
                    compute_expected_answers(definition, authoring.JUDGING_TIMEOUT_SECONDS)
                )
                context["has_filled_answers"] = True
            except CourseFormatError as error:
                form.add_format_errors(error)
                context["can_fill_answers"] = isinstance(error, SolutionFailedError)
    context["suggested_topics"] = suggest_topics(form["solution"].value() or "")
    context |= _get_rejudge_context(question) if question else {}
    return render(request, "staff/authoring/question.html", context)


@manager_required
@require_POST
def retire_question(request: HttpRequest, teacher: Enrolment, slug: str) -> HttpResponse:
    question, is_retired = _get_question_or_404(teacher, slug), "undo" not in request.POST
    authoring.set_question_retired(question, is_retired)
    status_text = "is retired. Its submissions are kept" if is_retired else "is back in the course"
    messages.success(request, f"“{question.title}” {status_text}.")
    return redirect("staff:questions", teacher.course.slug)


@manager_required
@require_POST
def open_exam(request: HttpRequest, teacher: Enrolment, slug: str) -> HttpResponse:
    question, is_opened = _get_question_or_404(teacher, slug), "undo" not in request.POST
    with add_errors_to_messages(request):
        authoring.set_exam_opened(question, is_opened)
        status_text = "is open to students" if is_opened else "follows its week's exam dates again"
        messages.success(request, f"“{question.title}” {status_text}.")
    return redirect("staff:questions", teacher.course.slug)


@manager_required
def rejudge_question(request: HttpRequest, teacher: Enrolment, slug: str) -> HttpResponse:
    """Start a rejudge of the question `slug` on POST, and return only the progress fragment, which
    preserves unsaved edits.
    """
    question = _get_question_or_404(teacher, slug)
    if request.method == "POST" and question.spec.cases:
        rejudging.start_rejudge(question)
    context = {"question": question, "is_polling": True} | _get_rejudge_context(question)
    return render(request, "staff/authoring/rejudge.html", context)


def _get_question_or_404(teacher: Enrolment, slug: str) -> Question:
    return get_object_or_404(teacher.course.questions, slug=slug)


def _save_question(request: HttpRequest, teacher: Enrolment, form: QuestionForm) -> HttpResponse:
    form.check_version()
    question, warning = authoring.validate_question(teacher.course, form.build_question())
    with recompute_marks_on_change(teacher.course.slug):
        authoring.save_question(teacher.course, question, is_new=form.is_new)
    if warning:
        messages.warning(request, f"Saved. {warning}")
    elif question.spec.cases:
        messages.success(request, "Saved. The solution passes every case.")
    else:
        messages.warning(request, "Saved. With no cases, this question cannot be judged here.")
    return redirect("staff:edit_question", teacher.course.slug, question.slug)


def _get_rejudge_context(question: Question) -> dict[str, object]:
    latest_rejudge = get_latest_rejudge(question)
    if latest_rejudge and not latest_rejudge.finished_at:
        return {"rejudge": latest_rejudge}
    outdated_count = filter_outdated_submissions(question).count() if question.spec.cases else 0
    return {"rejudge": latest_rejudge, "outdated_count": outdated_count}
