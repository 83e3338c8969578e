import re
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from challenge.courses.content.topics import slugify_topic
from challenge.gradebook.actions.scores import MAX_TOPIC_LENGTH
from challenge.gradebook.spreadsheets.columns import MarkColumn
from challenge.gradebook.spreadsheets.headers import normalize_label
from challenge.gradebook.spreadsheets.layout import MAX_BYTES, Layout
from challenge.gradebook.spreadsheets.mapping import ColumnChoice, Mapping, group_selected_columns
from challenge.web.encoding import create_encoding_field

MAX_SIZE_LABEL = f"{MAX_BYTES // 10**6} MB"


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Gradebook file",
        help_text=(
            f"CSV, TSV or xlsx, up to {MAX_SIZE_LABEL}. You will see a preview before it is saved."
        ),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls"}),
    )

    def clean_file(self) -> UploadedFile[bytes]:
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > MAX_BYTES:
            raise forms.ValidationError(f"That file is over {MAX_SIZE_LABEL}. Upload it in parts.")
        return file


class EncodingForm(forms.Form):
    """Selects a legacy encoding. The form has no fields if `used_encoding` is None."""

    def __init__(self, data: QueryDict | None, used_encoding: str | None) -> None:
        super().__init__(data)
        if used_encoding:
            self.fields["encoding"] = create_encoding_field(used_encoding)

    def get_changed_encoding(self) -> str | None:
        return self.cleaned_data["encoding"] if self.has_changed() else None


class ColumnForm(forms.Form):
    kind = forms.ChoiceField(
        label="Kind",
        choices=[("formative", "Practice"), ("summative", "Exam"), ("skip", "Leave out")],
    )
    assessment = forms.CharField(required=False, max_length=200)
    topics = forms.CharField(required=False, widget=forms.TextInput({"list": "known-topics"}))
    maximum = forms.FloatField(required=False, min_value=0.001)
    zero_is_absent = forms.BooleanField(label="Zero means absent", required=False)

    def __init__(
        self, data: QueryDict | None, index: int, label: str, choice: ColumnChoice
    ) -> None:
        maximum = choice.maximum and f"{choice.maximum:.10g}"
        initial_values = vars(choice) | {"topics": ", ".join(choice.topics), "maximum": maximum}
        super().__init__(data, prefix=f"column-{index}", initial=initial_values)
        for field in self:
            field.field.widget.attrs["aria-label"] = f"{field.label}: {label}"

    def clean_assessment(self) -> str:
        return normalize_label(self.cleaned_data["assessment"])

    def clean_topics(self) -> tuple[str, ...]:
        slugs = set(map(slugify_topic, re.split(r"[,;|]", self.cleaned_data["topics"]))) - {""}
        if any(len(slug) > MAX_TOPIC_LENGTH for slug in slugs):
            raise forms.ValidationError("That is too long for one topic. Put commas between them.")
        return tuple(sorted(slugs))


@dataclass(frozen=True)
class ColumnRow:
    column: MarkColumn
    sheet_count: int
    form: ColumnForm

    def format_sample_cells(self) -> str:
        return ", ".join(cell.strip()[:12] or "blank" for cell in self.column.cells[:4])

    def get_highest_mark(self) -> str:
        return f"{max(self.column.numbers):g}" if self.column.numbers else ""


class MappingForm(forms.Form):
    sheets = forms.MultipleChoiceField(label="Sheets to read", widget=forms.CheckboxSelectMultiple)
    identity = forms.ChoiceField(label="Find students by")
    default_maximum = forms.FloatField(
        label="Maximum for every column that has none yet", required=False, min_value=0.001
    )
    sitting = forms.TypedChoiceField(
        label="This file is",
        choices=[
            ("", "A resit only if named as one"),
            (1, "A correction of the first sitting"),
            (2, "A resit"),
            (3, "A second resit"),
        ],
        coerce=int,
        empty_value=None,
        required=False,
    )
    resits = forms.ChoiceField(
        label="When a student sat something twice",
        choices=[
            ("latest", "Count the later sitting"),
            ("best", "Count the better sitting"),
            ("first", "Count the first sitting"),
            ("separate", "Report the resit separately"),
        ],
    )
    add_students = forms.BooleanField(
        label="Add students who are not in the course, without logins", required=False
    )
    cap_at_maximum = forms.BooleanField(
        label="Count a score over its maximum as full marks", required=False
    )
    leave_out_faults = forms.BooleanField(
        label="Leave out cells that cannot be used", required=False
    )

    def __init__(self, data: QueryDict | None, layouts: list[Layout], mapping: Mapping) -> None:
        super().__init__(data, initial=vars(mapping))
        self.mapping = mapping
        identity_choices = {column: column for layout in layouts for column in layout.identities}
        fields: dict[str, Any] = self.fields
        fields["identity"].choices = identity_choices.items()
        fields["sheets"].choices = [(layout.name, layout.name) for layout in layouts]
        if len(layouts) == 1:
            del fields["sheets"]
        # Index all columns in the file, so that form prefixes do not depend on the selected sheets.
        indexes_by_column_key = {key: index for index, key in enumerate(sorted(mapping.columns))}
        self.rows = {
            key: ColumnRow(
                columns[0],
                len(columns),
                ColumnForm(
                    data, indexes_by_column_key[key], columns[0].label, mapping.columns[key]
                ),
            )
            for key, columns in group_selected_columns(layouts, mapping.sheets).items()
        }
        if all(mapping.columns[key].maximum for key in self.rows):
            del fields["default_maximum"]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(row.form.is_valid() for row in self.rows.values())])

    def build_mapping(self) -> Mapping:
        mapping_fields: dict[str, Any] = {"sheets": self.mapping.sheets} | self.cleaned_data
        default_maximum = mapping_fields.pop("default_maximum", None)
        choices_by_column_key = dict(self.mapping.columns)
        for key, row in self.rows.items():
            choice = replace(choices_by_column_key[key], **row.form.cleaned_data)
            choices_by_column_key[key] = replace(choice, maximum=choice.maximum or default_maximum)
        sheet_names = tuple(mapping_fields.pop("sheets"))
        return replace(
            self.mapping, **mapping_fields, sheets=sheet_names, columns=choices_by_column_key
        )
