from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="alert",
            name="peak_phase",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
