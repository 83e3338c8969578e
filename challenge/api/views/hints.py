from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.queries import (
    get_visible_hints,
)
from challenge.api.serializers.hints import (
    ClickSerializer,
    HintAnswerSerializer,
    HintRequestSerializer,
    RatingSerializer,
)
from challenge.api.views.base import CourseAPIView
from challenge.courses.actions.external_students import get_or_create_student
from challenge.courses.permissions import can_open_question
from challenge.courses.queries.catalogue import get_question_by_slug
from challenge.hinting import actions
from challenge.hinting.queries.links import get_shown_hint


class HintView(CourseAPIView):
    throttle_scopes = {"POST": "hints"}

    @extend_schema(
        "getHint",
        summary="Get a student's hint",
        request=HintRequestSerializer,
        responses=HintAnswerSerializer,
    )
    def post(self, request: Request) -> Response:
        """Ask when a student opens a question, and after each failure. A hint that comes back as
        `shown` is recorded as seen, so do show it. Asking again stores nothing new.

        A ladder opens one rung at a time: when the student asks for more, send `rung` + 1. There
        is no hint on an exam question, after a pass, or for a student in an experiment's control
        arm.
        """
        body, now = self.validate_body(HintRequestSerializer), timezone.now()
        question = get_question_by_slug(self.course, body["question"])
        student = get_or_create_student(self.course, body["student"])
        decision = can_open_question(student, question, now) and actions.resolve_current_hint(
            student, question, now, rung=body["rung"], can_poll=body["patient"]
        )
        if not decision:
            return Response({"hint": None})
        hint = get_shown_hint(decision, self.course, now).to_absolute_urls()
        status = "preparing" if decision.is_preparing else decision.status
        response_data: dict[str, Any] = {"hint": vars(hint) | {"id": decision.pk, "status": status}}
        if body["explain"]:
            # The first reason is the timing. The others would reveal the higher rungs.
            is_last_rung = hint.rung == hint.rungs
            response_data["reasons_for_staff"] = decision.reasons[: None if is_last_rung else 1]
        return Response(HintAnswerSerializer(response_data).data)


class HintClickView(CourseAPIView):
    throttle_scopes = {"POST": "hints"}

    @extend_schema(
        "recordClick",
        summary="Record that the student followed one of a hint's links",
        request=ClickSerializer,
        responses={204: None},
    )
    def post(self, request: Request, id: int) -> Response:
        body = self.validate_body(ClickSerializer)
        decision = get_object_or_404(get_visible_hints(self.course), pk=id)
        actions.follow_link(decision, body["target"], body["slug"], timezone.now())
        return Response(status=204)


class HintRatingView(CourseAPIView):
    throttle_scopes = {"PUT": "hints"}

    @extend_schema(
        "rateHint",
        summary="Record whether the student found a hint helpful",
        request=RatingSerializer,
        responses={204: None},
    )
    def put(self, request: Request, id: int) -> Response:
        body = self.validate_body(RatingSerializer)
        decision = get_object_or_404(get_visible_hints(self.course), pk=id)
        actions.rate_hint(decision, body["helpful"], timezone.now())
        return Response(status=204)
