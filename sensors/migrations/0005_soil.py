import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sensors", "0004_brokers"),
    ]

    operations = [
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("peak", models.DateTimeField()),
                ("verdict", models.CharField(max_length=10)),
                ("note", models.TextField(blank=True)),
                ("made_by", models.CharField(max_length=200)),
                (
                    "probe",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="sensors.device",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SoilProfile",
            fields=[
                (
                    "probe",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="soil_profile",
                        serialize=False,
                        to="sensors.device",
                    ),
                ),
                ("root_depth_cm", models.FloatField(null=True)),
                ("full", models.FloatField(null=True)),
                ("refill", models.FloatField(null=True)),
                ("wilting", models.FloatField(null=True)),
                ("method", models.CharField(default="default", max_length=10)),
                (
                    "read_to",
                    models.DateTimeField(help_text="Null asks for a full pass.", null=True),
                ),
                ("detector_state", models.JSONField(null=True)),
                ("why_no_cycles", models.CharField(blank=True, max_length=50)),
                ("advice", models.JSONField(null=True)),
                ("alarms", models.JSONField(default=dict)),
                (
                    "gauge",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sensors.device",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Irrigation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                (
                    "probe",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="irrigations",
                        to="sensors.device",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("probe", "start"), name="irrigation_unique")
                ],
            },
        ),
        migrations.CreateModel(
            name="SoilCycle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("peak", models.DateTimeField()),
                ("consumption_start", models.DateTimeField(null=True)),
                ("end", models.DateTimeField(null=True)),
                ("verdict", models.CharField(max_length=10)),
                ("reason", models.CharField(max_length=50)),
                ("start_moisture", models.FloatField()),
                ("peak_moisture", models.FloatField()),
                ("full_moisture", models.FloatField(null=True)),
                ("end_moisture", models.FloatField(null=True)),
                ("facts", models.JSONField()),
                ("water", models.CharField(max_length=10)),
                ("reached_cm", models.FloatField(null=True)),
                ("drained_past_roots", models.BooleanField(null=True)),
                ("vote", models.IntegerField(null=True)),
                (
                    "correction",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="sensors.correction",
                    ),
                ),
                (
                    "probe",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cycles",
                        to="sensors.device",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("probe", "start"), name="soil_cycle_unique")
                ],
            },
        ),
    ]
