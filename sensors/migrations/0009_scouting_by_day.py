from django.db import migrations, models
from django.db.models.functions import Cast, Extract


class Migration(migrations.Migration):
    dependencies = [("sensors", "0008_risk_changes")]

    operations = [
        migrations.AddIndex(
            model_name="scoutingrecord",
            index=models.Index(
                models.F("organisation"),
                Cast(Extract("date", "epoch"), models.BigIntegerField()),
                models.F("id"),
                name="scouting_by_day",
            ),
        )
    ]
