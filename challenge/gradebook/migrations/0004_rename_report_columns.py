from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("gradebook", "0003_resits_and_emails")]

    operations = [
        migrations.RenameField("report", "stored_figures", "stored_statistics"),
        migrations.RenameField("report", "stored_background", "stored_metadata"),
    ]
