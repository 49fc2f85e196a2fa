"""Weather stations and soil probes, and what they measured."""

from typing import Self

from django.contrib.gis.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, Actor, Role, ScopedQuerySet
from core.models import Organisation
from parcels.models import Parcel
from parcelwatch.weather.variables import VARIABLES


class DeviceQuerySet(ScopedQuerySet["Device"]):
    readers = EVERYONE

    def visible_to(self, actor: Actor | None) -> Self:
        """The weather is everyone's, and a probe is its parcel's."""
        rows = super().visible_to(actor)
        if actor and actor.role == Role.FARMER:
            return rows.filter(Q(kind=Device.Kind.STATION) | Q(parcel__holding=actor.holding_id))
        return rows


class Device(models.Model):
    class Kind(models.TextChoices):
        STATION = "station", _("Weather station")
        PROBE = "probe", _("Soil probe")

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="devices")
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    name = models.CharField(_("name"), max_length=200)
    external_id = models.CharField(max_length=256, blank=True, help_text=_("In a FIWARE broker."))
    location = models.PointField(srid=4326)
    altitude_m = models.FloatField(_("altitude (m)"), null=True, blank=True)
    timezone = models.CharField(_("time zone"), max_length=64)
    parcel = models.ForeignKey(
        Parcel, models.PROTECT, null=True, blank=True, help_text=_("Where a probe is buried.")
    )
    active = models.BooleanField(_("in use"), default=True)
    uses_open_meteo = models.BooleanField(_("uses Open-Meteo"), default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    first_reading_at = models.DateTimeField(null=True, editable=False)
    last_reading_at = models.DateTimeField(_("last reading"), null=True, editable=False)
    changed_from = models.DateTimeField(
        null=True, editable=False, help_text=_("The earliest reading that no worker has seen yet.")
    )
    assessed_at = models.DateTimeField(null=True, editable=False)
    health = models.JSONField(default=dict, editable=False, help_text=_("As last assessed."))

    objects = DeviceQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "kind", "name"], name="device_name_unique"
            ),
            models.UniqueConstraint(
                fields=["organisation", "external_id"],
                condition=~Q(external_id=""),
                name="device_external_id_unique",
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Reading(models.Model):
    """Partitioned by month, so its migration is written in SQL. Values are kept as they came."""

    NO_DEPTH = 0.0  # of a station's readings

    pk = models.CompositePrimaryKey("device", "time", "depth_cm")
    device = models.ForeignKey(Device, models.DO_NOTHING, related_name="readings")
    time = models.DateTimeField()
    depth_cm = models.FloatField(default=NO_DEPTH)
    moisture = models.FloatField(null=True)

    class Meta:
        managed = False

    def __str__(self) -> str:
        return f"{self.device_id} at {self.time}"


for _name in VARIABLES:
    Reading.add_to_class(_name, models.FloatField(null=True))
