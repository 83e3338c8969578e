import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "submitted_at",
                    models.DateTimeField(help_text="Null in a log without times.", null=True),
                ),
                ("late", models.BooleanField(db_default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[("site", "Judged here"), ("marked", "Marked elsewhere")],
                        max_length=8,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("judging", "Judging"),
                            ("judged", "Judged"),
                            ("fault", "Could not be judged"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "passed",
                    models.BooleanField(help_text="Null until there is a verdict.", null=True),
                ),
                ("score", models.FloatField(help_text="The share of cases passed.", null=True)),
                (
                    "key",
                    models.CharField(
                        db_default="", help_text="Makes resending harmless.", max_length=200
                    ),
                ),
                (
                    "import_id",
                    models.BigIntegerField(help_text="The import that brought it.", null=True),
                ),
                ("status_at", models.DateTimeField(null=True)),
                ("tries", models.PositiveSmallIntegerField(db_default=0)),
                (
                    "is_slow",
                    models.BooleanField(db_default=False, help_text="It outran its first try."),
                ),
                (
                    "digest",
                    models.CharField(
                        db_default="", help_text="Equal for the same code.", max_length=16
                    ),
                ),
                ("spec_digest", models.CharField(db_default="", max_length=16)),
                ("code", models.TextField(db_default="")),
                ("stored_verdict", models.JSONField(null=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="courses.course",
                    ),
                ),
                (
                    "enrolment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="courses.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Diagnosis",
            fields=[
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="diagnosis",
                        serialize=False,
                        to="submissions.submission",
                    ),
                ),
                (
                    "topic",
                    models.CharField(
                        blank=True, help_text="Blank if only tags are known.", max_length=100
                    ),
                ),
                ("topics", models.JSONField(default=list, help_text="Best first.")),
                ("line", models.PositiveIntegerField(null=True)),
                ("message", models.TextField(blank=True)),
                ("mistake", models.CharField(blank=True, max_length=100)),
                (
                    "title",
                    models.CharField(
                        blank=True, help_text="The mistake, named for staff.", max_length=200
                    ),
                ),
                (
                    "searched",
                    models.BooleanField(default=False, help_text="Whether edits have been tried."),
                ),
                ("search_requested_at", models.DateTimeField(null=True)),
                ("spec_digest", models.CharField(blank=True, max_length=16)),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.TextField(blank=True)),
                (
                    "enrolment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drafts",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HintDecision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("kind", models.CharField(max_length=16)),
                ("policy", models.CharField(max_length=16)),
                ("arm", models.CharField(blank=True, max_length=100)),
                ("snapshot_id", models.BigIntegerField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("offered", "Available, not opened"),
                            ("shown", "Shown"),
                            ("withheld", "Withheld by an experiment"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "unasked",
                    models.BooleanField(default=False, help_text="Whether it opened by itself."),
                ),
                (
                    "rung",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="How many rungs were shown."
                    ),
                ),
                ("followed", models.BooleanField(default=False)),
                ("helpful", models.BooleanField(null=True)),
                ("created_at", models.DateTimeField()),
                ("opened_at", models.DateTimeField(null=True)),
                ("shown_at", models.DateTimeField(null=True)),
                ("reasons", models.JSONField(default=list, help_text="For staff only.")),
                ("content", models.JSONField(default=dict)),
                (
                    "enrolment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hints",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hints",
                        to="courses.question",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hints",
                        to="submissions.submission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HintClick",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "target",
                    models.CharField(
                        choices=[("topic", "Topic"), ("question", "Question")], max_length=8
                    ),
                ),
                ("slug", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="clicks",
                        to="submissions.hintdecision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MarkOverride",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mark", models.FloatField(null=True)),
                ("reason", models.CharField(max_length=500)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "enrolment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="overrides",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.question",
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
        migrations.CreateModel(
            name="Progress",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "submissions",
                    models.PositiveIntegerField(default=0, help_text="Those with a verdict."),
                ),
                (
                    "failures",
                    models.PositiveIntegerField(default=0, help_text="Before the first pass."),
                ),
                ("passed", models.BooleanField(default=False, help_text="On time or late.")),
                (
                    "mark",
                    models.FloatField(
                        help_text="Out of 10; null if all the work was late.", null=True
                    ),
                ),
                ("overridden", models.BooleanField(db_default=False)),
                ("last_at", models.DateTimeField(null=True)),
                (
                    "enrolment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="progress",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="progress",
                        to="courses.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rejudge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("total", models.PositiveIntegerField()),
                ("done", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0)),
                ("faults", models.PositiveIntegerField(default=0)),
                ("last_submission_id", models.BigIntegerField(default=0)),
                ("updated_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejudges",
                        to="courses.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.TextField()),
                ("given", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("judging", "Judging"),
                            ("judged", "Judged"),
                            ("fault", "Could not be judged"),
                        ],
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("stored_outcome", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "enrolment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.question",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["enrolment", "question"], name="submissions_by_student"),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                condition=models.Q(("passed", None)), fields=["status_at"], name="unjudged"
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                condition=models.Q(("passed", False)),
                fields=["question", "digest"],
                name="failures",
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", ""), _negated=True),
                fields=("course", "key"),
                name="one_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="draft",
            constraint=models.UniqueConstraint(fields=("enrolment", "question"), name="one_draft"),
        ),
        migrations.AddConstraint(
            model_name="hintdecision",
            constraint=models.UniqueConstraint(
                fields=("enrolment", "question", "key"), name="one_decision"
            ),
        ),
        migrations.AddIndex(
            model_name="progress",
            index=models.Index(
                condition=models.Q(("passed", False)),
                fields=["question", "last_at", "failures", "enrolment", "passed"],
                name="unpassed",
            ),
        ),
        migrations.AddIndex(
            model_name="progress",
            index=models.Index(
                fields=["question", "passed", "enrolment", "submissions"], name="pass_rates"
            ),
        ),
        migrations.AddConstraint(
            model_name="progress",
            constraint=models.UniqueConstraint(
                fields=("enrolment", "question"), name="one_progress"
            ),
        ),
    ]
