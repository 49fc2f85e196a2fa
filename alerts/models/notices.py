"""Early warnings to farmers."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from alerts.models.episodes import Alert
from core.actors import EVERYONE, ScopedQuerySet
from parcels.models import Claim


class NoticeQuerySet(ScopedQuerySet["Notice"]):
    organisation_path = "alert__organisation"
    holding_path = "claim__parcel__holding"
    readers = EVERYONE


class Notice(models.Model):
    alert = models.OneToOneField(Alert, models.PROTECT, related_name="notice")
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="notices")
    claim_version = models.PositiveIntegerField()
    deadline = models.DateField(_("deadline"))
    note = models.TextField(_("note"), max_length=2000, blank=True)
    released_by = models.CharField(max_length=200)
    released_at = models.DateTimeField(auto_now_add=True)
    answer = models.TextField(_("answer"), max_length=5000, blank=True)
    answered_by = models.CharField(max_length=200, blank=True)
    answered_at = models.DateTimeField(null=True)

    objects = NoticeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Notice {self.pk}"
