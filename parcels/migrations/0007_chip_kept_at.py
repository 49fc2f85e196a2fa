import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0006_note_claim_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="chip",
            name="kept_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
