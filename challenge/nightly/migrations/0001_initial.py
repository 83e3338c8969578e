import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Inheritance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source_title", models.CharField(max_length=200)),
                ("findings", models.JSONField()),
                (
                    "course",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mined_at", models.DateTimeField(help_text="When the run read the submissions.")),
                ("findings", models.JSONField()),
                ("learner", models.JSONField()),
                (
                    "abilities",
                    models.JSONField(
                        help_text="By group, the enrolment ids of those with results."
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "ordering": ["-mined_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="MiningRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("nightly", "Nightly"),
                            ("request", "Asked for"),
                            ("command", "Command line"),
                            ("retry", "Second try"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "night",
                    models.DateField(help_text="The local date of a nightly run.", null=True),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                (
                    "heard_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="The last sign of life."
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                ("step", models.CharField(blank=True, max_length=100)),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                (
                    "outcome",
                    models.TextField(blank=True, help_text="What it found, or why it failed."),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mining_runs",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(fields=("course", "night"), name="one_run_a_night"),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "queued")),
                        fields=("course",),
                        name="one_waiting_run",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="RejectedRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=310)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejected_rules",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(fields=("course", "key"), name="one_rejection")
                ],
            },
        ),
    ]
