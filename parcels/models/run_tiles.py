"""A run's work in progress, and what is kept of it to score amendments."""

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import models

from parcels.models.runs import Run


class Step(models.IntegerChoices):
    """Every tile finishes one before any begins the next."""

    READ = 0, "Reading the season"
    COMPARE = 1, "Comparing with neighbours"
    JUDGE = 2, "Weighing the evidence"


class RunTile(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="tiles")
    step = models.PositiveSmallIntegerField(default=Step.READ, help_text="The next one.")
    claim_ids = ArrayField(models.BigIntegerField(), help_text="In the order of their parcels.")
    with_halo = models.BinaryField(help_text="The ids of those, and of the claims they need.")
    # Emptied once the run is published.
    claims = models.BinaryField(help_text="An Arrow table, with the clouds filtered out.")
    similarity = models.BinaryField(help_text="NumPy's .npz format.")
    # Its share of the run's totals.
    inputs = models.JSONField(null=True)
    days = ArrayField(models.IntegerField(), null=True)
    verdict_counts = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Tile {self.pk} of run {self.run_id}"

    def halo_ids(self) -> list[int]:
        return np.frombuffer(self.with_halo, "<i8").tolist()


class StoredNorms(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    arrays = models.BinaryField(help_text="NumPy's .npz format.")

    def __str__(self) -> str:
        return f"Norms of run {self.run_id}"
