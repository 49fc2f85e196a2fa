"""Coffee rust: the versions of the rating scheme, and what people have seen in their plots."""

from django.contrib.gis.db import models
from django.db.models import F, Q
from django.db.models.functions import Cast, Extract
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, ScopedQuerySet
from core.models import Organisation
from parcels.models import Parcel

# What the list of records is sorted by: a page's cursor holds numbers, not dates.
VISIT_DAY = Cast(Extract("date", "epoch"), models.BigIntegerField())


class RustSchemeQuerySet(ScopedQuerySet["RustScheme"]):
    readers = EVERYONE


class RustScheme(models.Model):
    """Never edited. The latest is active, and version 0, the default, has no row."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    version = models.PositiveIntegerField(_("version"))
    definition = models.JSONField()
    created_by = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)
    note = models.TextField(_("note"), blank=True)

    objects = RustSchemeQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "version"], name="rust_scheme_unique")
        ]

    def __str__(self) -> str:
        return f"Rust scheme {self.version}"


class RustAnswer(models.Model):
    """A grower's yes or no on one attribute. The latest for a parcel and key counts."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    parcel_id = models.CharField(max_length=200, db_collation="C")
    key = models.CharField(max_length=50)
    bit = models.PositiveSmallIntegerField()
    answered_on = models.DateField()
    answered_by = models.CharField(max_length=200)

    class Meta:
        indexes = [models.Index(fields=["organisation", "parcel_id"], name="rust_answers")]
        constraints = [models.CheckConstraint(condition=Q(bit__lte=1), name="rust_answer_is_bit")]

    def __str__(self) -> str:
        return f"{self.parcel_id}: {self.key} = {self.bit}"


class ScoutingQuerySet(ScopedQuerySet["ScoutingRecord"]):
    holding_path = "parcel__holding"
    readers = EVERYONE


class ScoutingRecord(models.Model):
    organisation = models.ForeignKey(Organisation, models.PROTECT)
    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="scouting_records")
    date = models.DateField(_("date"))
    leaves_inspected = models.PositiveIntegerField(_("leaves inspected"), null=True, blank=True)
    leaves_with_rust = models.PositiveIntegerField(_("leaves with rust"), null=True, blank=True)
    incidence = models.FloatField(_("incidence (%)"))
    location = models.PointField(srid=4326, null=True, blank=True)
    recorded_by = models.CharField(max_length=200)
    client_id = models.UUIDField(null=True, blank=True, unique=True)

    objects = ScoutingQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(F("organisation"), VISIT_DAY, F("id"), name="scouting_by_day")]

    def __str__(self) -> str:
        return f"{self.parcel} on {self.date}"


class IncidenceModel(models.Model):
    organisation = models.OneToOneField(Organisation, models.PROTECT, primary_key=True)
    learnt = models.JSONField()
    trained_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Incidence model of {self.organisation}"


class RustRound(models.Model):
    """When an organisation that grows coffee is next assessed as a whole."""

    organisation = models.OneToOneField(Organisation, models.PROTECT, primary_key=True)
    due_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Rust round at {self.due_at}"


class WeatherCell(models.Model):
    """Open-Meteo's past hours for a square of the map, shared by the parcels in it."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    column = models.IntegerField()
    row = models.IntegerField()
    due_at = models.DateTimeField(null=True, help_text=_("Null while nothing is wanted."))
    fetched_at = models.DateTimeField(null=True)
    hours = models.BinaryField(help_text=_("Open-Meteo's history, as Parquet."))

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "column", "row"], name="weather_cell_unique"
            )
        ]

    def __str__(self) -> str:
        return f"Cell {self.column}, {self.row}"
