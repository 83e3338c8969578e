"""The permission table: each route's allowed roles, request payload and expected content."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile

from challenge.experiments import actions as experiments
from challenge.nightly.actions import reject_rule
from tests.fixtures import DOUBLE_SOLUTION, PASSWORD
from tests.web.course_factory import (
    ABILITY,
    CODE,
    EMAIL,
    EXAM,
    HIDDEN_CASE,
    ID,
    JOIN_CODE,
    NAME,
    PASSWORD_HASH,
    REASON,
    SOLUTION,
)

NO_ROLES = frozenset()
STUDENT, MANAGER, TOKEN = (frozenset({role}) for role in ("student", "manager", "token"))
STUDENTS = STUDENT | {"classmate"}
ASSIGNED_TEACHERS = MANAGER | {"own teacher"}
TEACHERS = ASSIGNED_TEACHERS | {"other school"}
ENROLLED_ROLES = TEACHERS | STUDENTS
SIGNED_IN_ROLES = ENROLLED_ROLES | {"other course"}
ALL_ROLES = SIGNED_IN_ROLES | TOKEN | {"anonymous", "other token"}

ROLES_BY_SECRET = {
    NAME: STUDENT | ASSIGNED_TEACHERS | TOKEN,
    ID: STUDENT | ASSIGNED_TEACHERS | TOKEN,
    CODE: STUDENT | ASSIGNED_TEACHERS | TOKEN,
    REASON: ASSIGNED_TEACHERS,
    JOIN_CODE: ASSIGNED_TEACHERS,
    HIDDEN_CASE: TEACHERS,
    SOLUTION: MANAGER,
    EXAM: TEACHERS | TOKEN,
    ABILITY: TEACHERS | TOKEN,
    EMAIL: MANAGER,
    PASSWORD_HASH: NO_ROLES,
}


@dataclass(frozen=True)
class Route:
    name: str
    """A page's URL name, or an API call's method and URL pattern."""
    allowed_roles: frozenset[str]
    arguments: tuple = ()
    """The URL arguments after the course slug."""
    expected_secrets: tuple[str, ...] = ()
    """Markers that the response must contain, for roles that may see them."""
    viewer_roles: frozenset[str] = ALL_ROLES
    query: dict = field(default_factory=dict)
    payload: object = None
    """A request body that causes a write when a role in `writer_roles` sends it."""
    writer_roles: frozenset[str] | None = None
    """The roles that may write. None means `allowed_roles`."""
    prepare: Callable = lambda: None


def list_page_routes(populated_course):
    return [
        *_list_public_routes(populated_course.ids),
        *_list_student_routes(populated_course),
        *_list_roster_routes(populated_course.ids),
        *_list_course_routes(populated_course),
    ]


def _list_public_routes(ids):
    password_form = {
        "old_password": PASSWORD,
        "new_password1": "new" * 4,
        "new_password2": "new" * 4,
    }
    new_account = {"name": "New", "username": "new", "password": PASSWORD}
    invitation_arguments = (ids["invitation_token"],)
    return [
        Route("courses", SIGNED_IN_ROLES),
        Route("account", SIGNED_IN_ROLES, expected_secrets=(EMAIL,), payload=password_form),
        Route("teach", NO_ROLES),
        Route("first_account", NO_ROLES, ("0" * 32,)),
        Route("sign_in", ALL_ROLES),
        Route("sign_out", ALL_ROLES),
        Route(
            "join", ALL_ROLES, payload=new_account | {"code": "XXXX-XXXX"}, writer_roles=NO_ROLES
        ),
        Route("python_notes", ALL_ROLES),
        Route("python_notes_page", ALL_ROLES, ("basics",)),
        Route("staff:new_course", TEACHERS | {"other course"}, payload=_NEW_COURSE),
        Route(
            "staff:accept_invitation",
            ALL_ROLES,
            invitation_arguments,
            payload=new_account,
            writer_roles=ALL_ROLES - ENROLLED_ROLES,
        ),
        Route("staff:accept_invitation", NO_ROLES, ("a-guess",), payload=new_account),
        Route("api:front", ALL_ROLES),
        Route("api:docs", ALL_ROLES),
        Route("api:schema", ALL_ROLES),
    ]


def _list_student_routes(populated_course):
    ids, program_payload = populated_course.ids, {"code": DOUBLE_SOLUTION}
    question_arguments, exam_arguments, study_arguments = (
        (ids["question"],),
        (ids["exam"],),
        (ids["experiment"],),
    )
    survey_payload = {"topics_relevant": 4, "questions_relevant": 4, "wants_more": 4}
    link_arguments = (ids["hint"], "topic", ids["hint_topic"])

    def stop_experiment_after_hint():
        student = populated_course.enrolments["student"]
        participant = student.participations.get()
        student.hints.update(arm=participant.arm, shown_at=participant.experiment.drawn_at)
        _stop_experiment(populated_course)

    def finish_runs():
        populated_course.enrolments["student"].runs.update(status="fault")

    def delete_drafts():
        populated_course.enrolments["student"].drafts.all().delete()

    return [
        Route("student:home", ENROLLED_ROLES, expected_secrets=(EXAM,)),
        Route("student:notes", ENROLLED_ROLES),
        Route("student:notes_page", ENROLLED_ROLES, ("intro",)),
        Route("student:topics", ENROLLED_ROLES),
        Route("student:question", ENROLLED_ROLES, question_arguments),
        Route("student:question", TEACHERS, exam_arguments, expected_secrets=(EXAM,)),
        Route("student:sample_input", ENROLLED_ROLES, (*question_arguments, 1)),
        Route("student:sample_input", TEACHERS, (*exam_arguments, 1)),
        Route("student:sample_answer", ENROLLED_ROLES, (*question_arguments, 1)),
        Route("student:sample_answer", NO_ROLES, (*question_arguments, 2)),
        Route(
            "student:draft",
            ENROLLED_ROLES,
            question_arguments,
            payload=program_payload,
            prepare=delete_drafts,
        ),
        Route("student:draft", TEACHERS, exam_arguments, payload=program_payload),
        Route("student:submit", ENROLLED_ROLES, question_arguments, payload=program_payload),
        Route("student:submit", TEACHERS, exam_arguments, payload=program_payload),
        Route(
            "student:run",
            ENROLLED_ROLES,
            question_arguments,
            payload=program_payload,
            prepare=finish_runs,
        ),
        Route("student:run", TEACHERS, exam_arguments, payload=program_payload),
        Route("student:run_result", ENROLLED_ROLES, (*question_arguments, ids["run"])),
        Route(
            "student:history",
            ENROLLED_ROLES,
            question_arguments,
            expected_secrets=(CODE,),
            viewer_roles=STUDENT,
        ),
        Route("student:history", TEACHERS, exam_arguments),
        Route("student:verdict", STUDENT, (*question_arguments, ids["submission"])),
        Route("student:hint", ENROLLED_ROLES, question_arguments),
        Route("student:hint", TEACHERS, exam_arguments),
        Route("student:follow_hint", STUDENT, link_arguments),
        Route("student:rate_hint", STUDENT, (ids["hint"],), payload={"helpful": "yes"}),
        Route(
            "student:study",
            ENROLLED_ROLES,
            study_arguments,
            payload={"answer": "no"},
            writer_roles=STUDENTS,
        ),
        Route("student:study", NO_ROLES, (ids["draft"],), payload={"answer": "no"}),
        Route(
            "student:survey",
            ENROLLED_ROLES,
            study_arguments,
            payload=survey_payload,
            writer_roles=STUDENT,
            prepare=stop_experiment_after_hint,
        ),
    ]


def _list_roster_routes(ids):
    student_arguments, classroom_arguments = (ids["student"],), (ids["classroom"],)
    classroom_filter, school_filter = {"classroom": ids["classroom"]}, {"school": ids["school"]}
    extension_payload = {"closes": ids["next_month"]}
    merge_payload = dict.fromkeys(["name", "external_id", "login"], ids["student"])
    override_payload = {"mark": 5, "reason": "Ill"}
    roster_payload = {
        "file": lambda: SimpleUploadedFile("roster.csv", b"name\nAda Byron\n"),
        "confirm": "",
    }
    preview_query = {"student": ids["student_id"], "question": ids["question"]}
    list_routes = [
        Route(f"staff:{name}", TEACHERS, expected_secrets=(NAME,), query=query)
        for name in ("class", "stuck", "marks", "students")
        for query in ({"q": "elda"}, classroom_filter, school_filter)
    ]
    assignment_routes = [
        Route(
            f"staff:{name}",
            TEACHERS,
            payload=classroom_filter | payload,
            writer_roles=ASSIGNED_TEACHERS,
        )
        for name, payload in [
            ("new_student", {"name": "Ada"}),
            ("roster", roster_payload),
            ("slips", {"who": "unused"}),
        ]
    ]
    student_routes = [
        Route(
            f"staff:{name}",
            ASSIGNED_TEACHERS,
            student_arguments + extra_arguments,
            expected_secrets=(NAME,),
            payload=payload,
        )
        for name, extra_arguments, payload in [
            ("student_details", (), {"name": "Renamed"}),
            ("reset_password", (), {}),
            ("find_duplicate", (), None),
            ("merge_students", (ids["classmate"],), merge_payload),
            ("override_mark", (ids["question_id"],), override_payload),
            ("erase_student", (), {"student": ids["student_id"]}),
        ]
    ]
    return [
        *list_routes,
        *assignment_routes,
        *student_routes,
        Route("staff:extension", ASSIGNED_TEACHERS, student_arguments, expected_secrets=(NAME,)),
        Route(
            "staff:extension",
            ASSIGNED_TEACHERS,
            student_arguments,
            query={"week": 1},
            payload=extension_payload,
        ),
        Route(
            "staff:student",
            ASSIGNED_TEACHERS,
            student_arguments,
            expected_secrets=(CODE, HIDDEN_CASE, REASON),
        ),
        Route(
            "staff:export_student",
            ASSIGNED_TEACHERS,
            student_arguments,
            expected_secrets=(ID, CODE, ABILITY),
        ),
        Route("staff:question_results", TEACHERS, (ids["question_id"],), query=classroom_filter),
        Route("staff:hint_preview", TEACHERS, expected_secrets=(NAME,)),
        Route("staff:hint_preview", TEACHERS, query=preview_query),
        Route("staff:people", TEACHERS, expected_secrets=(JOIN_CODE,), payload={"name": "Year 10"}),
        Route("staff:people", TEACHERS, expected_secrets=(JOIN_CODE,), query=school_filter),
        Route(
            "staff:classroom",
            ASSIGNED_TEACHERS,
            classroom_arguments,
            expected_secrets=(JOIN_CODE,),
            payload={"name": "9B"},
        ),
        Route("staff:joining", ASSIGNED_TEACHERS, classroom_arguments, payload={"action": "renew"}),
        Route("staff:delete_classroom", ASSIGNED_TEACHERS, classroom_arguments, payload={}),
        Route("staff:schools", MANAGER),
        Route("staff:school", MANAGER, (ids["school"],), payload={"name": "Northern"}),
        Route("staff:teachers", MANAGER, payload={"name": "Colleague"}),
        Route("staff:remove_teacher", MANAGER, (ids["colleague"],), payload={}),
        Route("staff:revoke_invitation", MANAGER, (ids["invitation"],), payload={}),
    ]


def _list_course_routes(populated_course):
    ids = populated_course.ids
    question_arguments, report_arguments = (ids["question"],), (ids["report"],)
    running_arguments, draft_arguments, rule_payload = (
        (ids["experiment"],),
        (ids["draft"],),
        {"key": ids["rule"]},
    )
    settings_payload = {"title": "Renamed", "timezone": "UTC", "policy": "none"}
    page_payload, topic_payload = {"source": "# Loops\n\nAgain."}, {"slug": "new", "area": "loops"}
    plan_payload = _PLAN | {"starts_at": ids["next_month"], "ends_at": ids["month_after"]}
    end_form = {"ends_at": ids["next_month"], "reason": "Snow"}
    upload_payload = {
        "file": lambda: SimpleUploadedFile("lab.csv", b"Student ID,Lab 1 (10)\npupil-1,7\n")
    }
    return [
        Route("staff:questions", TEACHERS, expected_secrets=(EXAM,)),
        Route("staff:new_question", MANAGER, payload=_QUESTION),
        Route(
            "staff:edit_question",
            MANAGER,
            question_arguments,
            (SOLUTION, HIDDEN_CASE),
            payload=_QUESTION,
        ),
        Route("staff:retire_question", MANAGER, question_arguments, payload={}),
        Route("staff:open_exam", MANAGER, (ids["exam"],), payload={}),
        Route("staff:rejudge", MANAGER, question_arguments, payload={}),
        Route("staff:course_folder", MANAGER),
        Route("staff:download_course", MANAGER),
        Route("staff:preview_markdown", MANAGER, payload=page_payload, writer_roles=NO_ROLES),
        Route(
            "staff:suggest_topics",
            MANAGER,
            payload={"solution": DOUBLE_SOLUTION},
            writer_roles=NO_ROLES,
        ),
        Route("staff:notes", MANAGER),
        Route("staff:new_page", MANAGER, payload=page_payload),
        Route("staff:edit_page", MANAGER, ("intro",), payload=page_payload),
        Route("staff:move_page", MANAGER, ("intro",), payload={"index": 1}),
        Route("staff:delete_page", MANAGER, ("intro",), payload={}),
        Route("staff:topics", MANAGER, payload=topic_payload),
        Route("staff:edit_topic", MANAGER, (ids["topic"],), payload=topic_payload),
        Route("staff:delete_topic", MANAGER, (ids["unused_topic"],), payload={}),
        Route("staff:settings", MANAGER, payload=settings_payload),
        Route("staff:weeks", MANAGER, payload={"week3-opens": ids["next_month"]}),
        Route("staff:api_tokens", MANAGER, payload={"name": "Another"}),
        Route("staff:revoke_token", MANAGER, (ids["token"],), payload={}),
        Route(
            "staff:mining", TEACHERS, expected_secrets=(ABILITY,), viewer_roles=ASSIGNED_TEACHERS
        ),
        Route("staff:mining_runs", TEACHERS),
        Route("staff:mining_progress", TEACHERS),
        Route("staff:mining_rules", TEACHERS),
        Route("staff:mine_now", MANAGER, payload={}),
        Route("staff:mining_start_from", MANAGER, payload={"earlier": "last-year"}),
        Route("staff:reject_rule", MANAGER, payload=rule_payload),
        Route(
            "staff:restore_rule",
            MANAGER,
            payload=rule_payload,
            prepare=lambda: reject_rule(populated_course.course, ids["rule"]),
        ),
        Route("staff:reports", TEACHERS, expected_secrets=(NAME,)),
        Route("staff:past_reports", TEACHERS),
        Route("staff:report", TEACHERS, report_arguments, expected_secrets=(NAME,)),
        Route("staff:report_topic", TEACHERS, (*report_arguments, 0)),
        Route(
            "staff:report_students",
            TEACHERS,
            (*report_arguments, "talk-to"),
            expected_secrets=(NAME,),
        ),
        Route(
            "staff:report_csv", TEACHERS, (*report_arguments, "students"), expected_secrets=(ID,)
        ),
        Route("staff:report_csv", TEACHERS, (*report_arguments, "topics")),
        Route("staff:report_csv", TEACHERS, (*report_arguments, "practice")),
        Route("staff:make_report", MANAGER, payload={}),
        Route("staff:gradebooks", MANAGER, payload=upload_payload),
        Route("staff:upload", MANAGER, (ids["draft_upload"],)),
        Route("staff:discard_upload", MANAGER, (ids["draft_upload"],), payload={}),
        Route("staff:undo_upload", MANAGER, (ids["upload"],), payload={}),
        Route("staff:experiments", TEACHERS),
        Route("staff:experiment", TEACHERS, running_arguments),
        Route("staff:experiment", TEACHERS, draft_arguments),
        Route("staff:export_experiment", TEACHERS, running_arguments),
        Route("staff:refresh_experiment", TEACHERS, running_arguments, payload={}),
        Route("staff:new_experiment", MANAGER, payload=plan_payload),
        Route("staff:paper_experiment", MANAGER, payload={}),
        Route("staff:edit_experiment", MANAGER, draft_arguments, payload=plan_payload),
        Route("staff:discard_experiment", MANAGER, draft_arguments, payload={}),
        Route("staff:end_experiment", MANAGER, running_arguments, payload=end_form),
        Route("staff:stop_experiment", MANAGER, running_arguments, payload=end_form),
        Route(
            "staff:start_experiment",
            MANAGER,
            draft_arguments,
            payload={},
            prepare=lambda: _stop_experiment(populated_course),
        ),
    ]


def list_api_routes(populated_course):
    ids = populated_course.ids
    student_arguments, hint_arguments, report_arguments = (
        (ids["student_id"],),
        (ids["hint"],),
        (ids["report"],),
    )
    student_field = {"student": ids["student_id"]}
    submission_payload = student_field | {"key": "1", "question": ids["question"], "passed": False}
    link_payload = {"heading": "Loops", "url": "https://example.org/loops", "topics": ["for-loops"]}
    score_payload = student_field | {"assessment": "Quiz", "kind": "formative", "topics": ["print"]}
    click_payload = {"target": "topic", "slug": ids["hint_topic"]}

    def create_route(name, arguments=(), expected_secrets=(), payload=None):
        return Route(name, TOKEN, arguments, expected_secrets, payload=payload)

    return [
        create_route("GET "),
        Route("GET nowhere", NO_ROLES),
        create_route("GET topics"),
        create_route("GET topics/<path:id>", (ids["topic"],)),
        create_route("PUT topics/<path:id>", (ids["topic"],), payload={"area": "loops"}),
        create_route("GET notes"),
        create_route("GET notes/<path:id>", ("link",)),
        create_route("PUT notes/<path:id>", ("link",), payload=link_payload),
        create_route("DELETE notes/<path:id>", ("link",), payload={}),
        create_route("GET questions", expected_secrets=(EXAM,)),
        create_route("GET questions/<path:id>", (ids["exam"],), (EXAM,)),
        create_route("PUT questions/<path:id>", (ids["exam"],), payload={"week": 2}),
        create_route("GET students", expected_secrets=(NAME,)),
        create_route("POST students", payload=[{"id": "new"}]),
        create_route("GET students/<path:id>", student_arguments, (NAME,)),
        create_route("PUT students/<path:id>", ("pupil-1",), payload={"name": "Renamed"}),
        create_route("DELETE students/<path:id>", ("pupil-1",), payload={}),
        Route("DELETE students/<path:id>", NO_ROLES, student_arguments, payload={}),
        Route("GET submissions", TOKEN, expected_secrets=(ID,), query=student_field),
        create_route("POST submissions", payload=submission_payload),
        create_route("POST submissions/bulk", payload=[submission_payload]),
        create_route("GET submissions/<int:id>", (ids["submission"],), (CODE,)),
        create_route(
            "POST hints", payload=student_field | {"question": ids["question"], "rung": 2}
        ),
        create_route("POST hints/<int:id>/clicks", hint_arguments, payload=click_payload),
        create_route("PUT hints/<int:id>/rating", hint_arguments, payload={"helpful": True}),
        create_route("GET mining/runs"),
        create_route("POST mining/runs", payload={}),
        create_route("GET mining/runs/<int:id>", (ids["mining_run"],)),
        create_route("GET mining/findings"),
        create_route("POST scores", payload=[score_payload | {"score": 7, "max": 10}]),
        create_route("GET reports"),
        create_route("POST reports", payload={}),
        create_route("GET reports/<int:id>", report_arguments),
        create_route("GET reports/<int:id>/students", report_arguments, (ID,)),
        create_route("GET experiments"),
        create_route("GET experiments/<int:id>", (ids["experiment"],)),
        create_route(
            "POST experiments/<int:id>/consent",
            (ids["experiment"],),
            payload=student_field | {"agreed": False},
        ),
    ]


def _stop_experiment(populated_course):
    experiment = populated_course.course.experiments.get(pk=populated_course.ids["experiment"])
    experiments.stop_experiment(experiment, "Enough", experiment.run_in_ends_at + timedelta(days=1))


_NEW_COURSE = {"title": "New", "start": "blank", "timezone": "UTC"}
_PLAN = {"name": "Next", "control": "none", "arms": "adaptive", "unit": "school", "run_in_days": 7}
_PLAN |= {"outcome": "practice", "consent": "opt-out"}
_QUESTION = {"title": "New", "week": 1, "attempts": 3, "comparison": "lines", "topics": "print"}
_QUESTION |= {"cpu_seconds": 2, "memory_mb": 256, "output_kb": 64, "disk_mb": 8}
_QUESTION |= {"statement": "Print.", "cases-TOTAL_FORMS": 0, "cases-INITIAL_FORMS": 0}
