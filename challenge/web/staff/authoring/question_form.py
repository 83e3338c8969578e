"""The form that edits a question and its cases."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from itertools import count
from typing import Any

from django import forms

from challenge.courses.content.topics import slugify_topic
from challenge.courses.course_format import CourseFormatError, QuestionDefinition, values
from challenge.courses.course_format.definitions import DIFFICULTIES
from challenge.courses.course_format.question import (
    CPU_SECONDS_RANGE,
    LIMIT_RANGES,
    MAX_ATTEMPTS,
    describe_unknown_topic,
)
from challenge.web.staff.authoring.fields import (
    EditForm,
    MultilineField,
    SourceField,
    create_slug_field,
    parse_field_value,
    resolve_slug,
)
from judge import Case, CaseKind, Limits, Spec

# Cases beyond these limits are omitted from the form and preserved on save.
MAX_EDITABLE_CASES = 100
MAX_EDITABLE_CASE_LENGTH = 10_000

COMPARISON_CHOICES = {
    "lines": "Line by line, ignoring spaces at the ends",
    "tokens": "Word by word, ignoring all spacing",
    "float": "Word by word, with numbers nearly equal",
    "exact": "Exactly",
}
FIELD_BY_FILE_NAME = {
    "solution.py": "solution",
    "prelude.py": "prelude",
    "question.md": "statement",
}


class CaseForm(forms.Form):
    name = forms.CharField(widget=forms.HiddenInput, required=False, strip=False, max_length=255)
    given = SourceField("Input, or a call")
    expected = SourceField("Expected answer")
    is_sample = forms.BooleanField(label="Show to students", required=False)
    is_call = forms.BooleanField(label="This is a call", required=False)

    label = ""
    """The case name assigned on submission, which error messages refer to."""

    def has_case(self) -> bool:
        """Return whether the row defines a case: it is not deleted, and is non-blank, stored or a
        sample.
        """
        case_data = self.cleaned_data
        return not case_data.get("DELETE") and any(
            map(case_data.get, ["name", "given", "expected", "is_sample"])
        )


CaseFormSet = forms.formset_factory(
    CaseForm, extra=0, can_delete=True, max_num=MAX_EDITABLE_CASES + 50, validate_max=True
)


def _create_limit_field(label: str, limit_name: str) -> forms.IntegerField:
    minimum, maximum = LIMIT_RANGES[limit_name]
    return forms.IntegerField(label=label, min_value=minimum, max_value=maximum)


class QuestionForm(EditForm):
    title = forms.CharField(max_length=200)
    slug = create_slug_field()
    week = forms.IntegerField(min_value=0, max_value=values.MAX_WEEK_NUMBER)
    difficulty = forms.ChoiceField(
        choices=[("", "Not sure"), *((level, level.title()) for level in DIFFICULTIES)],
        required=False,
    )
    statement = SourceField("Statement", "markdown", help_text="In Markdown.")
    solution = SourceField("Solution", "python", help_text="Students never see it.")
    topics = forms.CharField(
        required=False,
        max_length=5000,
        help_text="With commas between, the main topic first. Hints link to these topics' notes.",
    )
    hint = MultilineField(
        label="Your own hint", required=False, widget=forms.Textarea({"rows": 2}), max_length=20_000
    )
    exam = forms.BooleanField(
        label="Exam question: no hints, and hidden until it opens", required=False
    )
    attempts = forms.IntegerField(label="Attempts in an exam", min_value=1, max_value=MAX_ATTEMPTS)
    comparison = forms.ChoiceField(label="Compare output", choices=COMPARISON_CHOICES)
    forbidden = forms.CharField(
        label="Forbidden names", required=False, help_text="Such as sorted, sort."
    )
    prelude = SourceField("Prelude", "python", help_text="Runs before each student's program.")
    cpu_seconds = forms.FloatField(
        label="Time (seconds)", min_value=CPU_SECONDS_RANGE[0], max_value=CPU_SECONDS_RANGE[1]
    )
    memory_mb = _create_limit_field("Memory (MB)", "memory_mb")
    output_kb = _create_limit_field("Output (KB)", "output_kb")
    disk_mb = _create_limit_field("Files (MB)", "disk_mb")

    def __init__(
        self,
        data: Mapping[str, Any] | None,
        stored_question: QuestionDefinition | None,
        topic_slugs: Collection[str],
    ) -> None:
        self.initial_question = stored_question or QuestionDefinition("", "", week=1)
        self.topic_slugs = topic_slugs
        super().__init__(data, stored_question, initial=_get_initial_data(self.initial_question))
        cases = self.initial_question.spec.cases
        short_cases = [
            case for case in cases if len(case.given + case.expected) <= MAX_EDITABLE_CASE_LENGTH
        ]
        editable_cases = short_cases[:MAX_EDITABLE_CASES]
        self.omitted_cases = [case for case in cases if case not in editable_cases]
        rows = [asdict(case) | {"is_sample": case.is_sample} for case in editable_cases]
        initial_rows = rows if stored_question else [{"is_sample": True}, {}, {}]
        self.cases = CaseFormSet(
            data, initial=initial_rows if data is None else None, prefix="cases"
        )
        self._row_by_case_name: dict[str, CaseForm] = {}

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.cases.is_valid()])

    def clean_forbidden(self) -> tuple[str, ...]:
        return parse_field_value(values.parse_python_names, self.cleaned_data["forbidden"])

    def clean_topics(self) -> tuple[str, ...]:
        topics = tuple(map(slugify_topic, values.parse_string_list(self.cleaned_data["topics"])))
        if unknown_topics := [topic for topic in topics if topic not in self.topic_slugs]:
            raise forms.ValidationError(describe_unknown_topic(unknown_topics[0], self.topic_slugs))
        return topics

    def build_question(self, *, include_omitted_cases: bool = True) -> QuestionDefinition:
        form_data = self.cleaned_data
        cases = self._build_cases()
        if include_omitted_cases:
            cases += [
                case for case in self.omitted_cases if case.name not in self._row_by_case_name
            ]
        spec = Spec(
            cases=tuple(cases),
            prelude=form_data["prelude"],
            forbidden=form_data["forbidden"],
            limits=Limits(**{key: form_data[key] for key in asdict(Limits())}),
            comparison=form_data["comparison"],
        )
        slug = self.initial_question.slug or resolve_slug(form_data["slug"], form_data["title"])
        fields = {
            key: form_data[key]
            for key in form_data.keys() & vars(self.initial_question).keys() - {"slug"}
        }
        return replace(self.initial_question, slug=slug, spec=spec, **fields)

    def fill_answers(self, answers: list[str]) -> None:
        """Set `expected` from `answers` in the rows that `build_question` last read."""
        for case_form, expected_output in zip(
            self._row_by_case_name.values(), answers, strict=True
        ):
            case_form.data = {
                **dict(case_form.data.items()),
                case_form.add_prefix("expected"): expected_output,
            }

    def add_format_errors(self, format_error: CourseFormatError) -> None:
        for error in format_error.errors:
            file_name = error.file.rpartition("/")[2]
            case_name, _, suffix = file_name.rpartition(".")
            if file_name in FIELD_BY_FILE_NAME:
                line_prefix = f"Line {error.line}: " if error.line else ""
                self.add_error(FIELD_BY_FILE_NAME[file_name], line_prefix + error.message)
            elif case_form := self._row_by_case_name.get(case_name):
                case_form.add_error("expected" if suffix == "ans" else "given", error.message)
            else:
                self.add_error(None, error.message)

    def _build_cases(self) -> list[Case]:
        case_forms = [case_form for case_form in self.cases if case_form.has_case()]
        stored_cases = {case.name: case for case in self.initial_question.spec.cases}
        self._row_by_case_name, cases = {}, []
        for case_form in case_forms:
            case_fields = case_form.cleaned_data
            case_name = case_fields["name"]
            is_name_reusable = (
                case_name in stored_cases
                and stored_cases[case_name].is_sample == case_fields["is_sample"]
            )
            if not is_name_reusable or case_name in self._row_by_case_name:
                case_name = self._generate_case_name(
                    stored_cases, is_sample=case_fields["is_sample"]
                )
            case_form.label = case_name
            self._row_by_case_name[case_name] = case_form
            kind = CaseKind.CALL if case_fields["is_call"] else CaseKind.STDIN
            cases.append(Case(case_name, case_fields["given"], case_fields["expected"], kind))
        return cases

    def _generate_case_name(self, stored_names: Collection[str], *, is_sample: bool) -> str:
        """Return the lowest-numbered name that no stored case or earlier row uses."""
        used_names = {*stored_names, *self._row_by_case_name}
        candidate_names = (
            f"sample{number}" if is_sample else f"{number:02}" for number in count(1)
        )
        return next(name for name in candidate_names if name not in used_names)


def _get_initial_data(question: QuestionDefinition) -> dict[str, Any]:
    spec = question.spec
    list_fields = {"topics": ", ".join(question.topics), "forbidden": ", ".join(spec.forbidden)}
    return vars(question) | vars(spec) | vars(spec.limits) | list_fields
