"""The `extract` command on real scenes."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from typer.testing import CliRunner

from monitoring.cli import app
from parcelwatch.errors import InputError
from parcelwatch.imagery.extract import extract_signals
from parcelwatch.imagery.extraction import Extractor


@pytest.fixture
def herault(shared_data):
    return shared_data / "imagery" / "s2_herault_2018"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "signals.csv"


def run(*arguments):
    result = CliRunner().invoke(app, ["extract", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stderr


def test_herault_matches_the_reference(herault, out):
    run(herault / "parcels.gpkg", herault, "-o", out, "--buffer", 0)
    found, reference, counts = (
        pd.read_csv(path, index_col=["parcel_id", "date"]).sort_index()
        for path in (out, herault / "signals.csv", herault / "pixel_counts.csv")
    )
    assert found.index.equals(reference.index)
    assert (found["ndvi"] - reference["ndvi"]).abs().max() < 1e-4
    assert found["pixels"].equals(counts["valid_pixels"][found.index])
    assert list(out.parent.iterdir()) == [out]


def test_an_offset_with_the_wrong_sign_is_refused(out):
    arguments = ["extract", "parcels.gpkg", "scenes", "-o", str(out), "--offset", "1000"]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 2
    assert "-1000" in result.stderr


def test_flanders_gives_the_known_answers_and_chips(shared_data, out):
    folder = shared_data / "imagery" / "s2_flanders_chips"
    chips = out.parent / "chips"
    run(folder / "parcels.gpkg", folder, "-o", out, "--buffer", 0, "--chips", chips)
    found = pd.read_csv(out)
    known = [0.7363, 0.7558, 0.4711, 0.7627, 0.7166, 0.579, 0.8016, 0.2963, 0.7892, 0.7632]
    assert found["ndvi"].tolist() == pytest.approx(known, abs=0.005)
    assert len(list(chips.glob("vl-*.png"))) == 10


def test_slovenia_has_clear_days_altitudes_and_small_parcels(shared_data, tmp_path):
    folder = shared_data / "imagery" / "ndvi_slovenia_dem"
    out, register = tmp_path / "signals.parquet", tmp_path / "register.gpkg"
    rasters = folder / "ndvi.tif", "--mask", folder / "cloud_mask.tif", "--dem", folder / "dem.tif"
    outputs = "-o", out, "--parcels-out", register, "--crop-column", "LULC_NAME"
    said = run(folder / "land_use.gpkg", *rasters, *outputs)
    assert "grassland" in set(gpd.read_file(register)["crop"])
    found = pd.read_parquet(out)
    assert not found.duplicated(["parcel_id", "date"]).any()
    assert 29 <= found["date"].nunique() <= 48
    assert found["altitude"].between(664, 801).all()
    small = found[found["parcel_id"].isin(found["parcel_id"][found["pixels"] == 0])]
    assert len(small)
    assert small["parcel_id"].is_unique
    assert small["ndvi"].isna().all()
    assert "too small" in said
    assert gpd.read_file(register)["altitude"].notna().sum() >= found["parcel_id"].nunique()


@pytest.mark.parametrize(("buffer_m", "days_left"), [(None, 6), (0, 10)])
def test_an_interrupted_run_resumes_with_the_same_settings(
    herault, out, monkeypatch, buffer_m, days_left
):
    def interrupt(stage, share):
        if share >= 0.4:
            raise KeyboardInterrupt

    inputs = herault / "parcels.gpkg", herault
    whole = out.with_name("whole.csv")
    extract_signals(*inputs, whole, buffer_m=buffer_m, warn=print)
    with pytest.raises(KeyboardInterrupt):
        extract_signals(*inputs, out, progress=interrupt, warn=print)
    assert not out.exists()
    calls, observe = [], Extractor.observe
    monkeypatch.setattr(Extractor, "observe", lambda *given: calls.append(1) or observe(*given))
    extract_signals(*inputs, out, buffer_m=buffer_m, warn=print)
    assert len(calls) == days_left
    assert out.read_bytes() == whole.read_bytes()
    assert set(out.parent.iterdir()) == {out, whole}


def test_a_parcel_of_two_seasons_has_one_row_a_day_and_a_safe_chip_name(herault, out):
    parcels = gpd.read_file(herault / "parcels.gpkg")[:2]
    parcels = parcels.assign(parcel_id="../=a", season=[2018, 2017])
    extract_signals(parcels, herault, out, buffer_m=0, chips=out.parent / "chips", warn=print)
    found = pd.read_csv(out)
    assert found["date"].is_unique
    assert found["pixels"][0] == 260
    assert len(list((out.parent / "chips").glob("____a.*.png"))) == len(found)


def test_parcels_far_from_the_scenes_are_refused(herault, out):
    parcels = gpd.GeoDataFrame({"parcel_id": ["a"]}, geometry=[shapely.Point(9, 50)], crs=4326)
    with pytest.raises(InputError):
        extract_signals(parcels, herault, out, warn=print)
    assert not list(out.parent.iterdir())
