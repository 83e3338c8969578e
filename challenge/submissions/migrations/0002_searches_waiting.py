from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="diagnosis",
            index=models.Index(
                condition=models.Q(("search_requested_at__isnull", False), ("searched", False)),
                fields=["search_requested_at"],
                name="searches_waiting",
            ),
        ),
    ]
