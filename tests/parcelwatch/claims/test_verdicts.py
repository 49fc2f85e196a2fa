"""Verdicts on synthetic seasons, through the real similarity score."""

import multiprocessing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from parcelwatch.claims import tiles
from parcelwatch.claims.assess import assess
from parcelwatch.claims.season import CONFIRMED, REJECTED, SeasonClaims
from parcelwatch.claims.series import Series
from parcelwatch.claims.settings import PRESETS, Preset

pytestmark = pytest.mark.filterwarnings("error")

DAYS = np.arange(0, 240, 10)
PEAK_DAY = {"wheat": 70, "spelt": 70, "potato": 115, "maize": 160, "hemp": 140}


def grow(crops, seed=0):
    random = np.random.default_rng(seed)
    peak = np.array([PEAK_DAY[crop] for crop in crops]) + random.normal(0, 4, len(crops))
    green = np.exp(-0.5 * ((DAYS - peak[:, None]) / 28) ** 2)
    return 0.15 + 0.65 * green + random.normal(0, 0.03, green.shape)


def season(declared, ndvi, *, side_deg=0.05, places=None, days=DAYS):
    count = len(declared)
    if places is None:
        places = np.random.default_rng(1).random((count, 2)) * side_deg
    series = Series.from_observations(
        np.repeat(np.arange(count), ndvi.shape[1]),
        np.broadcast_to(days + 19_000, ndvi.shape).ravel(),
        ndvi.ravel(),
        parcel_count=count,
    )
    ids = np.array([f"p{row:05}" for row in range(count)], object)
    crops = np.array(declared, object)
    return SeasonClaims(
        ids, crops, 11 + places[:, 0], 48 + places[:, 1], np.full(count, np.nan), series
    )


def verdicts(claims, preset=Preset.DEFAULT):
    table = assess(claims, replace(PRESETS[preset], filter_clouds=False)).table
    assert len(table) == len(claims)
    assert (table.wrong_probability.isna() == (table.verdict == "not_assessable")).all()
    assert table.wrong_probability.dropna().between(0, 1).all()
    assert (table.suggested_crop.notna() == (table.verdict == "doubtful")).all()
    assert all(reason.endswith(".") for reason in table.reason)
    return table


def flagged(table):
    return np.flatnonzero(table.verdict == "doubtful").tolist()


@pytest.fixture
def farmland():
    """Three crops, with the wheat in row 0 declared as maize."""
    grown = ["wheat", "potato", "maize"] * 80
    return ["maize", *grown[1:]], grow(grown)


@pytest.mark.parametrize("preset", Preset)
def test_the_wrong_claim_alone_is_doubted(farmland, preset):
    table = verdicts(season(*farmland), preset)
    assert flagged(table) == [0]
    assert table.suggested_crop[0] == "wheat"
    assert table.wrong_probability[0] > 0.9 > 0.1 > table.wrong_probability[1:].max()
    assert table.reason[0] == (
        "The parcel's growth through the season looks like wheat, not like maize. "
        "It was compared with 80 parcels of that crop within 10 km."
    )


def test_a_forked_process_gives_the_same_result(farmland):
    claims = season(*farmland)
    here = verdicts(claims)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pd.testing.assert_frame_equal(pool.apply(verdicts, [claims]), here, check_exact=True)


@pytest.mark.parametrize(("copies", "jitter"), [(30, 0.0), (4, 1.0)])
def test_duplicates_do_not_vouch_for_each_other(farmland, copies, jitter):
    declared, ndvi = farmland
    random = np.random.default_rng(2)
    places = random.random((len(ndvi), 2)) * 0.05
    ndvi = np.vstack([ndvi, ndvi[0] + jitter * random.normal(0, 0.01, (copies, len(DAYS)))])
    places = np.vstack([places, places[0] + jitter * random.normal(0, 2e-4, (copies, 2))])
    table = verdicts(season(declared + ["maize"] * copies, ndvi, places=places))
    assert flagged(table) == [0, *range(240, 240 + copies)]


def test_duplicates_are_not_examples_of_a_rare_crop(farmland):
    declared, ndvi = farmland
    places = np.random.default_rng(2).random((243, 2)) * 0.05
    places[240:] = places[240]
    ndvi = np.vstack([ndvi, grow(["hemp"]).repeat(3, axis=0)])
    table = verdicts(season(declared + ["hemp"] * 3, ndvi, places=places))
    assert set(table.reason[240:]) == {
        "Too few other parcels declare hemp to show what it looks like (found: 0, needed: 1)."
    }


def village_of(size):
    """Neighbouring wheat parcels that are all declared as maize, and the season around them."""
    grown = np.array(["wheat", "potato", "maize"] * 200, object)
    places = np.random.default_rng(3).random((600, 2)) * 0.08
    village = np.argsort(np.hypot(*places.T) + (grown != "wheat"))[:size]
    declared = grown.copy()
    declared[village] = "maize"
    return village, season(declared, grow(grown), places=places)


def test_neighbours_who_misdeclare_together_lead_the_queue():
    village, claims = village_of(10)
    assert set(verdicts(claims).wrong_probability.nlargest(10).index) == set(village)


def test_decisions_on_some_of_a_village_change_the_doubt_on_the_rest():
    village, claims = village_of(24)
    doubt = {}
    for outcome in (CONFIRMED, 0, REJECTED):
        decisions = np.zeros(len(claims), np.int8)
        decisions[village[3:]] = outcome
        table = verdicts(replace(claims, decisions=decisions))
        doubt[outcome] = table.wrong_probability[village[:3]].mean()
    assert doubt[CONFIRMED] < doubt[0] < doubt[REJECTED]
    assert set(village[:3]) <= set(flagged(table))


@pytest.mark.parametrize("crop", ["hemp", "spelt"])
@pytest.mark.parametrize("count", [2, 5, 20, 150])
def test_a_rare_or_lookalike_crop_is_not_a_wrong_crop(crop, count):
    grown = ["wheat", "potato", "maize"] * 150 + [crop] * count
    table = verdicts(season(["maize"] * 20 + grown[20:], grow(grown)))
    wrong = {row for row in range(20) if grown[row] != "maize"}
    assert set(flagged(table)) <= wrong
    assert set(table.wrong_probability.nlargest(len(wrong)).index) == wrong


def test_unmasked_clouds_raise_no_flag(farmland):
    declared, ndvi = farmland
    ndvi[np.random.default_rng(4).random(ndvi.shape) < 0.1] = 0.05
    assert flagged(verdicts(season(declared, ndvi))) == [0]


def test_every_parcel_may_have_its_own_dates(farmland):
    days = DAYS + np.random.default_rng(5).integers(0, 5, (240, len(DAYS)))
    assert flagged(verdicts(season(*farmland, days=days))) == [0]


def test_missing_evidence_is_named_with_its_counts(farmland):
    declared, ndvi = farmland
    declared[1] = ""
    ndvi[2, 3:] = ndvi[3] = ndvi[4, 5:] = np.nan
    table = verdicts(season(declared, ndvi))
    assert np.flatnonzero(table.verdict == "not_assessable").tolist() == [1, 2, 3, 4]
    assert table.reason[1].startswith("No crop was declared")
    assert table.reason[2].endswith("dates (found: 3, needed: 5).")
    assert table.reason[3].endswith("dates (found: 0, needed: 5).")
    assert "miss too much of the growing season" in table.reason[4]


def test_one_crop_cannot_be_assessed():
    table = verdicts(season(["wheat"] * 40, grow(["wheat"] * 40)))
    assert table.reason.str.endswith("(found: 1, needed: 2).").all()


def test_sparse_parcels_widen_the_search_except_in_the_paper(farmland):
    claims = season(*farmland, side_deg=1.0)
    table = verdicts(claims)
    assert flagged(table) == [0]
    assert table.reason.str.contains(r"widened to \d+ km").all()
    paper = verdicts(claims, Preset.PAPER)
    assert paper.reason.str.contains(r"within 10 km declare \w+ \(found: \d+, needed: 20\)").all()


def test_regions_borrow_examples_of_a_crop_they_lack(farmland, monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PARCELS", 120)
    declared, ndvi = farmland
    claims = season([*declared, "hemp", "hemp"], np.vstack([ndvi, grow(["hemp"] * 2)]))
    claims.longitude[-2:] = claims.latitude[-2:] = -60, 70
    table = verdicts(claims)
    assert flagged(table) == [0]
    assert table.reason[240:].str.endswith("(other parcels of that crop: 1).").all()
    assert table.reason[240:].str.contains("weak evidence").all()


@pytest.mark.parametrize("preset", Preset)
@pytest.mark.parametrize("count", [0, 1, 2, 4, 30, 90])
@pytest.mark.parametrize("dates", [0, 1, 2, 5])
def test_featureless_seasons_raise_no_flag(preset, count, dates):
    claims = season(
        (["wheat", "maize"] * count)[:count], np.full((count, dates), 0.3), days=DAYS[:dates]
    )
    assert flagged(verdicts(claims, preset)) == []
    assert (
        flagged(verdicts(replace(claims, latitude=np.zeros(count), longitude=np.zeros(count))))
        == []
    )


def test_hundreds_of_codes_for_the_same_few_crops_raise_no_flag():
    grown = ["wheat", "potato", "maize"] * 134
    declared = [f"{crop}-{row % 201}" for row, crop in enumerate(grown)]
    assert set(verdicts(season(declared, grow(grown))).verdict) == {"consistent"}
