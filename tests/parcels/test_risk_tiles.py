from datetime import timedelta

import mapbox_vector_tile
from django.utils import timezone

from core.actors import Role
from parcels.models import Parcel
from sensors.models import Level, Risk
from sensors.risks import Assessed, store_risks
from tests.harness.agency import Agency


def features(client, kind="rust"):
    tile = mapbox_vector_tile.decode(client.get(f"/tiles/risks/0/0/0.mvt?kind={kind}").content)
    return [each["properties"] for each in tile.get("risks", {"features": []})["features"]]


def test_a_tile_shows_fresh_levels_to_those_who_may_see_the_parcel(agency):
    parcel = Parcel.objects.visible_to(agency.actor).exclude(holding=None).first()
    neighbour = agency.organisation.holdings.exclude(pk=parcel.holding_id).first()
    levels, now = {"level_low": 4, "level_high": 5}, timezone.now()
    rated = Assessed(
        parcel.pk, Level.ALERT, "rust.high", {}, levels, valid_until=now + timedelta(1)
    )
    store_risks(agency.organisation.pk, Risk.Kind.RUST, [rated])
    farmer = agency.client(Role.FARMER, parcel.holding.name)
    named = {"parcel": parcel.pk, "parcel_id": parcel.parcel_id, "count": 1}

    assert features(farmer) == [named | levels | {"level": "alert"}]
    assert features(farmer, "soil_water") == []
    assert features(agency.client(Role.FARMER, neighbour.name)) == []
    assert features(Agency("other").client(Role.ADMIN)) == []

    Risk.objects.update(valid_until=now - timedelta(1))
    assert features(farmer) == [named | {"level": "unknown"}]
