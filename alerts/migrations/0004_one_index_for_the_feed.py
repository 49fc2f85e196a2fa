from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("alerts", "0003_filters_without_joins")]

    operations = [
        migrations.AlterField(
            "event", "position", models.BigIntegerField(help_text="In the feed.", null=True)
        ),
        migrations.AddConstraint(
            "event", models.UniqueConstraint(models.F("position") + 0, name="one_per_position")
        ),
    ]
