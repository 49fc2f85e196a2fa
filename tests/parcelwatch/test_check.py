"""`check` as a function and as a command, on a synthetic register."""

import subprocess
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from parcelwatch.check import check
from parcelwatch.commands import check as command
from parcelwatch.errors import InputError

COUNT = 120
COLUMNS = (
    "parcel_id,crop,verdict,reason,wrong_probability,suggested_crop,similarity,"
    "similarity_percentile,best_hypothesis,intra_class_rank,peer_count,nearest_peers,season,crop_group,markers"
)


def synthetic(season=2018, false_claim=0):
    """Wheat and maize in turn, with ids out of order, and one claim that names the other crop."""
    random = np.random.default_rng(season)
    ids = np.array([f"{number * 7 % COUNT:03}" for number in range(COUNT)])
    is_maize = np.arange(COUNT) % 2 == 1
    parcels = gpd.GeoDataFrame(
        {
            "parcel_id": ids,
            "crop": np.where(is_maize ^ (np.arange(COUNT) == false_claim), "maize", "wheat"),
            "season": season,
        },
        geometry=gpd.points_from_xy(11 + np.arange(COUNT) / 3e3, np.full(COUNT, 48), crs=4326),
    )
    dates = pd.date_range(f"{season}-03-01", periods=20, freq="12D")
    peak = np.where(is_maize, 13, 5)[:, np.newaxis]
    ndvi = 0.2 + 0.6 * np.exp(-(((np.arange(20) - peak) / 3) ** 2))
    signals = pd.DataFrame(
        {
            "parcel_id": ids.repeat(20),
            "date": np.tile(dates, COUNT),
            "ndvi": (ndvi + random.normal(0, 0.03, ndvi.shape)).round(4).ravel(),
        }
    )
    return parcels, signals


def test_the_false_claim_is_doubted_and_rows_keep_their_order():
    parcels, signals = synthetic(false_claim=4)
    result = check(parcels, signals.sample(frac=1, random_state=1))
    assert ",".join(result.columns) == COLUMNS + ",geometry"
    assert list(result["parcel_id"]) == list(parcels["parcel_id"])
    assert result.geometry.geom_equals(parcels.geometry).all()
    assert list(result.index[result["verdict"] == "doubtful"]) == [4]
    assert result["suggested_crop"][4] == "wheat"
    assert len(set(result["nearest_peers"][0].split(";")) & set(parcels["parcel_id"])) == 5


def test_seasons_are_scored_apart():
    years = [synthetic(2019, false_claim=1), synthetic(2018, false_claim=2)]
    together = check(*(pd.concat(tables) for tables in zip(*years, strict=True)))
    apart = pd.concat([check(*year) for year in years], ignore_index=True)
    pd.testing.assert_frame_equal(together, apart)


def test_until_equals_a_file_that_ends_there():
    parcels, signals = synthetic()
    pd.testing.assert_frame_equal(
        check(parcels, signals, until="2018-06-29"),
        check(parcels, signals[signals["date"] <= "2018-06-29"]),
    )


def test_observations_of_another_year_are_counted_and_not_scored():
    parcels, signals = synthetic()
    with pytest.warns(UserWarning, match=r"row 2401: .*2018-01-01 to 2018-12-31.*2,400 in all"):
        result = check(parcels, pd.concat([signals, synthetic(2016)[1]]))
    pd.testing.assert_frame_equal(result, check(parcels, signals))


def test_signals_of_another_year_alone_are_refused():
    with pytest.raises(InputError, match="no observation falls in"):
        check(synthetic(2018)[0], synthetic(2021)[1])


def test_a_season_without_signals_is_not_assessable():
    parcels, signals = synthetic()
    result = check(pd.concat([parcels, parcels[:1].assign(parcel_id="new", season=2019)]), signals)
    assert result["verdict"].iloc[-1] == "not_assessable"


def test_claims_without_a_season_take_one_season_of_signals_only():
    parcels, signals = synthetic()
    undated = parcels.drop(columns="season")
    result = check(undated, signals)
    assert result["season"].isna().all()
    assert list(result["verdict"]) == list(check(parcels, signals)["verdict"])
    with pytest.raises(InputError, match="--season"):
        check(undated, pd.concat([signals, synthetic(2016)[1]]))
    with pytest.raises(InputError, match="row 1: the season is empty"):
        check(parcels.assign(season=[None] + [2018] * (COUNT - 1)), signals)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parcels, signals = synthetic()
    parcels.rename(columns={"parcel_id": "flik", "crop": "kultur"}).to_file("parcels.gpkg")
    signals.to_csv("signals.csv", index=False)
    app = typer.Typer()
    app.command()(command.check)
    usual = "parcels.gpkg signals.csv --id-column flik --crop-column kultur"
    return lambda options: CliRunner().invoke(app, f"{usual} {options}", catch_exceptions=False)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_command_writes_what_the_function_gives(run, preset):
    outcome = run(f"-o out.csv --preset {preset} --until 2018-09-30")
    assert (outcome.exit_code, outcome.stdout) == (0, "")
    assert "Wrote 120 claims to out.csv: 119 consistent, 1 doubtful, 0 not" in outcome.stderr
    written = pd.read_csv("out.csv", dtype={"parcel_id": str})
    expected = check(*synthetic(), preset=preset, until="2018-09-30")
    assert ",".join(written.columns) == COLUMNS
    assert list(written["parcel_id"]) == list(expected["parcel_id"])
    np.testing.assert_allclose(written["similarity"], expected["similarity"], rtol=1e-5)


@pytest.mark.parametrize("name", ["out.parquet", "out.gpkg", "out.geojson"])
def test_the_command_writes_the_other_formats(run, name):
    run(f"-o {name}")
    written = pd.read_parquet(name) if name.endswith("parquet") else gpd.read_file(name)
    assert list(written["suggested_crop"].dropna()) == ["wheat"]


def test_the_command_refuses_before_it_works_and_writes_nothing(run, tmp_path):
    with pytest.raises(InputError, match="an input"):
        run("-o signals.csv")
    assert run("-o out.csv --until 30/09/2018").exit_code == 2
    assert run("-o out.csv --season-start 13-01").exit_code == 2
    with (tmp_path / "signals.csv").open("a") as signals:
        signals.write("stranger,2018-05-01,0.5\n")
    with pytest.raises(InputError, match=r"signals.csv, row 2402: the parcel 'stranger'"):
        run("-o out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_the_command_loads_no_heavy_library_for_its_help():
    probe = "import sys, parcelwatch.commands.check; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0


@pytest.mark.parametrize(("region", "claims"), [("bavaria_2018", 301), ("mato_grosso_2015", 428)])
@pytest.mark.filterwarnings("error::UserWarning")
def test_real_regions_use_every_observation(shared_data, region, claims):
    folder = shared_data / "parcels" / region
    result = check(folder / "parcels.gpkg", folder / "signals.csv")
    assert len(result) == claims
    assert (result["verdict"] == "consistent").any()
