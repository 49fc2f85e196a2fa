import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from parcelwatch.commands.rust import app
from parcelwatch.errors import InputError

BITS = ["pd", "sl", "sa", "pmr", "pnri", "rhpd"]
SITE = "--density", 7000, "--shade", 20, "--ph", 5.2


@pytest.fixture
def assess(tmp_path):
    def assess(*options):
        arguments = map(str, ["assess", "-o", tmp_path / "out.csv", *options])
        result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        return result.exit_code or pd.read_csv(tmp_path / "out.csv", index_col="date")

    return assess


@pytest.fixture
def readings(tmp_path):
    """Synthetic: 40 humid days at 22 °C, with 5 mm each afternoon."""
    times = pd.date_range("2024-01-01 01:00", "2024-02-10", freq="h")
    weather = {
        "air_temperature": 22 + times.hour % 2 / 10,
        "relative_humidity": 92 + times.hour % 3,
    }
    table = pd.DataFrame({"time": times, **weather, "precipitation": 5 * (times.hour == 15)})
    table.to_csv(tmp_path / "readings.csv", index=False)
    return tmp_path / "readings.csv"


def test_a_row_a_day(assess, readings, tmp_path):
    options = readings, "--timezone", "-05:00", *SITE
    table = assess(*options, "--answer", "pnri=yes", "--plot", tmp_path / "rust.svg")
    assert list(table)[:10] == ["level_low", "level_high", *BITS, "infection_index", "reason"]
    assert len(table) == 41
    assert list(table.iloc[0, :2]) == [1, 4]
    assert list(table.loc["2024-02-09"].iloc[:9]) == [3, 3, 1, 0, 1, 1, 0, 1, 1]
    assert table["pnri"].iloc[-1] == 0, "the station outranks an answer"
    assert "estimated leaf wetness" in (tmp_path / "rust.svg").read_text()
    paper = assess(*options, "--preset", "paper", "--date", "2024-01-31")
    assert len(paper) == 1
    assert paper[["pmr", "infection_index"]].isna().all(axis=None)


def test_without_readings(assess):
    table = assess(*SITE, "--answer", "pmr=yes", "--answer", "rhpd=No", "--date", "2024-05-01")
    assert table[["level_low", "level_high"]].T.to_dict("list") == {"2024-05-01": [2, 3]}
    assert "Rainy nights: unknown" in table["reason"].iloc[0]
    assert list(assess().iloc[0, :2]) == [0, 5]


@pytest.mark.parametrize(
    "option", ["--ph=55", "--shade=nan", "--answer=pmr=maybe", "--answer=x=no", "--timezone=Mars"]
)
def test_bad_options(assess, option, tmp_path):
    assert assess(option) == 2
    assert not (tmp_path / "out.csv").exists()


def test_a_scheme_file(assess, tmp_path):
    definition = json.loads(CliRunner().invoke(app, ["scheme"]).stdout)
    definition["attributes"][0]["threshold"] = 8000
    path, text = tmp_path / "scheme.json", json.dumps(definition)
    path.write_text(text)
    assert assess(*SITE, "--scheme", path)["pd"].iloc[0] == 0
    for faulty, cause in (
        (text.replace('"000001"', '"000000"'), "twice"),
        (text.replace('"pd"', '"reason"'), "output column"),
        (text[:-1], "not JSON"),
        ("[]", "holds 'attributes'"),
    ):
        path.write_text(faulty)
        with pytest.raises(InputError, match=cause):
            assess("--scheme", path)


def test_a_dead_rain_gauge_is_not_a_dry_season(assess, shared_data):
    folder = shared_data / "rust" / "weather_varginha"
    table = assess(folder / "readings.csv.gz", "--station", folder / "station.json", *SITE)
    assert table.loc["2023-08-01":, "pmr"].isna().all()
    assert table.loc["2022-02-01":"2022-02-28", "pmr"].eq(1).all()
