"""Open-Meteo's past weather, by coarse squares of the map. No assessment waits for it."""

import io
import logging
from datetime import timedelta

import pandas as pd
from django.conf import settings
from django.utils import timezone

from core import pending
from parcelwatch.weather.open_meteo import OpenMeteoError, fetch_history
from parcelwatch.weather.station import Station
from sensors.coverage import Link
from sensors.models import WeatherCell
from sensors.rust.days import local_day, midnight, zone_at
from sensors.topics import CELL_DUE, RUST_DUE

logger = logging.getLogger(__name__)

Cell = tuple[int, int]
CELLS_PER_DEGREE = 10  # about the model's own grid, and no plot's exact place leaves the service
HISTORY = timedelta(days=90)
RETRY_AFTER = timedelta(hours=1)


def cell_of(link: Link) -> Cell | None:
    if not (link.site and link.site.uses_open_meteo):
        return None
    return round(link.longitude * CELLS_PER_DEGREE), round(link.latitude * CELLS_PER_DEGREE)


def stored_hours(organisation_id: int, cell: Cell) -> pd.DataFrame | None:
    own = WeatherCell.objects.filter(organisation=organisation_id, column=cell[0], row=cell[1])
    stored = own.exclude(fetched_at=None).first()
    return pd.read_parquet(io.BytesIO(stored.hours)) if stored else None


def want_cell(organisation_id: int, cell: Cell, zone: str) -> None:
    """Asks for it, unless it was fetched today or is asked for already."""
    now = timezone.now()
    stored, _ = WeatherCell.objects.defer("hours").get_or_create(
        organisation_id=organisation_id, column=cell[0], row=cell[1]
    )
    is_current = stored.fetched_at and stored.fetched_at >= midnight(local_day(now, zone), zone)
    if not is_current and stored.due_at is None:
        WeatherCell.objects.filter(pk=stored.pk).update(due_at=now)
        pending.note(CELL_DUE, [stored.pk])


def refresh_cells(cell_ids: list[int]) -> None:
    for cell in WeatherCell.objects.filter(pk__in=cell_ids, due_at__lte=timezone.now()):
        now = timezone.now()
        longitude, latitude = cell.column / CELLS_PER_DEGREE, cell.row / CELLS_PER_DEGREE
        place = Station(str(cell), latitude, longitude, None, zone_at(longitude))
        today = local_day(now, place.timezone)
        try:
            hours = fetch_history(
                place,
                today - HISTORY,
                today,
                url=settings.OPEN_METEO_URL,
                api_key=settings.OPEN_METEO_KEY,
            )
        except OpenMeteoError as error:
            logger.warning("%s goes without Open-Meteo: %s", cell, error)
            cell.due_at = now + RETRY_AFTER
        else:
            cell.due_at, cell.fetched_at, cell.hours = None, now, hours.to_parquet()
        cell.save()
        # The last cell asks for one assessment, and not each for its own.
        own = WeatherCell.objects.filter(organisation=cell.organisation_id)
        if not own.filter(due_at__lte=now).exists():
            pending.note(RUST_DUE, [cell.organisation_id])
