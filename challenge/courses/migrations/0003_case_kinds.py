from django.apps.registry import Apps
from django.db import migrations


def replace_is_call_with_kind(apps: Apps, schema_editor: object) -> None:
    questions = apps.get_model("courses", "Question").objects
    for question_id in list(questions.values_list("pk", flat=True)):
        row = questions.filter(pk=question_id)
        spec = row.values_list("stored_spec", flat=True).get()
        for case in spec.get("cases", ()):
            case.setdefault("kind", "call" if case.pop("is_call", False) else "stdin")
        row.update(stored_spec=spec)


class Migration(migrations.Migration):
    dependencies = [("courses", "0002_question_wrong_programs")]

    # Only a restore migrates backwards, and it starts from empty tables.
    operations = [migrations.RunPython(replace_is_call_with_kind, migrations.RunPython.noop)]
