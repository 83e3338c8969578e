"""Filter a teacher's students by school, classroom and search text."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from challenge.courses.models import Enrolment, Role
from challenge.courses.permissions import get_visible_students


@dataclass(frozen=True)
class StudentFilter:
    """A filter on the students visible to `teacher`. It never widens their access."""

    teacher: Enrolment
    school_id: int | None = None
    classroom_id: int | None = None
    search: str = ""

    @property
    def is_filtered(self) -> bool:
        return bool(self.school_id or self.classroom_id or self.search)

    @property
    def is_whole_course(self) -> bool:
        return self.teacher.manages_course and not self.is_filtered

    @property
    def students(self) -> QuerySet[Enrolment]:
        students = get_visible_students(self.teacher)
        if self.school_id:
            students = students.filter(school_id=self.school_id)
        if self.classroom_id:
            students = students.filter(classroom_id=self.classroom_id)
        for word in self.search.split():
            students = students.filter(
                Q(name__icontains=word)
                | Q(external_id__icontains=word)
                | Q(user__username__icontains=word)
            )
        return students.order_by("name", "external_id")

    def build_condition(self, field_path: str = "enrolment") -> Q:
        """Return a condition that `field_path` is a selected student, for rows of this course."""
        if self.is_whole_course:
            # Excluding the few teachers is much faster than a subquery over every student.
            teachers = Enrolment.objects.filter(course_id=self.teacher.course_id, role=Role.TEACHER)
            return ~Q(**{f"{field_path}__in": teachers})
        return Q(**{f"{field_path}__in": self.students.order_by()})
