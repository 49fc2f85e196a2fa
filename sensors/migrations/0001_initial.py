import django.contrib.gis.db.models.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0005_translated_names"),
        ("parcels", "0002_claim_disclosed_version"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "device",
                        "time",
                        "depth_cm",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("time", models.DateTimeField()),
                ("depth_cm", models.FloatField(default=0.0)),
                ("moisture", models.FloatField(null=True)),
                ("air_temperature", models.FloatField(null=True)),
                ("relative_humidity", models.FloatField(null=True)),
                ("wind_speed", models.FloatField(null=True)),
                ("solar_radiation", models.FloatField(null=True)),
                ("precipitation", models.FloatField(null=True)),
                ("wind_direction", models.FloatField(null=True)),
                ("pressure", models.FloatField(null=True)),
                ("dew_point", models.FloatField(null=True)),
                ("soil_temperature", models.FloatField(null=True)),
                ("leaf_wetness", models.FloatField(null=True)),
                ("air_temperature_min", models.FloatField(null=True)),
                ("air_temperature_max", models.FloatField(null=True)),
            ],
            options={
                "managed": False,
            },
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("station", "Weather station"), ("probe", "Soil probe")],
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "external_id",
                    models.CharField(blank=True, help_text="In a FIWARE broker.", max_length=256),
                ),
                ("location", django.contrib.gis.db.models.fields.PointField(srid=4326)),
                (
                    "altitude_m",
                    models.FloatField(blank=True, null=True, verbose_name="altitude (m)"),
                ),
                ("timezone", models.CharField(max_length=64, verbose_name="time zone")),
                ("active", models.BooleanField(default=True, verbose_name="in use")),
                (
                    "uses_open_meteo",
                    models.BooleanField(default=False, verbose_name="uses Open-Meteo"),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("first_reading_at", models.DateTimeField(editable=False, null=True)),
                (
                    "last_reading_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="last reading"),
                ),
                (
                    "changed_from",
                    models.DateTimeField(
                        editable=False,
                        help_text="The earliest reading that no worker has seen yet.",
                        null=True,
                    ),
                ),
                ("assessed_at", models.DateTimeField(editable=False, null=True)),
                (
                    "health",
                    models.JSONField(default=dict, editable=False, help_text="As last assessed."),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="devices",
                        to="core.organisation",
                    ),
                ),
                (
                    "parcel",
                    models.ForeignKey(
                        blank=True,
                        help_text="Where a probe is buried.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="parcels.parcel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FrostModel",
            fields=[
                (
                    "station",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="frost_model",
                        serialize=False,
                        to="sensors.device",
                    ),
                ),
                ("parameters", models.BinaryField(help_text="Arrays of numbers, and no code.")),
                ("condensed", models.JSONField(help_text="For a phone without signal.", null=True)),
                (
                    "track_record",
                    models.JSONField(help_text="On hours held out of training.", null=True),
                ),
                (
                    "hours",
                    models.PositiveIntegerField(
                        help_text="With a temperature, when it was trained."
                    ),
                ),
                ("trained_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Outlook",
            fields=[
                (
                    "station",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="sensors.device",
                    ),
                ),
                ("asked_at", models.DateTimeField()),
                ("fetched_at", models.DateTimeField(null=True)),
                ("hours", models.BinaryField(help_text="Open-Meteo's forecast, as Parquet.")),
            ],
        ),
        migrations.CreateModel(
            name="FrostForecast",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issued", models.DateTimeField()),
                ("method", models.CharField(max_length=50)),
                ("provisional", models.BooleanField()),
                ("hours", models.JSONField(help_text="A list for each quantity, by lead.")),
                ("night", models.JSONField(null=True)),
                (
                    "station",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forecasts",
                        to="sensors.device",
                    ),
                ),
            ],
            options={
                "get_latest_by": "issued",
            },
        ),
        migrations.CreateModel(
            name="Risk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("frost", "Frost"),
                            ("soil_water", "Soil water"),
                            ("rust", "Coffee rust"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "level",
                    models.SmallIntegerField(
                        choices=[
                            (-1, "Unknown"),
                            (0, "No risk"),
                            (1, "Watch"),
                            (2, "Alert"),
                            (3, "Alarm"),
                        ],
                        verbose_name="level",
                    ),
                ),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField(null=True)),
                ("wording", models.CharField(max_length=50)),
                ("facts", models.JSONField()),
                (
                    "details",
                    models.JSONField(
                        help_text="The figures behind it, and what the next run needs."
                    ),
                ),
                ("distance_m", models.FloatField(null=True)),
                (
                    "data_at",
                    models.DateTimeField(help_text="Of the latest reading behind it.", null=True),
                ),
                ("valid_until", models.DateTimeField(null=True)),
                (
                    "device",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="sensors.device"
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="core.organisation",
                    ),
                ),
                (
                    "parcel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="risks",
                        to="parcels.parcel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("parcel_id", models.CharField(db_collation="C", max_length=200)),
                ("frost_crop", models.CharField(blank=True, max_length=50, verbose_name="crop")),
                (
                    "stage",
                    models.CharField(blank=True, max_length=100, verbose_name="growth stage"),
                ),
                ("stage_set_at", models.DateTimeField(editable=False, null=True)),
                ("frost_offset_c", models.FloatField(default=0, verbose_name="offset (°C)")),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="core.organisation"
                    ),
                ),
                (
                    "station",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="sensors.device",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="device",
            constraint=models.UniqueConstraint(
                fields=("organisation", "kind", "name"), name="device_name_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="device",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("organisation", "external_id"),
                name="device_external_id_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="frostforecast",
            constraint=models.UniqueConstraint(
                fields=("station", "issued"), name="one_forecast_an_hour"
            ),
        ),
        migrations.AddIndex(
            model_name="risk",
            index=models.Index(
                condition=models.Q(("until", None)),
                fields=["organisation", "-level", "id"],
                name="worst_risks",
            ),
        ),
        migrations.AddConstraint(
            model_name="risk",
            constraint=models.UniqueConstraint(
                condition=models.Q(("until", None)),
                fields=("parcel", "kind"),
                name="one_current_risk",
            ),
        ),
        migrations.AddConstraint(
            model_name="site",
            constraint=models.UniqueConstraint(
                fields=("organisation", "parcel_id"), name="site_unique"
            ),
        ),
    ]
