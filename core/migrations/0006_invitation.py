import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_translated_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Administrator"),
                            ("inspector", "Inspector"),
                            ("adviser", "Adviser"),
                            ("farmer", "Farmer"),
                        ],
                        max_length=20,
                        verbose_name="role",
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="E-mail")),
                ("invited_by", models.CharField(editable=False, max_length=200)),
                ("expires_at", models.DateTimeField(editable=False)),
                ("accepted_at", models.DateTimeField(editable=False, null=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                (
                    "holding",
                    models.ForeignKey(
                        blank=True,
                        help_text="For a farmer only.",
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
            ],
            options={
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("holding__isnull", False), ("role", "farmer")),
                            models.Q(
                                models.Q(("role", "farmer"), _negated=True),
                                ("holding__isnull", True),
                            ),
                            _connector="OR",
                        ),
                        name="invitation_holding_for_farmer",
                        violation_error_message="A farmer needs a holding; other roles take none.",
                    )
                ],
            },
        ),
    ]
