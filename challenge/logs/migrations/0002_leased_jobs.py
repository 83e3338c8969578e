import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("logs", "0001_initial")]

    operations = [
        migrations.RenameField("logimport", "alive_at", "heartbeat_at"),
        migrations.AlterField(
            "logimport",
            "heartbeat_at",
            models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="The last heartbeat or change of status.",
                null=True,
            ),
        ),
        migrations.AddField(
            "logimport", "attempt_count", models.PositiveSmallIntegerField(db_default=0)
        ),
        migrations.AddField(
            "logimport",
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
        # An unfinished import stays queued, so that it is rolled back.
        migrations.RunSQL(
            "UPDATE logs_logimport SET status = 'finished' WHERE finished", migrations.RunSQL.noop
        ),
    ]
