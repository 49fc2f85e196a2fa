"""The land, season by season, and what the satellite saw of it."""

from django.contrib.gis.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, ScopedQuerySet
from core.models import Holding, Organisation


class SeasonQuerySet(ScopedQuerySet["Season"]):
    readers = EVERYONE


class Season(models.Model):
    UNDATED = 0  # the year of parcels whose file named no season

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="seasons")
    year = models.PositiveSmallIntegerField(_("harvest year"))
    lock_date = models.DateField(
        _("lock date"), null=True, blank=True, help_text=_("The last day to amend or withdraw.")
    )
    first_observed = models.DateField(_("first observed"), null=True, editable=False)
    last_observed = models.DateField(_("last observed"), null=True, editable=False)
    current_run = models.OneToOneField(
        "parcels.Run", models.PROTECT, null=True, editable=False, related_name="+"
    )

    objects = SeasonQuerySet.as_manager()

    class Meta:
        verbose_name = _("season")
        verbose_name_plural = _("seasons")
        ordering = ["-year"]
        constraints = [
            models.UniqueConstraint(fields=["organisation", "year"], name="season_year_unique")
        ]

    def __str__(self) -> str:
        return str(self.year or _("undated"))

    @property
    def locked(self) -> bool:
        return self.lock_date is not None and timezone.localdate() > self.lock_date


class ParcelQuerySet(ScopedQuerySet["Parcel"]):
    organisation_path = "season__organisation"
    holding_path = "holding"
    readers = EVERYONE


class Parcel(models.Model):
    """A parcel in one season: registers redraw outlines and reuse ids from year to year."""

    season = models.ForeignKey(
        Season, models.PROTECT, related_name="parcels", db_index=False, verbose_name=_("season")
    )
    parcel_id = models.CharField(_("parcel id"), max_length=200, db_collation="C")
    holding = models.ForeignKey(
        Holding, models.PROTECT, null=True, blank=True, verbose_name=_("holding")
    )
    geometry = models.GeometryField(srid=4326)
    longitude = models.FloatField(_("longitude"))
    latitude = models.FloatField(_("latitude"))
    altitude_m = models.FloatField(_("altitude (m)"), null=True, blank=True)
    area_ha = models.FloatField(_("area (ha)"), null=True, help_text=_("Unknown for a point."))
    too_small = models.BooleanField(
        _("too small"), db_default=False, help_text=_("No satellite pixel lies wholly inside.")
    )

    objects = ParcelQuerySet.as_manager()

    class Meta:
        verbose_name = _("parcel")
        verbose_name_plural = _("parcels")
        constraints = [
            models.UniqueConstraint(fields=["season", "parcel_id"], name="parcel_id_unique"),
            models.CheckConstraint(
                condition=models.Q(geometry__isvalid=True), name="parcel_geometry_valid"
            ),
        ]
        # The feed needs only the holding, and should not fetch a page of outlines for it.
        indexes = [models.Index(fields=["id"], include=["holding"], name="holding_of_parcel")]

    def __str__(self) -> str:
        return self.parcel_id


class Signal(models.Model):
    """A parcel's whole series of one index, in the form that `parcels.packing` describes."""

    NDVI, NDVI_STD = "ndvi", "ndvi_std"
    PIXELS = "pixels"  # stored as they are, up to 32,767, where the others are times 10,000

    pk = models.CompositePrimaryKey("parcel", "kind")
    parcel = models.ForeignKey(Parcel, models.CASCADE, related_name="signals", db_index=False)
    kind = models.CharField(max_length=10, default=NDVI)
    observations = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.kind} of {self.parcel}"
