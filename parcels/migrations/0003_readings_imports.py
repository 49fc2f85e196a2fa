from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0002_claim_disclosed_version"),
    ]

    operations = [
        migrations.AlterField(
            model_name="import",
            name="kind",
            field=models.CharField(
                choices=[("parcels", "Parcels"), ("signals", "Signals"), ("readings", "Readings")],
                max_length=20,
                verbose_name="kind",
            ),
        ),
    ]
