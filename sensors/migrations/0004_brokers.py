import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_translated_names"),
        ("sensors", "0003_readings_without_foreign_key"),
    ]

    operations = [
        migrations.CreateModel(
            name="Broker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("url", models.CharField(max_length=500)),
                ("ld", models.BooleanField(default=False)),
                ("service", models.CharField(blank=True, max_length=50)),
                ("service_path", models.CharField(blank=True, max_length=500)),
                ("humidity_scale", models.CharField(max_length=10)),
                ("timezone", models.CharField(max_length=64)),
                ("subscription_id", models.TextField(blank=True)),
                ("publishing_since", models.DateTimeField(null=True)),
                ("feed_position", models.BigIntegerField(default=0)),
                ("sent_forecasts", models.JSONField(default=dict)),
                ("visited_at", models.DateTimeField(null=True)),
                ("polled_at", models.DateTimeField(null=True)),
                ("published_at", models.DateTimeField(null=True)),
                ("failing", models.BooleanField(default=False)),
                ("last_error", models.TextField(blank=True)),
                ("last_error_at", models.DateTimeField(null=True)),
                ("last_rejection", models.TextField(blank=True)),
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
                        fields=("organisation", "url", "service", "service_path"),
                        name="broker_unique",
                    )
                ],
            },
        ),
    ]
