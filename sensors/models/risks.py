"""What growers say about a parcel, and what threatens it."""

from datetime import datetime
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Case, Exists, F, Func, OuterRef, Q, Value, When
from django.db.models.functions import Greatest, Least, Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, ScopedQuerySet
from core.models import Organisation
from parcels.models import Parcel
from sensors.models.devices import Device


class Site(models.Model):
    """By the register's id, so that it carries over into the next season."""

    organisation = models.ForeignKey(Organisation, models.PROTECT)
    parcel_id = models.CharField(max_length=200, db_collation="C")
    station = models.ForeignKey(Device, models.SET_NULL, null=True, blank=True)
    frost_crop = models.CharField(_("crop"), max_length=50, blank=True)
    stage = models.CharField(_("growth stage"), max_length=100, blank=True)
    stage_set_at = models.DateTimeField(null=True, editable=False)
    frost_offset_c = models.FloatField(_("offset (°C)"), default=0)
    grows_coffee = models.BooleanField(
        _("grows coffee"),
        null=True,
        blank=True,
        help_text=_("If unset, the declared crop or any rust value decides."),
    )
    rust_values = models.JSONField(default=dict, blank=True)
    uses_open_meteo = models.BooleanField(_("uses Open-Meteo"), default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "parcel_id"], name="site_unique")
        ]

    def __str__(self) -> str:
        return self.parcel_id


class Level(models.IntegerChoices):
    UNKNOWN = -1, _("Unknown")
    NONE = 0, _("No risk")
    WATCH = 1, _("Watch")
    ALERT = 2, _("Alert")
    ALARM = 3, _("Alarm")

    @property
    def word(self) -> str:
        """As the API spells it."""
        return self.name.lower()


# An unknown parcel must not look safe, so it outranks one with no risk.
URGENCY = [Level.NONE, Level.UNKNOWN, Level.WATCH, Level.ALERT, Level.ALARM]


class RiskQuerySet(ScopedQuerySet["Risk"]):
    holding_path = "parcel__holding"
    readers = EVERYONE

    def current(self) -> Self:
        """With `shown_level`, which is unknown once the data is stale, even if no worker ran."""
        return self.filter(until=None)._unknown_if(Q(valid_until__lt=timezone.now()))

    def lasting(self, start: datetime, end: datetime) -> Self:
        return self.filter(Q(until=None) | Q(until__gt=start), since__lt=end)

    def during(self, start: datetime, end: datetime) -> Self:
        """The rows that lasted into a span, with `shown_level`.

        A warning counts if its data was fresh at some time in the span. "No risk" counts only if
        its data never went stale.
        """
        never_fresh = Q(valid_until__lte=Greatest("since", Value(start)))
        last = Least("until", Value(min(end, timezone.now())))  # PostgreSQL skips a null
        went_stale = Q(level=Level.NONE, valid_until__lt=last)
        return self.lasting(start, end)._unknown_if(never_fresh | went_stale)

    def worst_of_each(self, *fields: str) -> Self:
        """Of the rows that agree in these fields, the most urgent, and then the latest."""
        rivals = self.filter(**{field: OuterRef(field) for field in fields})
        own = OuterRef("urgency")
        worse = rivals.filter(Q(urgency__gt=own) | Q(urgency=own, pk__gt=OuterRef("pk")))
        return self.filter(~Exists(worse))

    def _unknown_if(self, is_stale: Q) -> Self:
        number: models.Field = models.SmallIntegerField()
        shown = Case(When(is_stale, Level.UNKNOWN.value), default=F("level"), output_field=number)
        urgency = Case(
            When(is_stale, URGENCY.index(Level.UNKNOWN)),
            *(When(level=level, then=rank) for rank, level in enumerate(URGENCY)),
            output_field=number,
        )
        return self.annotate(shown_level=shown, urgency=urgency)


class Risk(models.Model):
    """A row lasts while its level does, with no stale gap. The rest is the latest assessment."""

    class Kind(models.TextChoices):
        FROST = "frost", _("Frost")
        SOIL_WATER = "soil_water", _("Soil water")
        RUST = "rust", _("Coffee rust")

    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    parcel = models.ForeignKey(Parcel, models.CASCADE, related_name="risks")
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    level = models.SmallIntegerField(_("level"), choices=Level)
    since = models.DateTimeField()
    until = models.DateTimeField(null=True)
    wording = models.CharField(max_length=50)
    facts = models.JSONField()
    details = models.JSONField(help_text=_("The figures behind it, and what the next run needs."))
    device = models.ForeignKey(Device, models.PROTECT, null=True)
    distance_m = models.FloatField(null=True)
    data_at = models.DateTimeField(null=True, help_text=_("Of the latest reading behind it."))
    valid_until = models.DateTimeField(null=True)

    objects = RiskQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["parcel", "kind"], condition=Q(until=None), name="one_current_risk"
            )
        ]
        indexes = [
            models.Index(
                fields=["organisation", "-level", "id"], condition=Q(until=None), name="worst_risks"
            ),
            models.Index(fields=["organisation", "until"], name="risks_by_end"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.get_level_display()}"


class RiskChange(models.Model):
    """Parcels that `sensors.index` must read again. Triggers write these, so no code can forget."""

    organisation_id = models.BigIntegerField()  # a plain number: checking a key would take a lock
    parcel_ids = ArrayField(models.BigIntegerField(), null=True)  # null: too many to list
    in_register = models.BooleanField()  # the parcels or their crops changed, not their risks
    transaction_id = models.BigIntegerField(
        db_default=Func(template="pg_current_xact_id()::text::int8")
    )
    noted_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["organisation_id", "transaction_id"], name="recent_risk_changes")
        ]

    def __str__(self) -> str:
        return f"Change {self.pk}"
