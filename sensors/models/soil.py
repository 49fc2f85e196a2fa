"""Each probe's settings, its cycles, and what people have recorded about them."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from parcelwatch.soil.cycle import Method
from sensors.models.devices import Device


class SoilProfile(models.Model):
    """Lock the probe's row before changing this. A setting that is null is learnt."""

    probe = models.OneToOneField(
        Device, models.CASCADE, primary_key=True, related_name="soil_profile"
    )
    root_depth_cm = models.FloatField(null=True)
    full = models.FloatField(null=True)
    refill = models.FloatField(null=True)
    wilting = models.FloatField(null=True)
    method = models.CharField(max_length=10, default=Method.DEFAULT.value)
    gauge = models.ForeignKey(Device, models.SET_NULL, null=True, related_name="+")
    read_to = models.DateTimeField(null=True, help_text=_("Null asks for a full pass."))
    detector_state = models.JSONField(null=True)
    why_no_cycles = models.CharField(max_length=50, blank=True)
    advice = models.JSONField(null=True)
    alarms = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Soil at {self.probe}"


class Correction(models.Model):
    """It belongs to a wetting's time, not to a cycle, so that it outlives any recomputation."""

    probe = models.ForeignKey(Device, models.CASCADE, related_name="corrections")
    start = models.DateTimeField()
    peak = models.DateTimeField()
    verdict = models.CharField(max_length=10)
    note = models.TextField(blank=True)
    made_by = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"{self.probe} at {self.peak}: {self.verdict}"


class SoilCycle(models.Model):
    """A `parcelwatch.soil.cycle.Cycle`, as the method found it."""

    probe = models.ForeignKey(Device, models.CASCADE, related_name="cycles", db_index=False)
    start = models.DateTimeField()
    peak = models.DateTimeField()
    consumption_start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)
    verdict = models.CharField(max_length=10)
    reason = models.CharField(max_length=50)
    start_moisture = models.FloatField()
    peak_moisture = models.FloatField()
    full_moisture = models.FloatField(null=True)
    end_moisture = models.FloatField(null=True)
    facts = models.JSONField()
    water = models.CharField(max_length=10)
    reached_cm = models.FloatField(null=True)
    drained_past_roots = models.BooleanField(null=True)
    vote = models.IntegerField(null=True)
    correction = models.ForeignKey(Correction, models.SET_NULL, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["probe", "start"], name="soil_cycle_unique")]

    def __str__(self) -> str:
        return f"{self.probe} from {self.start}"


class Irrigation(models.Model):
    probe = models.ForeignKey(Device, models.CASCADE, related_name="irrigations", db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["probe", "start"], name="irrigation_unique")]

    def __str__(self) -> str:
        return f"{self.probe} from {self.start}"
