"""Find a student's possible duplicates, and the details to keep by default."""

from dataclasses import dataclass

from django.db.models import Case, Q, QuerySet, When

from challenge.courses.models import Enrolment
from challenge.courses.queries.enrolments import prefetch_student_details
from challenge.courses.queries.student_filter import StudentFilter
from challenge.courses.roster.matching import get_unpadded_id, is_generated_id

MIN_WORD_LENGTH = 2


@dataclass(frozen=True)
class DetailSources:
    """The source enrolment for each field of the merged student."""

    name: Enrolment
    external_id: Enrolment
    login: Enrolment
    classroom: Enrolment
    """The source of both the classroom and the school."""


def find_possible_duplicates(
    teacher: Enrolment, student: Enrolment, search_text: str
) -> QuerySet[Enrolment]:
    """Return the students of `teacher` who match `search_text`.

    If `search_text` is empty, match a word of `student.name` or the unpadded external id instead.
    """
    students = StudentFilter(teacher, search=search_text).students.exclude(pk=student.pk)
    if not search_text:
        has_same_name = Q(name__iexact=student.name) & ~Q(name="")
        is_similar = Q(external_id=get_unpadded_id(student.external_id))
        is_similar |= Q(external_id__endswith=f"0{student.external_id}")
        for word in student.name.split():
            if len(word) >= MIN_WORD_LENGTH:
                is_similar |= Q(name__icontains=word)
        priority = Case(When(has_same_name, then=0), default=1)
        students = students.filter(is_similar).order_by(priority, "name", "external_id")
    return prefetch_student_details(students)


def suggest_detail_sources(student: Enrolment, duplicate: Enrolment) -> DetailSources:
    """Return whether `student` or `duplicate` supplies each field of the merged enrolment.

    Prefer the school-issued id with its name and classroom, and the most recently used login.
    """
    enrolments = student, duplicate
    id_source = max(enrolments, key=_rank_external_id)
    return DetailSources(
        name=max(enrolments, key=lambda enrolment: (bool(enrolment.name), enrolment == id_source)),
        external_id=id_source,
        login=max(enrolments, key=_rank_login),
        classroom=max(
            enrolments,
            key=lambda enrolment: (
                bool(enrolment.classroom_id),
                bool(enrolment.school_id),
                enrolment == id_source,
            ),
        ),
    )


def _rank_external_id(student: Enrolment) -> tuple[bool, bool]:
    username = student.user.username if student.user else None
    return not is_generated_id(student.external_id, username), student.external_id.startswith("0")


def _rank_login(student: Enrolment) -> tuple[bool, float, bool]:
    if student.user is None:
        return False, 0, False
    last_login = student.user.last_login
    return True, last_login.timestamp() if last_login else 0, student.user.has_usable_password()
