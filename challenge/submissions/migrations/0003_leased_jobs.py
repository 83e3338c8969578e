import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("submissions", "0002_searches_waiting")]

    operations = [
        migrations.RemoveIndex("submission", "unjudged"),
        migrations.RenameField("submission", "status_at", "heartbeat_at"),
        migrations.RenameField("submission", "tries", "attempt_count"),
        # These change no column, and SQLite would copy the whole table for each.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    "submission",
                    "heartbeat_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="The last heartbeat or change of status.",
                        null=True,
                    ),
                ),
                migrations.AlterField(
                    "submission",
                    "is_slow",
                    models.BooleanField(
                        db_default=False, default=False, help_text="It was moved to the slow queue."
                    ),
                ),
            ]
        ),
        migrations.AddField(
            "submission",
            "slice_count",
            models.PositiveIntegerField(
                db_default=0, default=0, help_text="Slices in the slow queue."
            ),
        ),
        migrations.AddField(
            "submission",
            "queue_position",
            models.BigIntegerField(help_text="The lowest is served first.", null=True),
        ),
        migrations.AddField(
            "submission",
            "checkpoint",
            models.JSONField(help_text="Holds outcomes of hidden cases.", null=True),
        ),
        migrations.AddIndex(
            "submission",
            models.Index(condition=models.Q(passed=None), fields=["heartbeat_at"], name="unjudged"),
        ),
        migrations.AddField(
            "run",
            "heartbeat_at",
            models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="The last heartbeat or change of status.",
                null=True,
            ),
        ),
        migrations.AddField("run", "attempt_count", models.PositiveSmallIntegerField(db_default=0)),
        migrations.AddField(
            "run",
            "is_slow",
            models.BooleanField(
                db_default=False, default=False, help_text="It was moved to the slow queue."
            ),
        ),
        migrations.AddIndex("run", models.Index(fields=["status"], name="runs_by_status")),
        migrations.RenameField("rejudge", "updated_at", "heartbeat_at"),
        migrations.AlterField(
            "rejudge",
            "heartbeat_at",
            models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="The last heartbeat or change of status.",
                null=True,
            ),
        ),
        migrations.AddField(
            "rejudge", "attempt_count", models.PositiveSmallIntegerField(db_default=0)
        ),
        migrations.AddField(
            "rejudge",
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
        migrations.RunSQL(
            "UPDATE submissions_rejudge SET status = 'finished' WHERE finished_at IS NOT NULL",
            migrations.RunSQL.noop,
        ),
    ]
