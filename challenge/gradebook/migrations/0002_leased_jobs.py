import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("gradebook", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("report", "one_asked_for"),
        migrations.RenameField("report", "status_at", "heartbeat_at"),
        migrations.RenameField("report", "tries", "attempt_count"),
        migrations.AlterField(
            "report",
            "heartbeat_at",
            models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="The last heartbeat or change of status.",
                null=True,
            ),
        ),
        migrations.AlterField(
            "report", "attempt_count", models.PositiveSmallIntegerField(db_default=0)
        ),
        migrations.AddConstraint(
            "report",
            models.UniqueConstraint(
                condition=models.Q(attempt_count=0, status="queued", week=None),
                fields=("course",),
                name="one_asked_for",
            ),
        ),
    ]
