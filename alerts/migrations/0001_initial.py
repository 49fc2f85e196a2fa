import uuid

import django.contrib.gis.db.models.fields
import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0003_pending"),
        ("parcels", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("acknowledged", "Acknowledged"),
                            ("cleared", "Cleared"),
                        ],
                        default="active",
                        max_length=12,
                        verbose_name="state",
                    ),
                ),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Information"), (2, "Alert"), (3, "Alarm")],
                        verbose_name="severity",
                    ),
                ),
                (
                    "peak_severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Information"), (2, "Alert"), (3, "Alarm")]
                    ),
                ),
                (
                    "wording",
                    models.CharField(help_text="Which sentences describe it.", max_length=50),
                ),
                ("facts", models.JSONField(help_text="What fills those sentences in.")),
                ("evidence", models.JSONField(verbose_name="evidence")),
                ("expires_at", models.DateTimeField(null=True, verbose_name="expires")),
                (
                    "acknowledged_by",
                    models.CharField(blank=True, max_length=200, verbose_name="acknowledged by"),
                ),
                (
                    "expired",
                    models.BooleanField(default=False, help_text="It ended with no all-clear."),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("claim", "Doubtful claim"),
                            ("notice", "Notice about a claim"),
                            ("frost", "Frost"),
                            ("soil_water", "Soil water"),
                            ("rust", "Coffee rust"),
                            ("sensor", "Sensor fault"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "subject",
                    models.CharField(help_text="Such as claim:12 or station:3.", max_length=100),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="Of the parcel or sensor.", max_length=200, verbose_name="place"
                    ),
                ),
                ("place", django.contrib.gis.db.models.fields.PointField(srid=4326)),
                ("raised_at", models.DateTimeField(verbose_name="raised")),
                ("updated_at", models.DateTimeField(verbose_name="updated")),
                ("calmer_since", models.DateTimeField(null=True)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="core.organisation"
                    ),
                ),
                (
                    "parcel",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="alerts",
                        to="parcels.parcel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("email", "E-mail"),
                            ("webhook", "Webhook"),
                            ("sms", "SMS"),
                            ("voice", "Voice call"),
                            ("push", "Push"),
                        ],
                        max_length=10,
                        verbose_name="channel",
                    ),
                ),
                ("address", models.CharField(max_length=2000, verbose_name="address")),
                (
                    "secrets",
                    models.JSONField(
                        default=dict, help_text="What the channel signs or seals with."
                    ),
                ),
                (
                    "language",
                    models.CharField(default="en", max_length=10, verbose_name="language"),
                ),
                (
                    "timezone",
                    models.CharField(default="UTC", max_length=64, verbose_name="time zone"),
                ),
                ("quiet_from", models.TimeField(blank=True, null=True, verbose_name="quiet from")),
                (
                    "quiet_until",
                    models.TimeField(blank=True, null=True, verbose_name="quiet until"),
                ),
                ("disabled_because", models.TextField(blank=True)),
                (
                    "removed_at",
                    models.DateTimeField(help_text="The row stays, for the log.", null=True),
                ),
                (
                    "api_key",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="core.apikey"
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="core.organisation"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "event_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Information"), (2, "Alert"), (3, "Alarm")], default=1
                    ),
                ),
                (
                    "chain",
                    models.UUIDField(help_text="Shared by the steps of one escalation.", null=True),
                ),
                ("step", models.PositiveSmallIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("dropped", "No longer needed"),
                        ],
                        default="pending",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attempts",
                    models.JSONField(default=list, help_text="The time and outcome of each."),
                ),
                ("outcome", models.TextField(blank=True)),
                ("subject", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "alert",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deliveries",
                        to="alerts.alert",
                    ),
                ),
                (
                    "contact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="alerts.contact",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("acknowledged", "Acknowledged"),
                            ("cleared", "Cleared"),
                        ],
                        default="active",
                        max_length=12,
                        verbose_name="state",
                    ),
                ),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Information"), (2, "Alert"), (3, "Alarm")],
                        verbose_name="severity",
                    ),
                ),
                (
                    "peak_severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Information"), (2, "Alert"), (3, "Alarm")]
                    ),
                ),
                (
                    "wording",
                    models.CharField(help_text="Which sentences describe it.", max_length=50),
                ),
                ("facts", models.JSONField(help_text="What fills those sentences in.")),
                ("evidence", models.JSONField(verbose_name="evidence")),
                ("expires_at", models.DateTimeField(null=True, verbose_name="expires")),
                (
                    "acknowledged_by",
                    models.CharField(blank=True, max_length=200, verbose_name="acknowledged by"),
                ),
                (
                    "expired",
                    models.BooleanField(default=False, help_text="It ended with no all-clear."),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("raised", "Raised"),
                            ("updated", "Updated"),
                            ("acknowledged", "Acknowledged"),
                            ("cleared", "Cleared"),
                        ],
                        max_length=12,
                    ),
                ),
                ("at", models.DateTimeField()),
                (
                    "rings",
                    models.BooleanField(help_text="The episode is new, or worse than it has been."),
                ),
                (
                    "position",
                    models.BigIntegerField(help_text="In the feed.", null=True, unique=True),
                ),
                ("routed", models.BooleanField(default=False)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="alerts.alert",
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
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claim_version", models.PositiveIntegerField()),
                ("deadline", models.DateField(verbose_name="deadline")),
                ("note", models.TextField(blank=True, max_length=2000, verbose_name="note")),
                ("released_by", models.CharField(max_length=200)),
                ("released_at", models.DateTimeField(auto_now_add=True)),
                ("answer", models.TextField(blank=True, max_length=5000, verbose_name="answer")),
                ("answered_by", models.CharField(blank=True, max_length=200)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "alert",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notice",
                        to="alerts.alert",
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notices",
                        to="parcels.claim",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                (
                    "kinds",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("claim", "Doubtful claim"),
                                ("notice", "Notice about a claim"),
                                ("frost", "Frost"),
                                ("soil_water", "Soil water"),
                                ("rust", "Coffee rust"),
                                ("sensor", "Sensor fault"),
                            ],
                            max_length=20,
                        ),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                (
                    "min_severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Information"), (2, "Alert"), (3, "Alarm")], default=1
                    ),
                ),
                (
                    "parcel_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=200),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                (
                    "area",
                    django.contrib.gis.db.models.fields.GeometryField(
                        blank=True, null=True, spatial_index=False, srid=4326
                    ),
                ),
                ("escalate_after_minutes", models.PositiveSmallIntegerField(default=10)),
                ("paused", models.BooleanField(default=False)),
                (
                    "api_key",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="core.apikey"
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
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="core.organisation"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                (
                    "contact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="alerts.contact",
                    ),
                ),
                (
                    "subscription",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="alerts.subscription",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(
                condition=models.Q(("state", "cleared"), _negated=True),
                fields=["expires_at"],
                name="alert_expiry",
            ),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "cleared"), _negated=True),
                fields=("organisation", "kind", "subject"),
                name="one_open_episode",
            ),
        ),
        migrations.AddConstraint(
            model_name="contact",
            constraint=models.CheckConstraint(
                condition=models.Q(("user", None), ("api_key", None), _connector="XOR"),
                name="contact_one_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("state", "pending")),
                fields=["due_at", "contact"],
                name="outbox_due",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("state", "pending")),
                fields=["contact", "-severity", "due_at"],
                name="outbox_by_contact",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("state", "pending")), fields=["chain"], name="outbox_by_chain"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["organisation", "position"], name="feed"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("routed", False)), fields=["id"], name="unrouted"
            ),
        ),
        migrations.AddConstraint(
            model_name="subscription",
            constraint=models.CheckConstraint(
                condition=models.Q(("user", None), ("api_key", None), _connector="XOR"),
                name="subscription_one_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(
                fields=("subscription", "position"), name="step_unique"
            ),
        ),
    ]
