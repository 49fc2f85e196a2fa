import json
import multiprocessing
import subprocess
import sys
from dataclasses import asdict, replace
from datetime import date

import numba
import numpy as np
import pandas as pd
import pytest

from parcelwatch.claims import chunks
from parcelwatch.claims.assess import assess
from parcelwatch.claims.settings import PRESETS, Preset, Settings
from tests.parcelwatch.claims.landscapes import awkward_season, claims_from


def without_minimums(preset):
    return replace(PRESETS[preset], min_peers=1, min_peers_per_date=2, min_dates=1)


@pytest.mark.parametrize(
    ("preset", "until", "score"),
    [("default", None, 3.0), ("paper", None, 2.5), ("default", date(1970, 1, 11), 2.5)],
)
def test_score_vector(preset, until, score):
    peers = [[0.2, 0.5, 0.8, 0.4], [0.3, 0.6, 0.8, 0.5], [0.4, 0.7, 0.8, 0.6]]
    claims = claims_from([[0.4, 0.4, 0.86, np.nan], *peers])
    table = assess(claims, without_minimums(preset), until=until).table
    assert table["similarity"][0] == pytest.approx(score)


@pytest.mark.parametrize(("until", "mean"), [(None, 0.4), (date(2024, 1, 3), np.nan)])
def test_the_cut_off_comes_before_interpolation_across_new_year(until, mean):
    days = np.array(["2023-12-27", "2024-01-01", "2024-01-06"], dtype="datetime64[D]")
    claims = claims_from([[np.nan, 0.9, np.nan]] + [[0.3, np.nan, 0.5]] * 2, days=days)
    band = assess(claims, without_minimums("default"), until=until).claimed_band
    assert band.mean[0] == pytest.approx(mean, nan_ok=True)


def test_a_wrong_claim_is_explained():
    values = np.repeat([[0.2] * 8, [0.8] * 8], 150, axis=0)
    values += np.random.default_rng(0).normal(0, 0.03, values.shape)
    claims = claims_from(values, crops=["grass"] + ["fallow"] * 149 + ["grass"] * 150)
    stages = []
    result = assess(claims, Settings(), progress=lambda *report: stages.append(report))
    wrong = result.table.iloc[0]
    assert " ".join(result.table.columns) == (
        "parcel_id crop verdict reason wrong_probability suggested_crop similarity "
        "similarity_percentile best_hypothesis intra_class_rank peer_count nearest_peers "
        "peer_radius_m"
    )
    assert (wrong.best_hypothesis, wrong.suggested_crop) == ("fallow", "fallow")
    assert (wrong.intra_class_rank, wrong.peer_count) == (1, 150)
    assert len(wrong.nearest_peers) == 5
    assert max(wrong.nearest_peers) < "p00150"
    assert result.claimed_band.mean[:8] == pytest.approx(0.8, abs=0.02)
    assert result.suggested_band.mean[:8] == pytest.approx(0.2, abs=0.02)
    assert np.isnan(result.suggested_band.mean[8:]).all()
    assert set(dict(stages).values()) == {1}


@pytest.mark.parametrize("preset", Preset)
@pytest.mark.parametrize(
    "claims",
    [
        claims_from(np.empty((0, 6))),
        claims_from(np.full((1, 6), 0.5)),
        claims_from(np.full((30, 6), np.nan)),
        claims_from(np.full((1, 6), 0.5), crops=[""]),
    ],
    ids=["no parcel", "one parcel", "no observation", "no crop"],
)
def test_without_evidence_everything_is_unknown(claims, preset):
    table = assess(claims, PRESETS[preset]).table
    assert table["parcel_id"].tolist() == claims.parcel_ids.tolist()
    unknown = ["similarity", "similarity_percentile", "best_hypothesis", "intra_class_rank"]
    assert table[[*unknown, "peer_radius_m"]].isna().all(axis=None)
    assert table["nearest_peers"].tolist() == [()] * len(claims)


def test_a_parcel_without_a_position_is_refused():
    with pytest.raises(ValueError, match="longitude and a latitude"):
        claims_from([[0.5]], longitude=np.nan)


def test_hundreds_of_crop_codes():
    claims = awkward_season(600)
    claims.crops[:300] = [f"rare {code}" for code in range(300)]
    table = assess(claims, Settings()).table
    assert (table["peer_count"][:300] == 0).all()
    assert table["similarity"][:300].isna().all()
    assert table["best_hypothesis"][:300].str.startswith("crop").mean() > 0.7


def test_threads_and_forking_change_nothing(monkeypatch):
    claims = awkward_season(300)
    monkeypatch.setattr(chunks, "CHUNK_PARCELS", 32)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 4)
    expected = assess(claims, Settings()).table
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply_async(assess, (claims, Settings())).get(timeout=120)
    pd.testing.assert_frame_equal(forked.table, expected, check_exact=True)


@pytest.mark.parametrize("settings", PRESETS.values())
def test_settings_survive_json(settings):
    assert Settings(**json.loads(json.dumps(asdict(settings)))) == settings


@pytest.mark.parametrize(
    "given", [{"min_peers": 501}, {"min_peers": 0}, {"radius_m": np.nan}, {"min_dates": 0}]
)
def test_senseless_settings_are_refused(given):
    with pytest.raises(ValueError, match=next(iter(given))):
        Settings(**given)


def test_settings_import_no_numerics():
    code = "import sys, parcelwatch.claims.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
