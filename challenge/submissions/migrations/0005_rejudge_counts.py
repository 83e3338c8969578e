from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("submissions", "0004_diagnosis_details")]

    operations = [
        migrations.RenameField("rejudge", "total", "total_count"),
        migrations.RenameField("rejudge", "done", "processed_count"),
        migrations.RenameField("rejudge", "changed", "changed_count"),
        migrations.RenameField("rejudge", "faults", "error_count"),
    ]
