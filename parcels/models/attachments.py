"""Photos and documents about a claim. They lie in the database, so that a backup holds them."""

from typing import Self

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.actors import EVERYONE, Actor, Role, ScopedQuerySet


class AttachmentQuerySet(ScopedQuerySet["Attachment"]):
    organisation_path = "claim__parcel__season__organisation"
    holding_path = "claim__parcel__holding"
    readers = EVERYONE

    def visible_to(self, actor: Actor | None) -> Self:
        """An inspector's photo would tell a farmer of a doubt before any notice does."""
        rows = super().visible_to(actor)
        return rows.filter(from_farmer=True) if actor and actor.role == Role.FARMER else rows


class Attachment(models.Model):
    """It is never edited or deleted, since a decision may rest on it."""

    claim = models.ForeignKey("parcels.Claim", models.PROTECT, related_name="attachments")
    claim_version = models.PositiveIntegerField()
    caption = models.CharField(_("caption"), max_length=500, blank=True)
    file_name = models.CharField(_("file name"), max_length=255)
    content_type = models.CharField(max_length=20)
    content = models.BinaryField()
    size_bytes = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    taken_at = models.CharField(
        max_length=25, blank=True, help_text="The camera's clock, with its offset if it gave one."
    )
    longitude = models.FloatField(null=True)
    latitude = models.FloatField(null=True)
    from_farmer = models.BooleanField()
    added_by = models.CharField(max_length=200)
    added_at = models.DateTimeField(auto_now_add=True)

    objects = AttachmentQuerySet.as_manager()

    class Meta:
        verbose_name = _("attachment")
        verbose_name_plural = _("attachments")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.file_name
