"""FIWARE context brokers. Only the operator's command makes one, so its address is trusted."""

import uuid

from django.db import models

from core.models import Organisation


class Broker(models.Model):
    organisation = models.ForeignKey(Organisation, models.PROTECT, db_index=False)
    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    url = models.CharField(max_length=500)
    ld = models.BooleanField(default=False)
    service = models.CharField(max_length=50, blank=True)
    service_path = models.CharField(max_length=500, blank=True)
    humidity_scale = models.CharField(max_length=10)
    timezone = models.CharField(max_length=64)
    subscription_id = models.TextField(blank=True)
    publishing_since = models.DateTimeField(null=True)
    # The watermarks: a position in the alerts' feed, and the forecast last sent for each station.
    feed_position = models.BigIntegerField(default=0)
    sent_forecasts = models.JSONField(default=dict)
    visited_at = models.DateTimeField(null=True)
    polled_at = models.DateTimeField(null=True)
    published_at = models.DateTimeField(null=True)
    failing = models.BooleanField(default=False)
    last_error = models.TextField(blank=True)
    last_error_at = models.DateTimeField(null=True)
    last_rejection = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "url", "service", "service_path"], name="broker_unique"
            )
        ]

    def __str__(self) -> str:
        return " ".join(filter(None, [self.url, self.service, self.service_path]))
