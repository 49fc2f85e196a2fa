"""Stores observations at their stations, and says what became of each entity."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import pandas as pd
from django.contrib.gis.geos import Point
from django.db import transaction

from core import audit
from core.actors import Actor
from sensors.fiware.entities import Observation, Rejected, is_observation, read_observation
from sensors.models import Device
from sensors.readings import store_readings

MAX_STATIONS = 2_000
NAME_LENGTH = 200


@transaction.atomic
def ingest(
    actor: Actor, entities: list[Any], humidity_scale: str, timezone: str | None
) -> list[dict[str, Any]]:
    """`timezone` is for new stations. Without it, none is created."""
    stations = _Stations(actor, timezone)
    rows: dict[Device, dict[datetime, dict[str, float]]] = defaultdict(dict)
    results = []
    for entity in entities:
        entity_id = entity.get("id") if isinstance(entity, dict) else None
        result = {"id": entity_id if _printable(entity_id) else None, "station": None}
        try:
            if not is_observation(entity):
                results.append(result | {"status": "ignored", "problems": []})
                continue
            observation = read_observation(entity, humidity_scale)
            station = stations.of(observation)
        except Rejected as error:
            results.append(result | {"status": "rejected", "problems": [str(error)]})
            continue
        rows[station].setdefault(observation.time, {}).update(observation.values)
        problems = observation.rejected_values
        results.append(result | {"status": "stored", "station": station.pk, "problems": problems})
    # In the order in which workers lock stations.
    for station in sorted(rows, key=lambda each: each.pk):
        readings = [{"time": time, **values} for time, values in sorted(rows[station].items())]
        store_readings(station, pd.DataFrame(readings))
    return results


def _printable(text: Any) -> bool:
    return isinstance(text, str) and text.isprintable()


class _Stations:
    def __init__(self, actor: Actor, timezone: str | None) -> None:
        self.actor, self.timezone = actor, timezone
        self.devices = Device.objects.visible_to(actor)
        self.found: dict[str, Device] = {}

    def of(self, observation: Observation) -> Device:
        key = observation.station_id
        if key not in self.found:
            known = self.devices.filter(external_id=key).first()
            self.found[key] = known or self._create(observation)
        if self.found[key].kind != Device.Kind.STATION:
            raise Rejected(f"{key} is a soil probe, not a weather station.")
        return self.found[key]

    def _create(self, observation: Observation) -> Device:
        key = observation.station_id
        if not self.timezone:
            raise Rejected(f"No station has the id {key}. To create it, add ?timezone=ZONE.")
        longitude, latitude, altitude_m = _position(observation.location)
        if self.devices.exclude(external_id="").count() >= MAX_STATIONS:
            raise Rejected(f"No station is created beyond {MAX_STATIONS:,}. Is refDevice missing?")
        stations = self.devices.filter(kind=Device.Kind.STATION)
        name = first_choice = observation.name[: NAME_LENGTH - len(" (1000)")]
        namesakes = set(stations.filter(name__startswith=name).values_list("name", flat=True))
        number = 1
        while name in namesakes:
            number += 1
            name = f"{first_choice} ({number})"
        # A notification and a poll can bring the same new station at once.
        station, created = Device.objects.get_or_create(
            organisation=self.actor.organisation,
            external_id=key,
            defaults={
                "kind": Device.Kind.STATION,
                "name": name,
                "location": Point(longitude, latitude, srid=4326),
                "altitude_m": altitude_m,
                "timezone": self.timezone,
            },
        )
        if created:
            audit.record(self.actor, "station.created", station, after={"external_id": key})
        return station


def _position(location: Any) -> tuple[float, float, float | None]:
    try:
        if isinstance(location, str):  # NGSI v2's geo:point, with the latitude first
            latitude, longitude = map(float, location.split(","))
            heights: list[float] = []
        else:
            longitude, latitude, *heights = map(float, location["coordinates"])
    except (TypeError, ValueError, KeyError, OverflowError):
        raise Rejected("A new station needs a location that is a point.") from None
    # Devices without a fix report 0, 0.
    if not (abs(longitude) <= 180 and abs(latitude) <= 90) or longitude == latitude == 0:
        raise Rejected(f"The location {longitude:g}, {latitude:g} is no station's.")
    return longitude, latitude, heights[0] if heights and -500 < heights[0] < 9000 else None
