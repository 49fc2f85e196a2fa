"""Seasons and parcels."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from core.admin.scoped import ScopedAdmin, VisibleRelatedFilter, may_read
from core.admin.site import site
from parcels.admin.outline import outline
from parcels.models import Parcel, Run, Season


@admin.register(Season, site=site)
class SeasonAdmin(ScopedAdmin):
    summary = _("Each harvest year, and the dates that its signals cover.")
    list_display = ["__str__", "first_observed", "last_observed"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        run = ["current_run"] if may_read(Run, request) else []
        return ["first_observed", "last_observed", *run]


@admin.register(Parcel, site=site)
class ParcelAdmin(ScopedAdmin):
    summary = _("The land: outlines, areas and holdings.")
    list_display = ["parcel_id", "season", "holding", "area"]
    list_select_related = ["season", "holding"]
    list_filter = [("season", VisibleRelatedFilter)]
    search_fields = ["parcel_id", "holding__name"]
    ordering = ["season_id", "parcel_id"]
    fields = ["season", "holding", "area", "altitude_m", "longitude", "latitude", "shape"]

    @admin.display(description=_("area (ha)"), ordering="area_ha")
    def area(self, parcel: Parcel) -> float | None:
        return None if parcel.area_ha is None else round(parcel.area_ha, 2)

    @admin.display(description=_("outline"))
    def shape(self, parcel: Parcel) -> str:
        return outline(parcel)
