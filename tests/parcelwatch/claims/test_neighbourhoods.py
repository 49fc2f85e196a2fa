import numpy as np
import pytest
from pyproj import Geod

from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.places import Places
from parcelwatch.claims.settings import Settings
from tests.parcelwatch.claims import naive
from tests.parcelwatch.claims.landscapes import awkward_season, claims_from


@pytest.mark.parametrize("in_route_order", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(min_peers=5, max_peers=12),
        Settings(min_peers=1, max_peers=1),
        Settings(radius_m=900, max_radius_m=900, max_peers=40),
        Settings(radius_m=0, max_radius_m=20_000, altitude_tolerance_m=0),
    ],
)
def test_peers_are_those_of_a_full_search(settings, in_route_order):
    claims = awkward_season(700)
    places, metres = Places.of(claims), naive.metres_apart(claims)
    index = PeerIndex(places, places.along_route(claims.series.counts > 0), settings)
    targets = places.route if in_route_order else np.arange(len(claims))
    found = index.neighbourhoods(targets)
    peers = set()
    for at, target in enumerate(targets):
        for change in found.changes[found.offsets[at] : found.offsets[at + 1]]:
            row = index.rows[max(change, ~change)]
            assert (row in peers) == (change < 0)
            peers ^= {row}
        expected = naive.peers(claims, metres, target, None, settings)
        assert peers == set(expected)
        assert found.counts[at] == len(expected)
        farthest = metres[target, expected[-1]] if expected else np.nan
        assert found.radius_m[at] == pytest.approx(farthest, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize(("longitude", "latitude"), [(179.99, -17), (15, 46), (0, 89.99)])
def test_distance_is_the_geodesic(longitude, latitude):
    far_longitude, far_latitude, _ = Geod(ellps="WGS84").fwd(longitude, latitude, 60, 9_000)
    places = Places.of(
        claims_from(
            [[0.5], [0.5]], longitude=[longitude, far_longitude], latitude=[latitude, far_latitude]
        )
    )
    found = PeerIndex(places, places.route, Settings()).neighbourhoods(places.route)
    assert found.radius_m == pytest.approx([9_000, 9_000], abs=0.01)


def test_a_pile_on_one_spot_is_searched_only_as_deep_as_needed():
    places = Places.of(claims_from(np.full((3_000, 1), 0.5)))
    assert PeerIndex(places, places.route, Settings()).rows.tolist() == list(range(501))
