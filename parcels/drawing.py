"""Stores an outline that someone drew, as an import of one row."""

from typing import Any

import geopandas as gpd
import shapely
from django.contrib.gis.geos import GEOSGeometry
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from core.actors import Actor
from core.errors import ConflictError
from core.models import Holding, Organisation
from parcels.importing import files
from parcels.importing.register import KEEPS_AMENDMENT
from parcels.models import Import, Parcel, Season
from parcelwatch.readers.parcels import ParcelTable, read_parcels

SOURCE = "drawn outline"


@transaction.atomic
def add_parcel(
    actor: Actor, parcel_id: str, crop: str = "", season: int | None = None, **described: Any
) -> tuple[Parcel, list[str]]:
    """Returns warnings too. The season is by default the latest, or else this year."""
    _take_turn(actor)
    latest = Season.objects.visible_to(actor).first()
    if season is None:
        season = latest.year if latest else timezone.localdate().year
    elif latest and season > latest.year:
        # Risks follow the latest season, so one parcel would end the warnings of all others.
        raise ValidationError({"season": _("Start a new season by importing its register.")})
    table = _read(parcel_id, crop, season, **described)
    same = Parcel.objects.visible_to(actor).filter(
        season__year=season, parcel_id=table.frame["parcel_id"].iloc[0]
    )
    if same.exists():
        raise ConflictError(_("A parcel of this season already has this id."))
    warnings = _store(actor, table)
    return same.get(), warnings


@transaction.atomic
def change_parcel(actor: Actor, parcel: Parcel, **changes: Any) -> list[str]:
    _take_turn(actor)
    parcel = Parcel.objects.select_related("claim", "season").get(pk=parcel.pk)
    # Repeating the imported crop says nothing new, so an amended crop stays.
    crop, described = parcel.claim.imported_crop, {"geometry": parcel.geometry} | changes
    return _store(actor, _read(parcel.parcel_id, crop, parcel.season.year, **described))


def _take_turn(actor: Actor) -> None:
    Organisation.objects.select_for_update(no_key=True).get(pk=actor.organisation.pk)


def _read(
    parcel_id: str,
    crop: str,
    year: int,
    geometry: GEOSGeometry,
    holding: Holding | None = None,
    altitude_m: float | None = None,
) -> ParcelTable:
    cells = {
        "parcel_id": parcel_id,
        "crop": crop,
        "holding": holding and holding.name,
        "altitude": altitude_m,
    }
    row = {name: [value] for name, value in cells.items() if value is not None}
    frame = gpd.GeoDataFrame(row, geometry=[shapely.from_wkb(bytes(geometry.wkb))], crs=4326)
    return read_parcels(frame, name=SOURCE, season=year or None)


def _store(actor: Actor, table: ParcelTable) -> list[str]:
    record = Import(
        organisation=actor.organisation,
        requested_by=actor.name,
        kind=Import.Kind.PARCELS,
        file_name=SOURCE,
    )
    files.store(actor, record, table)
    return [each["cause"] for each in record.report if each["cause"] != KEEPS_AMENDMENT]
