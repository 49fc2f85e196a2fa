import django.contrib.gis.db.models.fields
import django.contrib.postgres.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import parcels.models.imports


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0002_audit_is_append_only"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Parcel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "parcel_id",
                    models.CharField(db_collation="C", max_length=200, verbose_name="parcel id"),
                ),
                ("geometry", django.contrib.gis.db.models.fields.GeometryField(srid=4326)),
                ("longitude", models.FloatField()),
                ("latitude", models.FloatField()),
                (
                    "altitude_m",
                    models.FloatField(blank=True, null=True, verbose_name="altitude (m)"),
                ),
                (
                    "area_ha",
                    models.FloatField(
                        help_text="Unknown for a point.", null=True, verbose_name="area (ha)"
                    ),
                ),
                (
                    "too_small",
                    models.BooleanField(
                        db_default=False,
                        help_text="No satellite pixel lies wholly inside.",
                        verbose_name="too small",
                    ),
                ),
                (
                    "holding",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="core.holding",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Extraction",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="core.job",
                    ),
                ),
                ("counts", models.JSONField(null=True)),
                ("report", models.JSONField(default=list)),
            ],
            bases=("core.job",),
        ),
        migrations.CreateModel(
            name="Imagery",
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
                (
                    "sources",
                    models.JSONField(default=dict, help_text="Each address, with its options."),
                ),
                ("buffer_m", models.FloatField(null=True)),
                (
                    "keep_classes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveSmallIntegerField(), null=True, size=None
                    ),
                ),
                ("dem", models.TextField(blank=True)),
                ("requested_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="core.job",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("parcels", "Parcels"), ("signals", "Signals")],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("file_name", models.CharField(max_length=255)),
                (
                    "file",
                    models.FileField(
                        help_text="Kept until it has been read.",
                        upload_to=parcels.models.imports.upload_path,
                    ),
                ),
                ("options", models.JSONField(default=dict)),
                ("counts", models.JSONField(null=True)),
                (
                    "report",
                    models.JSONField(
                        default=list, help_text="Row, severity and cause of each finding."
                    ),
                ),
            ],
            bases=("core.job",),
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="core.job",
                    ),
                ),
                ("preset", models.CharField(max_length=20)),
                ("until", models.DateField(blank=True, null=True)),
                ("settings", models.JSONField(null=True)),
                ("code_version", models.CharField(blank=True, max_length=50)),
                (
                    "inputs",
                    models.JSONField(
                        help_text="Counts and a digest of what was scored.", null=True
                    ),
                ),
                ("verdict_counts", models.JSONField(null=True)),
                (
                    "days",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(),
                        help_text="Scored, since 1970.",
                        null=True,
                        size=None,
                    ),
                ),
                (
                    "insight",
                    models.JSONField(help_text="Which crops can be told apart.", null=True),
                ),
            ],
            bases=("core.job",),
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "parcel",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="parcels.parcel",
                    ),
                ),
                ("crop", models.CharField(blank=True, max_length=200, verbose_name="crop")),
                (
                    "imported_crop",
                    models.CharField(
                        editable=False,
                        help_text="As the last file gave it, before amendments.",
                        max_length=200,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[("confirmed", "Confirmed"), ("rejected", "Rejected")],
                        help_text="About this version.",
                        max_length=10,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chip",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "parcel",
                        "claim_version",
                        "day",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("claim_version", models.PositiveIntegerField()),
                ("day", models.DateField()),
                ("png", models.BinaryField()),
                (
                    "parcel",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="chips",
                        to="parcels.parcel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assessment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claim_version", models.PositiveIntegerField()),
                (
                    "crop_group",
                    models.CharField(help_text="What it was compared as.", max_length=200),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("consistent", "Consistent"),
                            ("doubtful", "Doubtful"),
                            ("not_assessable", "Not assessable"),
                        ],
                        max_length=20,
                    ),
                ),
                ("reason", models.TextField()),
                ("wrong_probability", models.FloatField(null=True)),
                ("priority", models.FloatField()),
                ("suggested_crop", models.CharField(max_length=200, null=True)),
                ("similarity", models.FloatField(null=True)),
                ("similarity_percentile", models.FloatField(null=True)),
                ("best_hypothesis", models.CharField(max_length=200, null=True)),
                ("intra_class_rank", models.FloatField(null=True)),
                ("peer_count", models.PositiveIntegerField(null=True)),
                ("peer_radius_m", models.FloatField(null=True)),
                (
                    "nearest_peers",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "curves",
                    models.BinaryField(help_text="The scored series and its peers' bands, packed."),
                ),
                (
                    "outliers",
                    models.BinaryField(help_text="What the cloud filter left out, packed."),
                ),
                ("markers", models.BinaryField()),
                (
                    "marker_bits",
                    models.PositiveSmallIntegerField(help_text="A bit for each kind, to filter."),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assessments",
                        to="parcels.run",
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assessments",
                        to="parcels.claim",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Season",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("year", models.PositiveSmallIntegerField(verbose_name="harvest year")),
                ("first_observed", models.DateField(editable=False, null=True)),
                ("last_observed", models.DateField(editable=False, null=True)),
                (
                    "current_run",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="parcels.run",
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seasons",
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "ordering": ["-year"],
            },
        ),
        migrations.AddField(
            model_name="run",
            name="season",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="parcels.season",
            ),
        ),
        migrations.AddField(
            model_name="parcel",
            name="season",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="parcels",
                to="parcels.season",
            ),
        ),
        migrations.CreateModel(
            name="ImageryDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("scenes", models.JSONField(help_text="By their ids.")),
                (
                    "outlines_through",
                    models.BigIntegerField(help_text="The last claim version measured."),
                ),
                (
                    "season",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="imagery_days",
                        to="parcels.season",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CropMapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("crop", models.CharField(max_length=200, verbose_name="declared crop")),
                ("group", models.CharField(max_length=200, verbose_name="group")),
                (
                    "season",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="crop_mappings",
                        to="parcels.season",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Signal",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "parcel",
                        "kind",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("kind", models.CharField(default="ndvi", max_length=10)),
                ("observations", models.BinaryField()),
                (
                    "parcel",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="signals",
                        to="parcels.parcel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claim_version", models.PositiveIntegerField()),
                (
                    "decision",
                    models.CharField(
                        choices=[("confirmed", "Confirmed"), ("rejected", "Rejected")],
                        max_length=10,
                        verbose_name="decision",
                    ),
                ),
                ("reason", models.TextField(blank=True, max_length=5000, verbose_name="reason")),
                ("decided_by", models.CharField(max_length=200)),
                ("decided_at", models.DateTimeField(auto_now_add=True)),
                (
                    "assessment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reviews",
                        to="parcels.assessment",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reviews",
                        to="parcels.claim",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClaimVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("crop", models.CharField(blank=True, max_length=200, verbose_name="crop")),
                (
                    "former_geometry",
                    django.contrib.gis.db.models.fields.GeometryField(
                        help_text="The outline that this version replaced, if it changed it.",
                        null=True,
                        spatial_index=False,
                        srid=4326,
                    ),
                ),
                ("declared_by", models.CharField(max_length=200)),
                ("declared_at", models.DateTimeField(auto_now_add=True)),
                (
                    "claim",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="parcels.claim",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddConstraint(
            model_name="season",
            constraint=models.UniqueConstraint(
                fields=("organisation", "year"), name="season_year_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="parcel",
            constraint=models.UniqueConstraint(
                fields=("season", "parcel_id"), name="parcel_id_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="parcel",
            constraint=models.CheckConstraint(
                condition=models.Q(("geometry__isvalid", True)), name="parcel_geometry_valid"
            ),
        ),
        migrations.AddConstraint(
            model_name="imageryday",
            constraint=models.UniqueConstraint(fields=("season", "day"), name="day_measured_once"),
        ),
        migrations.AddConstraint(
            model_name="cropmapping",
            constraint=models.UniqueConstraint(fields=("season", "crop"), name="crop_mapped_once"),
        ),
        migrations.AddConstraint(
            model_name="claimversion",
            constraint=models.UniqueConstraint(fields=("claim", "number"), name="version_unique"),
        ),
        migrations.AddIndex(
            model_name="assessment",
            index=models.Index(fields=["run", "verdict", "-priority", "claim"], name="queue"),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.UniqueConstraint(fields=("run", "claim"), name="assessed_once"),
        ),
    ]
