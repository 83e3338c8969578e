import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "agreed",
                    models.BooleanField(help_text="Null until the student answers.", null=True),
                ),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "entry",
                    models.CharField(
                        choices=[
                            ("drawn", "Drawn"),
                            ("late", "Joined after the draw"),
                            ("left-out", "No submission in the run-in"),
                        ],
                        db_default="",
                        max_length=8,
                    ),
                ),
                (
                    "unit",
                    models.CharField(db_default="", help_text="A `Unit`'s key.", max_length=50),
                ),
                (
                    "arm",
                    models.CharField(
                        choices=[
                            ("adaptive", "Adaptive: reads each student's code and history"),
                            ("classic", "Classic: mined from the class, as first published"),
                            ("static", "Static: the same hint for everyone"),
                            ("none", "No hints"),
                        ],
                        db_default="",
                        max_length=16,
                    ),
                ),
                (
                    "ability",
                    models.CharField(db_default="", help_text="At the draw.", max_length=8),
                ),
                ("baseline", models.FloatField(help_text="Mean mark in the run-in.", null=True)),
                ("topics_relevant", models.PositiveSmallIntegerField(null=True)),
                ("questions_relevant", models.PositiveSmallIntegerField(null=True)),
                ("wants_more", models.PositiveSmallIntegerField(null=True)),
                (
                    "enrolment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participations",
                        to="courses.enrolment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("arms", models.JSONField(help_text="Each arm's policy, the control first.")),
                (
                    "unit",
                    models.CharField(
                        choices=[("school", "School"), ("class", "Class"), ("student", "Student")],
                        max_length=8,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("practice", "Practice mark"),
                            ("exam", "Exam mark"),
                            ("active_weeks", "Weeks active"),
                        ],
                        help_text="The primary one.",
                        max_length=16,
                    ),
                ),
                (
                    "consent",
                    models.CharField(
                        choices=[
                            ("opt-out", "Opt-out: students take part unless they decline"),
                            ("opt-in", "Opt-in: students take part only if they agree"),
                        ],
                        max_length=8,
                    ),
                ),
                ("starts_at", models.DateTimeField()),
                ("run_in_days", models.PositiveSmallIntegerField()),
                (
                    "planned_end",
                    models.DateTimeField(help_text="Results from before this are never final."),
                ),
                ("ends_at", models.DateTimeField()),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("scheduled", "Scheduled"),
                            ("run-in", "In its run-in"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("stopped", "Stopped early"),
                        ],
                        default="draft",
                        max_length=16,
                    ),
                ),
                ("seed", models.BigIntegerField(null=True)),
                (
                    "course_policy",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("adaptive", "Adaptive: reads each student's code and history"),
                            ("classic", "Classic: mined from the class, as first published"),
                            ("static", "Static: the same hint for everyone"),
                            ("none", "No hints"),
                        ],
                        max_length=16,
                    ),
                ),
                ("give_up_point", models.FloatField(null=True)),
                (
                    "counted",
                    models.JSONField(
                        help_text="The questions that count, as last logged.", null=True
                    ),
                ),
                ("drawn_at", models.DateTimeField(null=True)),
                (
                    "tolerance",
                    models.BigIntegerField(
                        help_text="The most imbalance the draw allowed.", null=True
                    ),
                ),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "stale_since",
                    models.DateTimeField(help_text="Set while new results are owed.", null=True),
                ),
                ("analysed_at", models.DateTimeField(null=True)),
                ("stored_results", models.JSONField(null=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="experiments",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("text", models.CharField(max_length=700)),
                ("changes_plan", models.BooleanField(default=False)),
                (
                    "teacher",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="courses.enrolment",
                    ),
                ),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="experiments.experiment",
                    ),
                ),
            ],
            options={
                "ordering": ["at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="measurement",
                        serialize=False,
                        to="experiments.participant",
                    ),
                ),
                ("practice", models.FloatField(null=True)),
                ("tried", models.FloatField(null=True)),
                ("exam", models.FloatField(null=True)),
                ("active_weeks", models.FloatField(null=True)),
                ("hints_shown", models.FloatField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="participant",
            name="experiment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="experiments.experiment",
            ),
        ),
        migrations.CreateModel(
            name="Unit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=50)),
                (
                    "arm",
                    models.CharField(
                        choices=[
                            ("adaptive", "Adaptive: reads each student's code and history"),
                            ("classic", "Classic: mined from the class, as first published"),
                            ("static", "Static: the same hint for everyone"),
                            ("none", "No hints"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "block",
                    models.IntegerField(
                        help_text="Null for one that got its arm by lot.", null=True
                    ),
                ),
                ("weak", models.PositiveIntegerField(db_default=0)),
                ("medium", models.PositiveIntegerField(db_default=0)),
                ("strong", models.PositiveIntegerField(db_default=0)),
                (
                    "experiment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="units",
                        to="experiments.experiment",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="experiment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("stage__in", ["scheduled", "run-in", "running"])),
                fields=("course",),
                name="one_experiment_at_a_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("experiment", "enrolment"), name="one_participant"
            ),
        ),
        migrations.AddConstraint(
            model_name="unit",
            constraint=models.UniqueConstraint(fields=("experiment", "key"), name="one_unit"),
        ),
    ]
