from django.db import migrations, models

KINDS = [
    ("claim", "Doubtful claim"),
    ("notice", "Notice about a claim"),
    ("frost", "Frost"),
    ("soil_water", "Soil water"),
    ("rust", "Coffee rust"),
    ("sensor", "Sensor fault"),
]
FILL = """
    UPDATE alerts_alert SET longitude = ST_X(place), latitude = ST_Y(place);
    UPDATE alerts_event AS event SET (kind, longitude, latitude) = (
        SELECT kind, longitude, latitude FROM alerts_alert WHERE id = event.alert_id
    )
"""


class Migration(migrations.Migration):
    dependencies = [("alerts", "0002_alert_peak_phase")]

    operations = [
        migrations.RemoveIndex("event", "feed"),
        *(
            migrations.AddField(model, name, models.FloatField(default=0), preserve_default=False)
            for model in ("alert", "event")
            for name in ("longitude", "latitude")
        ),
        migrations.AddField(
            "event",
            "kind",
            models.CharField(choices=KINDS, default="", max_length=20),
            preserve_default=False,
        ),
        migrations.RunSQL(FILL),
        migrations.RemoveField("alert", "place"),
        migrations.AlterField(
            "alert",
            "organisation",
            models.ForeignKey("core.organisation", models.PROTECT, db_index=False),
        ),
        migrations.AddIndex(
            "alert",
            models.Index(
                fields=["organisation", "id", "kind", "severity", "state", "longitude", "latitude"],
                name="alert_list",
            ),
        ),
        migrations.AddIndex(
            "event",
            models.Index(
                fields=[
                    "organisation",
                    "position",
                    "kind",
                    "peak_severity",
                    "longitude",
                    "latitude",
                ],
                name="feed",
            ),
        ),
        migrations.AddField(
            "delivery",
            "subscription",
            models.ForeignKey(
                "alerts.subscription",
                models.DO_NOTHING,
                "+",
                null=True,
                db_constraint=False,
                db_index=False,
            ),
        ),
    ]
