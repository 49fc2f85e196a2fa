"""Scoring runs and what they found."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.models import Job
from parcels.models.register import Season
from parcels.packing import unpack_markers
from parcelwatch.claims.marker_kinds import Marker

VERDICTS = [
    ("consistent", _("Consistent")),
    ("doubtful", _("Doubtful")),
    ("not_assessable", _("Not assessable")),
]
MARKERS = [
    (Marker.MOWING.value, _("Mowing")),
    (Marker.BARE_SOIL.value, _("Bare soil")),
    (Marker.HARVEST.value, _("Harvest")),
    (Marker.NO_FARMING.value, _("No sign of farming")),
    (Marker.NOT_UNIFORM.value, _("Not uniform")),
]


class Run(Job):
    """One scoring of a season. Its results are seen only once it is the season's current run."""

    season = models.ForeignKey(
        Season, models.PROTECT, related_name="runs", verbose_name=_("season")
    )
    preset = models.CharField(max_length=20)
    until = models.DateField(null=True, blank=True)
    settings = models.JSONField(null=True)
    code_version = models.CharField(max_length=50, blank=True)
    inputs = models.JSONField(null=True, help_text=_("Counts and a digest of what was scored."))
    verdict_counts = models.JSONField(null=True)
    days = ArrayField(models.IntegerField(), null=True, help_text=_("Scored, since 1970."))
    insight = models.JSONField(null=True, help_text=_("Which crops can be told apart."))
    outdated_at = models.DateTimeField(null=True, editable=False)  # by the first amendment

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")


class Assessment(models.Model):
    """What a run found for one version of a claim: the columns of `check`, and their evidence."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="assessments", db_index=False)
    claim = models.ForeignKey(
        "parcels.Claim", models.PROTECT, related_name="assessments", db_index=False
    )
    claim_version = models.PositiveIntegerField()
    amendment = models.BooleanField(db_default=False)  # added to the run after it was published
    crop_group = models.CharField(max_length=200, help_text=_("What it was compared as."))
    verdict = models.CharField(max_length=20, choices=VERDICTS)
    reason = models.TextField()
    wrong_probability = models.FloatField(null=True)
    # The queue's sort key: a cursor cannot page over nulls, so unscored claims get -1.
    priority = models.FloatField()
    suggested_crop = models.CharField(max_length=200, null=True)  # noqa: DJ001
    similarity = models.FloatField(null=True)
    similarity_percentile = models.FloatField(null=True)
    best_hypothesis = models.CharField(max_length=200, null=True)  # noqa: DJ001
    intra_class_rank = models.FloatField(null=True)
    peer_count = models.PositiveIntegerField(null=True)
    peer_radius_m = models.FloatField(null=True)
    nearest_peers = ArrayField(models.TextField())
    curves = models.BinaryField(help_text=_("The scored series and its peers' bands, packed."))
    outliers = models.BinaryField(help_text=_("What the cloud filter left out, packed."))
    markers = models.BinaryField()
    marker_bits = models.PositiveSmallIntegerField(help_text=_("A bit for each kind, to filter."))

    class Meta:
        verbose_name = _("assessment")
        verbose_name_plural = _("assessments")
        constraints = [
            models.UniqueConstraint(fields=["run", "claim", "claim_version"], name="assessed_once")
        ]
        indexes = [models.Index(fields=["run", "verdict", "-priority", "claim"], name="queue")]

    def __str__(self) -> str:
        return f"{self.verdict} in run {self.run_id}"

    @property
    def marker_list(self) -> list[dict]:
        return unpack_markers(self.markers)
