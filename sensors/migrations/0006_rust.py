import django.contrib.gis.db.models.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_translated_names"),
        ("parcels", "0003_readings_imports"),
        ("sensors", "0005_soil"),
    ]

    operations = [
        migrations.CreateModel(
            name="IncidenceModel",
            fields=[
                (
                    "organisation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="core.organisation",
                    ),
                ),
                ("learnt", models.JSONField()),
                ("trained_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="RustRound",
            fields=[
                (
                    "organisation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="core.organisation",
                    ),
                ),
                ("due_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="site",
            name="grows_coffee",
            field=models.BooleanField(
                blank=True,
                help_text="If unset, the declared crop or any rust value decides.",
                null=True,
                verbose_name="grows coffee",
            ),
        ),
        migrations.AddField(
            model_name="site",
            name="rust_values",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="site",
            name="uses_open_meteo",
            field=models.BooleanField(default=False, verbose_name="uses Open-Meteo"),
        ),
        migrations.CreateModel(
            name="ScoutingRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField(verbose_name="date")),
                (
                    "leaves_inspected",
                    models.PositiveIntegerField(
                        blank=True, null=True, verbose_name="leaves inspected"
                    ),
                ),
                (
                    "leaves_with_rust",
                    models.PositiveIntegerField(
                        blank=True, null=True, verbose_name="leaves with rust"
                    ),
                ),
                ("incidence", models.FloatField(verbose_name="incidence (%)")),
                (
                    "location",
                    django.contrib.gis.db.models.fields.PointField(
                        blank=True, null=True, srid=4326
                    ),
                ),
                ("recorded_by", models.CharField(max_length=200)),
                ("client_id", models.UUIDField(blank=True, null=True, unique=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="core.organisation"
                    ),
                ),
                (
                    "parcel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="scouting_records",
                        to="parcels.parcel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RustAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("parcel_id", models.CharField(db_collation="C", max_length=200)),
                ("key", models.CharField(max_length=50)),
                ("bit", models.PositiveSmallIntegerField()),
                ("answered_on", models.DateField()),
                ("answered_by", models.CharField(max_length=200)),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["organisation", "parcel_id"], name="rust_answers")
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("bit__lte", 1)), name="rust_answer_is_bit"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="RustScheme",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(verbose_name="version")),
                ("definition", models.JSONField()),
                ("created_by", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("note", models.TextField(blank=True, verbose_name="note")),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("organisation", "version"), name="rust_scheme_unique"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="WeatherCell",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("column", models.IntegerField()),
                ("row", models.IntegerField()),
                (
                    "due_at",
                    models.DateTimeField(help_text="Null while nothing is wanted.", null=True),
                ),
                ("fetched_at", models.DateTimeField(null=True)),
                ("hours", models.BinaryField(help_text="Open-Meteo's history, as Parquet.")),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("organisation", "column", "row"), name="weather_cell_unique"
                    )
                ],
            },
        ),
    ]
