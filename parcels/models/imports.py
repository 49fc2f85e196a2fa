"""The record of each file that was brought in."""

import uuid
from pathlib import PurePath

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.models import Job


def upload_path(upload: "Import", name: str) -> str:
    """Nothing of the user's file name is trusted but a plain extension."""
    extension = PurePath(name).suffix.lower()
    is_plain = extension[1:].isascii() and extension[1:].isalnum() and len(extension) < 12
    return f"imports/{uuid.uuid4().hex}{extension if is_plain else ''}"


class Import(Job):
    class Kind(models.TextChoices):
        PARCELS = "parcels", _("Parcels")
        SIGNALS = "signals", _("Signals")
        READINGS = "readings", _("Readings")
        SITES = "sites", _("Coffee plots")
        SCOUTING = "scouting", _("Scouting records")

    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    file_name = models.CharField(max_length=255)
    file = models.FileField(upload_to=upload_path, help_text=_("Kept until it has been read."))
    options = models.JSONField(default=dict)
    counts = models.JSONField(null=True)
    report = models.JSONField(default=list, help_text=_("Row, severity and cause of each finding."))

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")
