"""Where an organisation's scenes come from, and what has been taken from them."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import Job, Organisation
from parcels.models.register import Parcel, Season


class Imagery(models.Model):
    """Only the command line writes this: it names the server's files and addresses."""

    organisation = models.OneToOneField(Organisation, models.PROTECT, primary_key=True)
    sources = models.JSONField(default=dict, help_text=_("Each address, with its options."))
    buffer_m = models.FloatField(null=True)
    keep_classes = ArrayField(models.PositiveSmallIntegerField(), null=True)
    dem = models.TextField(blank=True)
    requested_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Imagery of {self.organisation}"


class Extraction(Job):
    """One search for new scenes, and the measuring of parcels in them."""

    counts = models.JSONField(null=True)
    report = models.JSONField(default=list)

    class Meta:
        verbose_name = _("extraction")
        verbose_name_plural = _("extractions")


class ImageryDay(models.Model):
    """Written with the day's observations, so an interrupted extraction resumes after it."""

    season = models.ForeignKey(Season, models.PROTECT, related_name="imagery_days", db_index=False)
    day = models.DateField()
    scenes = models.JSONField(help_text=_("By their ids."))
    outlines_through = models.BigIntegerField(help_text=_("The last claim version measured."))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "day"], name="day_measured_once")]

    def __str__(self) -> str:
        return str(self.day)


class Chip(models.Model):
    """A picture that someone has looked at. It outlives its scene."""

    pk = models.CompositePrimaryKey("parcel", "claim_version", "day")
    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="chips", db_index=False)
    claim_version = models.PositiveIntegerField()
    day = models.DateField()
    png = models.BinaryField()
    kept_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.parcel} on {self.day}"
