"""Which station stands for which parcel."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from django.contrib.gis.geos import GEOSGeometry, MultiPolygon, Polygon
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from core import bulk
from core.places import boxes_around
from parcelwatch.weather.coverage import distances_m, nearest_stations
from sensors.devices import as_station
from sensors.models import Device, Risk, Site
from sensors.risks import present_parcels

REACH_M = 10_000
# Beyond this many stations, reading every parcel is quicker than searching round each.
MAX_SEARCHES = 50
GRID_DEGREES, GRID_REACH_M = 0.1, 8_000  # no place is further than this from a point of the grid


class Link(NamedTuple):
    parcel: int
    name: str
    longitude: float
    latitude: float
    altitude_m: float | None
    site: Site | None
    station: Device | None
    distance_m: float | None

    @property
    def climb_m(self) -> int | None:
        if self.station is None or self.station.altitude_m is None or self.altitude_m is None:
            return None
        return round(self.altitude_m - self.station.altitude_m)


def stations_of(organisation_id: int) -> QuerySet[Device]:
    return Device.objects.filter(organisation=organisation_id, kind=Device.Kind.STATION)


def parcels_served(organisation_id: int, stations: list[Device], revived: list[Device]) -> QuerySet:
    """Those that the stations stand for, or that the `revived` among them could take over."""
    parcels = present_parcels(organisation_id)
    if len(revived) > MAX_SEARCHES:
        return parcels
    linked = Risk.objects.filter(device__in=stations, until=None)
    ids: set[Any] = set(linked.values_list("parcel", flat=True))
    for station in revived:
        assigned = Site.objects.filter(station=station).values("parcel_id")
        ids.update(parcels.filter(parcel_id__in=assigned).values_list("pk", flat=True))
        for box in boxes_around(station.location.x, station.location.y, 1.01 * REACH_M):
            near = parcels.filter(geometry__bboverlaps=Polygon.from_bbox(box))
            ids.update(near.values_list("pk", flat=True))
    return parcels.filter(pk__in=bulk.one_of(list(ids)))


def split_by_parcels(stations: list[Device], enough: int) -> tuple[list[Device], list[Device]]:
    """The first stations, up to the one that brings `enough` parcels, and the rest."""
    for count, station in enumerate(stations[:-1], 1):
        enough -= Risk.objects.filter(device=station, kind=Risk.Kind.FROST, until=None).count()
        if enough <= 0:
            return stations[:count], stations[count:]
    return stations, []


def link_stations(
    organisation_id: int, parcels: QuerySet, is_fit: Callable[[Device], bool]
) -> Iterator[Link]:
    """The assigned station if it is fit, then the nearest fit one, then either though unfit."""
    columns = "pk", "parcel_id", "longitude", "latitude", "altitude_m"
    rows = list(bulk.read_rows(parcels.values_list(*columns)))
    if not rows:
        return
    longitude, latitude, altitude_m = np.array([row[2:] for row in rows], float).T
    known = Site.objects.filter(organisation=organisation_id)
    sites = {
        site.parcel_id: site
        for site in known.filter(parcel_id__in=bulk.one_of([row[1] for row in rows], "text"))
    }
    assigned = {site.station_id for site in sites.values()}
    wanted = Q(location__intersects=_surroundings(longitude, latitude)) | Q(pk__in=assigned)
    stations = stations_of(organisation_id).filter(wanted, active=True).in_bulk()
    fit = {pk for pk, station in stations.items() if is_fit(station)}
    chosen = np.zeros(len(rows), np.int64)
    for candidates in sorted(stations), sorted(fit):
        if candidates:
            places = [as_station(stations[pk]) for pk in candidates]
            nearest, _ = nearest_stations(
                longitude, latitude, altitude_m, places, max_distance_m=REACH_M
            )
            chosen = np.where(nearest >= 0, np.array(candidates)[nearest], chosen)
    picks: list[Any] = chosen.tolist()
    for at, row in enumerate(rows):
        site = sites.get(row[1])
        if (
            site
            and site.station_id in stations
            and (site.station_id in fit or picks[at] not in fit)
        ):
            picks[at] = site.station_id
    spots = {pk: station.location.coords for pk, station in stations.items()}
    theirs = np.array([spots.get(pk, (np.nan, np.nan)) for pk in picks]).T
    apart_m = distances_m(longitude, latitude, *theirs).round().tolist()
    for row, pk, distance_m in zip(rows, picks, apart_m, strict=True):
        yield Link._make([*row, sites.get(row[1]), stations.get(pk), distance_m if pk else None])


def _surroundings(longitude: NDArray, latitude: NDArray) -> GEOSGeometry:
    """Holds every station that is within reach of one of these places."""
    points = np.unique(np.round((longitude + 1j * latitude) / GRID_DEGREES)) * GRID_DEGREES
    boxes = [
        Polygon.from_bbox(box)
        for point in points.tolist()
        for box in boxes_around(point.real, point.imag, REACH_M + GRID_REACH_M)
    ]
    return MultiPolygon(boxes, srid=4326).unary_union
