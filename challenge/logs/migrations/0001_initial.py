import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LogImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                (
                    "alive_at",
                    models.DateTimeField(help_text="Null once it is being undone.", null=True),
                ),
                ("finished", models.BooleanField(default=False)),
                (
                    "created",
                    models.JSONField(
                        default=dict, help_text="Ids of the rows that it added, by kind."
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="log_imports",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("finished", False)),
                        fields=("course",),
                        name="one_import_at_a_time",
                    )
                ],
            },
        ),
    ]
