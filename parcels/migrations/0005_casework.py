import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0006_invitation"),
        ("parcels", "0004_rust_imports"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="assessment",
            options={"verbose_name": "assessment", "verbose_name_plural": "assessments"},
        ),
        migrations.AlterModelOptions(
            name="claim",
            options={"verbose_name": "claim", "verbose_name_plural": "claims"},
        ),
        migrations.AlterModelOptions(
            name="claimversion",
            options={
                "ordering": ["number"],
                "verbose_name": "claim version",
                "verbose_name_plural": "claim versions",
            },
        ),
        migrations.AlterModelOptions(
            name="cropmapping",
            options={"verbose_name": "crop mapping", "verbose_name_plural": "crop mappings"},
        ),
        migrations.AlterModelOptions(
            name="extraction",
            options={"verbose_name": "extraction", "verbose_name_plural": "extractions"},
        ),
        migrations.AlterModelOptions(
            name="import",
            options={"verbose_name": "import", "verbose_name_plural": "imports"},
        ),
        migrations.AlterModelOptions(
            name="parcel",
            options={"verbose_name": "parcel", "verbose_name_plural": "parcels"},
        ),
        migrations.AlterModelOptions(
            name="review",
            options={"verbose_name": "review", "verbose_name_plural": "reviews"},
        ),
        migrations.AlterModelOptions(
            name="run",
            options={"verbose_name": "run", "verbose_name_plural": "runs"},
        ),
        migrations.AlterModelOptions(
            name="season",
            options={
                "ordering": ["-year"],
                "verbose_name": "season",
                "verbose_name_plural": "seasons",
            },
        ),
        migrations.AddField(
            model_name="claim",
            name="assignee",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="assignee",
            ),
        ),
        migrations.AddField(
            model_name="claim",
            name="sampled",
            field=models.BooleanField(
                db_default=False, default=False, verbose_name="in the quality sample"
            ),
        ),
        migrations.AddField(
            model_name="claim",
            name="withdrawn",
            field=models.BooleanField(db_default=False, default=False, verbose_name="withdrawn"),
        ),
        migrations.AddField(
            model_name="claimversion",
            name="reason",
            field=models.TextField(blank=True, db_default="", default="", verbose_name="reason"),
        ),
        migrations.AddField(
            model_name="claimversion",
            name="withdrawn",
            field=models.BooleanField(db_default=False, default=False, verbose_name="withdrawn"),
        ),
        migrations.AddField(
            model_name="season",
            name="lock_date",
            field=models.DateField(
                blank=True,
                help_text="The last day to amend or withdraw.",
                null=True,
                verbose_name="lock date",
            ),
        ),
        migrations.AlterField(
            model_name="claim",
            name="parcel",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT,
                primary_key=True,
                serialize=False,
                to="parcels.parcel",
                verbose_name="parcel",
            ),
        ),
        migrations.AlterField(
            model_name="claimversion",
            name="declared_at",
            field=models.DateTimeField(auto_now_add=True, verbose_name="declared at"),
        ),
        migrations.AlterField(
            model_name="claimversion",
            name="declared_by",
            field=models.CharField(max_length=200, verbose_name="declared by"),
        ),
        migrations.AlterField(
            model_name="claimversion",
            name="number",
            field=models.PositiveIntegerField(verbose_name="number"),
        ),
        migrations.AlterField(
            model_name="parcel",
            name="holding",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="core.holding",
                verbose_name="holding",
            ),
        ),
        migrations.AlterField(
            model_name="parcel",
            name="latitude",
            field=models.FloatField(verbose_name="latitude"),
        ),
        migrations.AlterField(
            model_name="parcel",
            name="longitude",
            field=models.FloatField(verbose_name="longitude"),
        ),
        migrations.AlterField(
            model_name="parcel",
            name="season",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="parcels",
                to="parcels.season",
                verbose_name="season",
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="claim",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="reviews",
                to="parcels.claim",
                verbose_name="claim",
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="claim_version",
            field=models.PositiveIntegerField(verbose_name="claim version"),
        ),
        migrations.AlterField(
            model_name="review",
            name="decided_at",
            field=models.DateTimeField(auto_now_add=True, verbose_name="decided at"),
        ),
        migrations.AlterField(
            model_name="review",
            name="decided_by",
            field=models.CharField(max_length=200, verbose_name="decided by"),
        ),
        migrations.AlterField(
            model_name="run",
            name="season",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="parcels.season",
                verbose_name="season",
            ),
        ),
        migrations.AlterField(
            model_name="season",
            name="first_observed",
            field=models.DateField(editable=False, null=True, verbose_name="first observed"),
        ),
        migrations.AlterField(
            model_name="season",
            name="last_observed",
            field=models.DateField(editable=False, null=True, verbose_name="last observed"),
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claim_version", models.PositiveIntegerField()),
                ("caption", models.CharField(blank=True, max_length=500, verbose_name="caption")),
                ("file_name", models.CharField(max_length=255, verbose_name="file name")),
                ("content_type", models.CharField(max_length=20)),
                ("content", models.BinaryField()),
                ("size_bytes", models.PositiveIntegerField()),
                ("sha256", models.CharField(max_length=64)),
                (
                    "taken_at",
                    models.CharField(
                        blank=True,
                        help_text="The camera's clock, with its offset if it gave one.",
                        max_length=25,
                    ),
                ),
                ("longitude", models.FloatField(null=True)),
                ("latitude", models.FloatField(null=True)),
                ("from_farmer", models.BooleanField()),
                ("added_by", models.CharField(max_length=200)),
                ("added_at", models.DateTimeField(auto_now_add=True)),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="parcels.claim",
                    ),
                ),
            ],
            options={
                "verbose_name": "attachment",
                "verbose_name_plural": "attachments",
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="review",
            name="attachments",
            field=models.ManyToManyField(
                blank=True, related_name="reviews", to="parcels.attachment"
            ),
        ),
        migrations.CreateModel(
            name="ClaimChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("season_id", models.BigIntegerField()),
                ("claim_id", models.BigIntegerField()),
            ],
            options={
                "indexes": [models.Index(fields=["season_id", "id"], name="changes_in_season")],
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seed", models.PositiveIntegerField()),
                ("size", models.PositiveIntegerField()),
                ("population", models.PositiveIntegerField()),
                ("drawn_by", models.CharField(max_length=200)),
                ("drawn_at", models.DateTimeField(auto_now_add=True)),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="parcels.season",
                    ),
                ),
            ],
            options={
                "verbose_name": "quality sample",
                "verbose_name_plural": "quality samples",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SampledClaim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claim_version", models.PositiveIntegerField()),
                ("verdict", models.CharField(blank=True, max_length=20)),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="parcels.claim",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="members",
                        to="parcels.sample",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredOverview",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("columns", models.BinaryField(help_text="NumPy's .npz format.")),
                (
                    "season",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="parcels.season",
                    ),
                ),
            ],
        ),
    ]
