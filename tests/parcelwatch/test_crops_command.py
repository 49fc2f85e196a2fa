"""The `crops` command, on a synthetic register in which one crop goes by two names."""

from xml.etree import ElementTree

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from parcelwatch.commands.crops import crops
from parcelwatch.errors import InputError
from tests.harness.farmland import WRONG, register, signals

app = typer.Typer()
app.command()(crops)
TWIN = r"$\corn$ <b>"  # neither mathematics nor markup


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parcels, observed = register(), signals()
    twins = register(west=11.04).query("crop == 'maize'")
    twins = twins.assign(crop=TWIN, parcel_id="t" + twins["parcel_id"])
    copied = observed.assign(parcel_id="t" + observed["parcel_id"])
    pd.concat([parcels, twins]).to_file("parcels.gpkg")
    copied = copied[copied["parcel_id"].isin(twins["parcel_id"])]
    pd.concat([observed, copied]).to_csv("signals.csv", index=False)

    def invoke(*args, parcels="parcels.gpkg"):
        given = [parcels, "signals.csv", "-o", "out.csv", *args]
        result = CliRunner().invoke(app, given, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout, pd.read_csv("out.csv")

    return invoke


def drawn_texts(path):
    """Matplotlib draws letters as outlines, and keeps each text in a comment."""
    builder = ElementTree.TreeBuilder(insert_comments=True)
    picture = ElementTree.parse(path, ElementTree.XMLParser(target=builder))
    return [node.text.strip() for node in picture.iter(ElementTree.Comment)]


def test_the_matrix_suggests_groups_that_can_be_fed_back(run):
    printed, table = run("--suggested-groups", "groups.csv", "--plot", "crops.svg")
    cells = table.set_index(["crop", "hypothesis"])
    assert len(cells) == 6
    assert cells.loc["wheat", "maize"].tolist()[1:] == [41, 38, 2024]
    assert cells["auc"]["wheat", "maize"] > 0.95 > 0.6 > cells["auc"][TWIN, "maize"]
    assert f"{TWIN} + maize (78 claims)" in printed
    assert {"Claimed as wheat", f"{cells['auc'][TWIN, 'maize']:.2f}"} < set(
        drawn_texts("crops.svg")
    )

    printed, table = run("--groups", "groups.csv")
    assert set(table["crop"]) == {f"{TWIN} + maize", "wheat"}
    assert printed.endswith("none\n")


def test_a_wrong_claim_lies_far_from_its_own_crop(run):
    _, table = run("--parcel", WRONG, "--plot", "parcel.svg")
    assert table.groupby("measure")["neighbour_crop"].last().tolist() == ["wheat", "wheat"]
    assert "wheat (40)" in drawn_texts("parcel.svg")


def test_a_crop_against_a_chosen_rival(run):
    _, table = run("--crop", " MAIZE", "--versus", "Wheat", "--plot", "crop.svg")
    assert table.query("neighbour_crop == 'wheat'")["count"].tolist() == [38 * 41] * 2
    [legend] = [text for text in drawn_texts("crop.svg") if text.startswith("AUC")]
    assert legend.endswith(": wheat")


def test_too_early_in_the_season_everything_is_unknown(run):
    printed, table = run("--until", "2024-03-20", "--plot", "early.svg")
    assert table["auc"].isna().all()
    assert "0 of 6" in printed
    assert "No two crops have 20 scored parcels each." in drawn_texts("early.svg")


def test_several_seasons_share_a_table_but_not_a_plot(run):
    pd.concat([register(2024), register(2023)]).to_file("two.gpkg")
    signals().to_csv("signals.csv", index=False)
    assert sorted(run(parcels="two.gpkg")[1]["season"]) == [2023, 2023, 2024, 2024]
    with pytest.raises(InputError, match="choose with --year"):
        run("--plot", "two.png", parcels="two.gpkg")
    assert set(run("--year", "2024", parcels="two.gpkg")[1]["season"]) == {2024}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--crop", "weat"], "no parcel claims 'weat'; the closest names are 'wheat'"),
        (["--parcel", "7"], "no parcel has the id '7'"),
        (["--year", "2020"], "no season 2020, only 2024"),
        (["--plot", "plot.doc"], "must end in one of .png"),
        (["--plot", "nowhere/plot.png"], "no folder nowhere"),
        (["--suggested-groups", "signals.csv"], "this is an input file"),
    ],
)
def test_refusals_name_their_cause_and_write_nothing(run, tmp_path, args, cause):
    with pytest.raises(InputError, match=cause):
        run(*args)
    assert not (tmp_path / "out.csv").exists()


def test_a_folder_in_the_plots_place_is_refused_before_any_table_is_written(run, tmp_path):
    (tmp_path / "plot.png").mkdir()
    with pytest.raises(InputError, match="this is a folder"):
        run("--plot", "plot.png")
    assert not (tmp_path / "out.csv").exists()
