from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0003_readings_imports"),
    ]

    operations = [
        migrations.AlterField(
            model_name="import",
            name="kind",
            field=models.CharField(
                choices=[
                    ("parcels", "Parcels"),
                    ("signals", "Signals"),
                    ("readings", "Readings"),
                    ("sites", "Coffee plots"),
                    ("scouting", "Scouting records"),
                ],
                max_length=20,
                verbose_name="kind",
            ),
        ),
    ]
