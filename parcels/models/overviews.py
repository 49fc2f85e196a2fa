"""What `parcels.overview` keeps in the database."""

import uuid

from django.db import models

from parcels.models.register import Season


class StoredOverview(models.Model):
    """Every claim's place and status when the season's current run was published."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    season = models.OneToOneField(Season, models.CASCADE, related_name="+")
    columns = models.BinaryField(help_text="NumPy's .npz format.")

    def __str__(self) -> str:
        return f"Overview of {self.season}"


class ClaimChange(models.Model):
    """A claim that may differ from the overview. Triggers write these, so no code can forget to."""

    # Plain numbers, since checking keys would slow every import.
    season_id = models.BigIntegerField()
    claim_id = models.BigIntegerField()
    transaction_id = models.BigIntegerField(
        db_default=models.Func(template="pg_current_xact_id()::text::int8")
    )

    class Meta:
        indexes = [models.Index(fields=["season_id", "transaction_id"], name="changes_in_season")]

    def __str__(self) -> str:
        return f"Change to claim {self.claim_id}"
