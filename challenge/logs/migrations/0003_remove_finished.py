from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("logs", "0002_leased_jobs")]

    operations = [
        migrations.RemoveConstraint("logimport", "one_import_at_a_time"),
        migrations.RunSQL(
            migrations.RunSQL.noop, "UPDATE logs_logimport SET finished = (status = 'finished')"
        ),
        migrations.RemoveField("logimport", "finished"),
        migrations.AddConstraint(
            "logimport",
            models.UniqueConstraint(
                fields=["course"],
                condition=~models.Q(status="finished"),
                name="one_import_at_a_time",
            ),
        ),
    ]
