import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Column",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assessment", models.TextField()),
                ("name", models.TextField()),
                ("summative", models.BooleanField()),
                ("topics", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("as_of", models.DateTimeField()),
                ("week", models.DateField(help_text="The Monday of a weekly report.", null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("making", "Making"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("status_at", models.DateTimeField()),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("email_due", models.BooleanField(default=False)),
                ("finding", models.TextField(blank=True)),
                ("stored_background", models.JSONField(default=dict)),
                (
                    "stored_figures",
                    models.JSONField(help_text="Everything that names no student.", null=True),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "listing",
                    models.CharField(help_text="TALK_TO, or a group of outliers.", max_length=8),
                ),
                ("rank", models.PositiveIntegerField()),
                ("figures", models.JSONField()),
                (
                    "enrolment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="gradebook.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "share",
                    models.FloatField(help_text="From 0 to 1. Null is an absence.", null=True),
                ),
                ("earned", models.FloatField(help_text="Seconds since 1970.", null=True)),
                (
                    "column",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="gradebook.column",
                    ),
                ),
                (
                    "enrolment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="courses.enrolment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("saving", "Saving"),
                            ("saved", "Saved"),
                            ("undone", "Undone"),
                        ],
                        default="draft",
                        max_length=8,
                    ),
                ),
                ("status_at", models.DateTimeField()),
                ("scores", models.PositiveIntegerField(default=0)),
                ("students", models.PositiveIntegerField(default=0)),
                (
                    "stored_mapping",
                    models.JSONField(help_text="Null for a file with a row per score.", null=True),
                ),
                (
                    "added_students",
                    models.JSONField(default=list, help_text="Ids of the enrolments it made."),
                ),
                (
                    "content",
                    models.BinaryField(
                        default=b"", help_text="The file, kept only while it is a draft."
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="courses.course",
                    ),
                ),
                (
                    "teacher",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="courses.enrolment",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="column",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="columns",
                to="gradebook.upload",
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(fields=("course", "week"), name="one_weekly_report"),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "queued"), ("week", None)),
                fields=("course",),
                name="one_asked_for",
            ),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=models.UniqueConstraint(
                fields=("report", "listing", "rank"), name="one_mention"
            ),
        ),
    ]
