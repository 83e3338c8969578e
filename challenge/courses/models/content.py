"""Models for a course's weeks, topics, notes and questions."""

import msgspec
from django.db import models

from challenge.courses.models.course import Course
from challenge.courses.models.versioning import CourseContent
from judge.digest import compute_spec_digest
from judge.spec import Spec


class Week(CourseContent):
    """The dates of a week. A week with no row or no dates is open."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="weeks")
    number = models.PositiveSmallIntegerField()
    opens = models.DateTimeField(null=True, blank=True)
    closes = models.DateTimeField(null=True, blank=True)
    exam_opens = models.DateTimeField(null=True, blank=True)
    exam_closes = models.DateTimeField(null=True, blank=True)
    edited_in_browser = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["course", "number"], name="one_week")]

    def __str__(self) -> str:
        return f"Week {self.number}"


class Topic(CourseContent):
    """A topic that a course adds to the built-in ones."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="topics")
    slug = models.CharField(max_length=100)
    area = models.CharField(max_length=100, blank=True)
    description = models.CharField(max_length=300, blank=True)
    position = models.PositiveIntegerField(default=0)
    edited_in_browser = models.BooleanField(default=False)

    class Meta:
        ordering = ["position", "slug"]
        constraints = [models.UniqueConstraint(fields=["course", "slug"], name="one_topic")]

    def __str__(self) -> str:
        return self.slug


class NotePage(CourseContent):
    course = models.ForeignKey(Course, models.CASCADE, related_name="note_pages")
    slug = models.SlugField(max_length=100)
    title = models.CharField(max_length=200)
    source = models.TextField()
    position = models.PositiveIntegerField(default=0)
    edited_in_browser = models.BooleanField(default=False)

    class Meta:
        ordering = ["position", "slug"]
        constraints = [models.UniqueConstraint(fields=["course", "slug"], name="one_note_page")]

    def __str__(self) -> str:
        return self.title


class NoteSection(CourseContent):
    """A notes section hosted on an external site. `NotePage` sections are parsed on read."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="note_sections")
    slug = models.CharField(max_length=100)
    heading = models.CharField(max_length=200)
    url = models.URLField(max_length=1000)
    topics = models.JSONField(default=list)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["course", "slug"], name="one_note_section")]

    def __str__(self) -> str:
        return self.heading


class Question(CourseContent):
    course = models.ForeignKey(Course, models.CASCADE, related_name="questions")
    slug = models.CharField(max_length=100)
    title = models.CharField(max_length=200)
    week = models.PositiveSmallIntegerField(default=1)
    topics = models.JSONField(default=list, help_text="Slugs, the main topic first.")
    difficulty = models.CharField(max_length=8, blank=True, help_text="The author's estimate.")
    statement = models.TextField(blank=True)
    solution = models.TextField(blank=True)
    hint = models.TextField(blank=True)
    stored_spec = models.JSONField(default=dict)
    wrong_programs = models.JSONField(default=dict, help_text="Source code by name, from wrong/.")
    url = models.URLField(max_length=1000, blank=True, help_text="Its page on another site.")
    exam = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=3, help_text="Applies to exams only.")
    opened_by_staff = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)
    edited_in_browser = models.BooleanField(default=False)

    class Meta:
        ordering = ["week", "slug"]
        constraints = [models.UniqueConstraint(fields=["course", "slug"], name="one_question")]

    def __str__(self) -> str:
        return self.title

    @property
    def spec(self) -> Spec:
        return msgspec.convert(self.stored_spec, Spec)

    @spec.setter
    def spec(self, spec: Spec) -> None:
        self.stored_spec = msgspec.json.decode(msgspec.json.encode(spec))

    @property
    def spec_digest(self) -> str:
        """A digest of the spec, which changes whenever stored verdicts may be outdated."""
        return compute_spec_digest(self.spec)
