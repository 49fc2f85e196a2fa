"""The random claims on which the quality of a season's verdicts is measured."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.actors import ScopedQuerySet
from parcels.models.claims import Claim
from parcels.models.register import Season


class SampleQuerySet(ScopedQuerySet["Sample"]):
    organisation_path = "season__organisation"


class Sample(models.Model):
    """A season's latest sample counts. Earlier ones stay on record."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="samples")
    seed = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    population = models.PositiveIntegerField()
    drawn_by = models.CharField(max_length=200)
    drawn_at = models.DateTimeField(auto_now_add=True)

    objects = SampleQuerySet.as_manager()

    class Meta:
        verbose_name = _("quality sample")
        verbose_name_plural = _("quality samples")
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.size} claims of {self.season}"


class SampledClaim(models.Model):
    """Keeps the verdict at the draw, since later runs learn from the sample's own decisions."""

    sample = models.ForeignKey(Sample, models.PROTECT, related_name="members")
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="+")
    claim_version = models.PositiveIntegerField()
    verdict = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return str(self.claim)
