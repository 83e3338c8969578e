from challenge.courses.models.content import NotePage, NoteSection, Question, Topic, Week
from challenge.courses.models.course import Course, Policy
from challenge.courses.models.people import Classroom, Enrolment, Extension, Invitation, Role
from challenge.courses.models.versioning import CourseContent

__all__ = [
    "Classroom",
    "Course",
    "CourseContent",
    "Enrolment",
    "Extension",
    "Invitation",
    "NotePage",
    "NoteSection",
    "Policy",
    "Question",
    "Role",
    "Topic",
    "Week",
]
