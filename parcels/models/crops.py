"""Which declared crops are compared as one."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.actors import ScopedQuerySet
from parcels.models.register import Season


class CropMappingQuerySet(ScopedQuerySet["CropMapping"]):
    organisation_path = "season__organisation"


class CropMapping(models.Model):
    season = models.ForeignKey(Season, models.PROTECT, related_name="crop_mappings", db_index=False)
    crop = models.CharField(_("declared crop"), max_length=200)
    group = models.CharField(_("group"), max_length=200)

    objects = CropMappingQuerySet.as_manager()

    class Meta:
        verbose_name = _("crop mapping")
        verbose_name_plural = _("crop mappings")
        constraints = [models.UniqueConstraint(fields=["season", "crop"], name="crop_mapped_once")]

    def __str__(self) -> str:
        return f"{self.crop}: {self.group}"
