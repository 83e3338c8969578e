import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("nightly", "0001_initial")]

    operations = [
        migrations.RenameField("miningrun", "heard_at", "heartbeat_at"),
        migrations.AlterField(
            "miningrun",
            "heartbeat_at",
            models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="The last heartbeat or change of status.",
                null=True,
            ),
        ),
        migrations.AddField(
            "miningrun", "attempt_count", models.PositiveSmallIntegerField(db_default=0)
        ),
        migrations.RunSQL(
            "UPDATE nightly_miningrun SET attempt_count = 1 WHERE status <> 'queued'",
            migrations.RunSQL.noop,
        ),
    ]
