from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from parcelwatch.claims.marker_kinds import Marker
from parcelwatch.claims.markers import find_markers
from tests.parcelwatch.claims.landscapes import awkward_season, claims_from

SPRING = 19_802  # 20 March 2024
DAYS = np.arange(0, 235, 5)
MEADOW = np.interp(DAYS, [0, 60, 65, 90, 130, 135, 160], [0.7, 0.8, 0.5, 0.8, 0.8, 0.35, 0.75])
CROP = np.interp(DAYS, [0, 30, 35, 70, 140, 145], [0.2, 0.2, 0.3, 0.8, 0.7, 0.2])
IDLE = np.interp(DAYS, [0, 90, 230], [0.5, 0.8, 0.55])


def listed(markers, parcel, start=SPRING):
    return [
        (
            list(Marker)[markers.kinds[i]],
            markers.first_days[i] - start,
            markers.last_days[i] - start,
        )
        for i in range(markers.offsets[parcel], markers.offsets[parcel + 1])
    ]


def marked(*curves, start=SPRING, latitude=48, spread=None):
    """The first curve's markers, in days from `start`."""
    claims = claims_from(curves, days=start + DAYS, latitude=latitude)
    if spread is not None:
        claims = replace(claims, spread=claims_from([spread], days=start + DAYS).series)
    return listed(find_markers(claims), 0, start)


def without(curve, first, last):
    return np.where((first <= DAYS) & (last >= DAYS), np.nan, curve)


@pytest.mark.parametrize(("start", "latitude"), [(SPRING, 48), (SPRING + 183, -40)])
def test_each_land_use_gets_its_markers_in_either_hemisphere(start, latitude):
    place = {"start": start, "latitude": latitude}
    assert marked(MEADOW, **place) == [("mowing", 60, 65), ("mowing", 130, 135)]
    assert marked(CROP, **place) == [
        ("bare_soil", 0, 30),
        ("harvest", 140, 145),
        ("bare_soil", 145, 230),
    ]
    assert marked(IDLE, **place) == [("no_farming", 0, 230)]


def test_both_crops_of_a_double_crop_are_harvested():
    curve = np.interp(DAYS, [0, 40, 80, 85, 105, 140, 190, 195], [0.3, 0.9, 0.9, 0.3] * 2)
    assert marked(curve, latitude=-13) == [("harvest", 80, 85), ("harvest", 190, 195)]


def test_a_fall_in_a_gap_in_winter_or_at_the_very_end_is_no_event():
    assert marked(without(MEADOW, 40, 60))[0] == ("mowing", 130, 135)
    assert "harvest" not in [kind for kind, *_ in marked(without(CROP, 120, 160))]
    assert marked(without(CROP, 150, 230)) == [("bare_soil", 0, 30)]
    assert marked(without(CROP, 0, 40), start=SPRING + 120) == []


def test_haze_is_no_mowing():
    assert marked(np.where(DAYS == 100, 0.6, 0.8)) == []


@pytest.mark.parametrize("regrowth", [0.3, 0.8])
def test_a_drought_is_neither_harvest_nor_mowing(regrowth):
    curve = np.interp(DAYS, [90, 140, 160, 200], [0.8, 0.3, 0.3, regrowth])
    curves = curve + np.random.default_rng(0).normal(0, 0.01, (64, len(DAYS)))
    assert not find_markers(claims_from(curves, days=SPRING + DAYS, latitude=48)).kinds.size
    assert [kind for kind, *_ in marked(curve, *[np.full(len(DAYS), 0.8)] * 20)] == ["harvest"]


def test_an_abrupt_harvest_counts_even_when_all_harvest_at_once():
    assert ("harvest", 140, 145) in marked(*[CROP] * 40)


def test_no_farming_needs_a_whole_season_seen_closely():
    assert marked(without(IDLE, 190, 230)) == []
    assert marked(without(IDLE, 100, 115)) == []
    assert marked(IDLE, latitude=10) == []
    assert marked(IDLE, start=SPRING + 90) == []


def test_patchiness_must_last_and_be_known_on_clear_dates():
    spread = np.where((DAYS >= 50) & (DAYS <= 80), 0.2, 0.04)
    assert ("not_uniform", 50, 80) in marked(CROP, spread=spread)
    assert marked(CROP, spread=without(spread, 60, 80)) == marked(CROP)
    assert marked(without(CROP, 60, 80), spread=spread) == marked(CROP)


def naive_spells(observations, holds, least_days, least_dates):
    for held, run in groupby(observations, key=holds):
        days = np.array([day for day, _ in run])
        for spell in np.split(days, np.flatnonzero(np.diff(days) > 35) + 1):
            if held and len(spell) >= least_dates and spell[-1] - spell[0] >= least_days:
                yield spell[0], spell[-1]


def test_states_match_the_naive_version_across_chunks():
    claims = replace(awkward_season(2100, dates=24), spread=awkward_season(2100, dates=100).series)
    spread = replace(claims.spread, values=claims.spread.values / np.float32(3.01))
    markers, kinds_seen = find_markers(replace(claims, spread=spread)), set()
    for parcel in range(0, len(claims), 3):
        ndvi, spreads = (
            dict(zip(s.days[s.span(parcel)], s.values[s.span(parcel)].tolist(), strict=True))
            for s in (claims.series, spread)
        )
        clear = [seen for seen in spreads.items() if seen[0] in ndvi]
        expected = {
            "bare_soil": naive_spells(ndvi.items(), lambda seen: 0.05 <= seen[1] <= 0.25, 10, 2),
            "not_uniform": naive_spells(clear, lambda seen: seen[1] >= 0.15, 20, 3),
        }
        found = listed(markers, parcel, 0)
        for kind, spells in expected.items():
            assert [marker[1:] for marker in found if marker[0] == kind] == list(spells)
        assert all(first in ndvi and last in ndvi and first < last for _, first, last in found)
        assert all(one[1] <= other[1] for one, other in pairwise(found))
        kinds_seen |= {kind for kind, *_ in found}
    assert kinds_seen >= {"bare_soil", "not_uniform", "harvest"}


@pytest.mark.parametrize("parcels", [0, 3])
def test_no_observations(parcels):
    markers = find_markers(claims_from(np.full((parcels, 3), np.nan)))
    assert markers.offsets.tolist() == [0] * (parcels + 1)
