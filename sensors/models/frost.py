"""Each station's trained model, and the forecasts that it has issued."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from sensors.models.devices import Device


class FrostModel(models.Model):
    station = models.OneToOneField(
        Device, models.CASCADE, primary_key=True, related_name="frost_model"
    )
    parameters = models.BinaryField(help_text=_("Arrays of numbers, and no code."))
    condensed = models.JSONField(null=True, help_text=_("For a phone without signal."))
    track_record = models.JSONField(null=True, help_text=_("On hours held out of training."))
    hours = models.PositiveIntegerField(help_text=_("With a temperature, when it was trained."))
    trained_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Model of {self.station}"


class FrostForecast(models.Model):
    station = models.ForeignKey(Device, models.CASCADE, related_name="forecasts", db_index=False)
    issued = models.DateTimeField()
    method = models.CharField(max_length=50)
    provisional = models.BooleanField()
    hours = models.JSONField(help_text=_("A list for each quantity, by lead."))
    night = models.JSONField(null=True)

    class Meta:
        get_latest_by = "issued"
        constraints = [
            models.UniqueConstraint(fields=["station", "issued"], name="one_forecast_an_hour")
        ]

    def __str__(self) -> str:
        return f"{self.station} at {self.issued}"


class Outlook(models.Model):
    station = models.OneToOneField(Device, models.CASCADE, primary_key=True)
    asked_at = models.DateTimeField()
    fetched_at = models.DateTimeField(null=True)
    hours = models.BinaryField(help_text=_("Open-Meteo's forecast, as Parquet."))

    def __str__(self) -> str:
        return f"Outlook for {self.station}"
