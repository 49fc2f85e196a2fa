import gzip

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from parcelwatch.commands.readings import readings
from parcelwatch.errors import InputError
from parcelwatch.readers.loggers import grid, read_readings
from parcelwatch.weather.humidity import dew_point_c
from parcelwatch.weather.units import to_clean_unit
from parcelwatch.weather.variables import VARIABLES

AIR = "air_temperature"
HEADER = f"time,{AIR}\n"


@pytest.fixture
def read(tmp_path):
    def read(text, timezone="UTC", encoding="utf-8", **options):
        (tmp_path / "log.csv").write_text(text, encoding)
        return read_readings(tmp_path / "log.csv", timezone=timezone, **options)

    return read


def clock(table):
    return list(table.frame["time"].dt.strftime("%d %H:%M"))


def counted(stamps):
    return HEADER + "".join(f"{stamp},{at}\n" for at, stamp in enumerate(stamps))


@pytest.mark.parametrize(
    ("file", "zone", "count", "time", "column", "value"),
    [
        ("campbell_toa5_daily.dat", "UTC", 57, "2014-04-11T00:00Z", f"{AIR}_min", 2.432),
        ("davis_weatherlink_downld02.txt", "-03:00", 281, "2014-09-04T03:10Z", AIR, 12.4),
        ("hobo_fahrenheit.csv", None, 300, "2009-05-06T11:11:57-06:00", AIR, 25.172),
        ("hobo_resaved_in_spreadsheet.csv", None, 254, "2019-03-26T23:00Z", AIR, 20.174),
        ("hobo_semicolon.txt", None, 300, "2021-04-08T23:00+02:00", AIR, 18.771),
        ("tomst_tms4.csv", None, 101, "2020-10-06T09:00Z", AIR, 12.375),
        ("meter_em60g.csv", "UTC", 1160, "2020-02-24T19:00Z", "moisture", -2),
        ("inmet_sorocaba.CSV", None, 300, "2024-01-01T00:00Z", AIR, 20.2),
        ("dwd_hourly_air_temperature.txt", None, 300, "2021-08-14T00:00Z", AIR, 17.9),
    ],
)
def test_real_exports(shared_data, file, zone, count, time, column, value):
    frame = read_readings(shared_data / "logger_exports" / file, timezone=zone).frame
    assert (len(frame), frame["time"][0]) == (count, pd.Timestamp(time))
    assert frame[column][0] == pytest.approx(value, abs=0.001)


@pytest.mark.parametrize(
    "text",
    [
        "Orchard\n\nDate;Time;Temp (°F)\n13.04.2024;23:00;41,0\n;;\n13.04.2024;24:00;32\n",
        'TIME,"Temperature, F"\n4/13/2024 11:00 PM,41\n4/14/2024 12:00 AM,32\n',
        "timestamp\ttemp_c\n2024-04-14T02:00+02:00\t0\n2024-04-13T23:00Z\t5\n",
        'time,Air Temp\n,K\n"April 13, 2024 11pm",278.15\n14-Apr-2024 0:00,273.15\n',
        "Date Time (GMT-01:00),Temp °C\n2024/04/13 22:00,5\n2024/04/13 23:00,0\n",
        "date,hour,temperature [deg C]\n20240413,2300,5\n20240414,0,0\n",
        f"{HEADER}1713049200,5\n1713052800,0\n",
        f"{HEADER}45395.958333333,5\n45396,0\n",
        f"time {AIR}\n2024-04-13T23:00 5\n2024-04-14T00:00 0\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_spellings(read, text, encoding):
    table = read(text, encoding=encoding)
    assert (clock(table), list(table.frame[AIR])) == (["13 23:00", "14 00:00"], [5, 0])
    assert not table.warnings


def test_excel_parquet_and_gzip(tmp_path):
    times = pd.date_range("2024-04-13 23:00", periods=3, freq="h")
    frame = pd.DataFrame({"Time": times, "Temp (°F)": [41, 32, 23.0]})
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    frame.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.gz").write_bytes(gzip.compress(frame.to_csv().encode()))
    for path in tmp_path.iterdir():
        table = read_readings(path, timezone="UTC")
        assert list(table.frame[AIR]) == [5, 0, -5]
        assert clock(table) == ["13 23:00", "14 00:00", "14 01:00"]


@pytest.mark.parametrize(
    ("variable", "unit", "given", "clean"),
    [
        ("wind_speed", "MPH", 10, 4.4704),
        ("wind_speed", "km/h", 36, 10),
        ("wind_speed", "knots", 10, 5.1444),
        ("precipitation", "in", 1, 25.4),
        ("pressure", "inHg", 29.92, 1013.2),
        ("pressure", "mm Hg", 760, 1013.25),
        ("solar_radiation", "kJ/m²", 1800, 500),
    ],
)
def test_units(variable, unit, given, clean):
    assert to_clean_unit(variable, given, unit, step_s=3600) == pytest.approx(clean, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("time,Temp\n2024-01-01,5\n", {}, "has no unit; give --unit 'Temp=UNIT'"),
        ("time,Wind (Bft)\n2024-01-01,5\n", {}, "unknown unit 'bft'"),
        (counted(["2024-01-01"]), {"timezone": None}, "row 2: the time has no time zone"),
        (counted(["2024-01-01"]), {"timezone": "Mars"}, "'Mars' is unknown"),
        (counted(["01/02/2024 10:00"]), {}, "may be 2024-02-01 or 2024-01-02"),
        (counted(["soon"]), {}, "row 2: the time 'soon' is unreadable"),
        (f"{HEADER}2024-01-01,5,5\n", {}, "a value with a comma needs quotes"),
        (f'{HEADER}2024-01-01 1:00,"5\n2024-01-01 2:00,5\n', {}, "row 2: a quote opens"),
        ("time,Temp C,Temp F\n2024-01-01,5,41\n", {}, "both hold air_temperature"),
        (counted(["2024-01-01"]), {"kind": "probe"}, "no soil moisture"),
        (counted(["2024-01-01"]), {"units": {"T9": "F"}}, "no column 'T9'"),
        (HEADER, {}, "no readings"),
    ],
)
def test_what_is_unknown_is_asked_for(read, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **options)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 rows"):
        read(counted(["2024-01-01", "2024-01-02"]))


def test_day_order_follows_continuity(read):
    assert clock(read(counted(["01/02/2024", "02/02/2024"]))) == ["01 00:00", "02 00:00"]
    assert clock(read(counted(["02/01/2024", "02/02/2024"]))) == ["01 00:00", "02 00:00"]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("step", ["10min", "h"])
@pytest.mark.parametrize("day", ["2024-03-30", "2024-10-26"])
def test_daylight_saving(read, day, step, direction):
    times = pd.date_range(f"{day} 22:00", periods=40, freq=step, tz="Europe/Rome")
    table = read(counted(times.tz_localize(None)[::direction]), "Europe/Rome")
    assert list(table.frame["time"]) == list(times)
    assert list(table.frame[AIR]) == list(range(40))[::direction]


def test_a_clock_that_never_changes(read):
    table = read(counted(pd.date_range("2024-03-31 01:00", periods=3, freq="h")), "Europe/Rome")
    assert clock(table) == ["31 00:00", "31 01:00", "31 02:00"]
    assert "standard time" in table.warnings[0].cause
    with pytest.raises(InputError, match="fixed offset"):
        read(counted(pd.date_range("2024-10-27", periods=5, freq="h")), "Europe/Rome")


def test_duplicates_codes_and_damage(read):
    cells = [(1, 5), (1, 5), (2, 6), (2, 7), (3, -9999), (4, 99), (5, "err")]
    rows = [f"2024-01-01 0{hour}:00,{value}\n" for hour, value in cells]
    rows.insert(2, "2042-01-01 01:30,3\n")
    table = read(HEADER + "".join(rows))
    np.testing.assert_array_equal(table.frame[AIR], [5, np.nan, np.nan, 99, np.nan])
    assert [warning.row for warning in table.warnings] == [4, 5, 6, 9]


def test_probes_wide_and_long(read):
    wide = read("time,VWC 10cm (m³/m³),Soil moisture at 12 in (%)\n2024-01-01,0.25,30\n")
    long = read("Probe,Time,Depth (mm),Moisture\nlog,2024-01-01,304.8,30\nlog,2024-01-01,100,25\n")
    pd.testing.assert_frame_equal(wide.frame, long.frame)
    assert list(wide.frame["moisture"]) == [25, 30]


def test_davis_units_need_proof(read):
    header = "\t\tTemp\tOut\tDew\tWind\t\t\nDate\tTime\tOut\tHum\tPt.\tSpeed\tBar\tRain\n"
    row = "4/13/2024\t1:00 a\t41.0\t60\t{:.1f}\t3.0\t29.92\t0.01\n"
    first = read(header + row.format(dew_point_c(5.0, 60.0) * 1.8 + 32)).frame.iloc[0]
    measured = first[[AIR, "wind_speed", "pressure", "precipitation"]]
    assert list(measured) == pytest.approx([5, 1.341, 1013.2, 0.254], rel=1e-3)
    with pytest.raises(InputError, match="'Temp Out' has no unit"):
        read(header + row.format(10))


def test_command(tmp_path):
    (tmp_path / "in.csv").write_text("When,T2\n01/02/2024 10:00,41\n")
    app = typer.Typer()
    app.command()(readings)
    options = "--timezone Europe/Rome --unit T2=F --date-order mdy --column When=time --column"
    files = [str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv")]
    assert CliRunner().invoke(app, [*files, *options.split(), f"T2={AIR}"]).exit_code == 0
    assert (tmp_path / "out.csv").read_text() == f"{HEADER}2024-01-02T09:00:00+00:00,5.0\n"


@pytest.mark.parametrize("titles", ["Air Temperature,RH", "Temp (°F),Precipitation"])
def test_plain_words_imply_no_unit(read, titles):
    with pytest.raises(InputError, match="has no unit"):
        read(f"Time,{titles}\n2024-01-01,41,2\n")


def test_every_variable_has_a_clean_name(read):
    table = read(f"TIME,{','.join(VARIABLES).upper()}\n2024-01-01{',7' * len(VARIABLES)}\n")
    assert table.frame.iloc[0, 1:].to_dict() == dict.fromkeys(VARIABLES, 7)


def test_real_davis_wind_is_in_km_an_hour(shared_data):
    path = shared_data / "logger_exports" / "davis_weatherlink_downld02.txt"
    assert read_readings(path, timezone="UTC").frame["wind_speed"][1] == pytest.approx(1.6 / 3.6)


def test_a_damaged_first_row_of_a_headerless_file_is_reported(read):
    table = read("0;2020.10.06 09:00;4;x;1;2;1257;202;0\n1;2020.10.06 09:15;4;9;1;2;1257;202;0\n")
    assert len(table.frame) == 2
    assert [warning.row for warning in table.warnings] == [None, 1]


def test_a_time_that_a_spreadsheet_took_for_an_amount(read):
    table = read("MESS_DATUM;TT_TU\n2021081400.0;1\n2.021.081.401;2\n", None)
    assert clock(table) == ["14 00:00", "14 01:00"]


@pytest.mark.parametrize(("last_mm", "total_mm"), [(103, 3), (0, 2939)])
def test_a_rain_counter_becomes_rain_per_step(tmp_path, last_mm, total_mm):
    amounts = [100 + at // 8 for at in range(29)] + [last_mm]
    lines = [f"2024-03-01T00:{at:02}:00Z,{mm}" for at, mm in enumerate(amounts)]
    path = tmp_path / "rain.csv"
    path.write_text("\n".join(["time,precipitation", *lines]))
    assert read_readings(path).frame["precipitation"].sum() == total_mm


@pytest.mark.parametrize("blank", ["", "NA"])
def test_a_probe_with_only_blank_readings_is_named(tmp_path, blank):
    path = tmp_path / "probes.csv"
    readings = [("north", 31.5), ("south", blank), ("north", blank), ("south", blank)]
    lines = [f"{p},2024-05-01T0{h}:00Z,10,{value}" for h, (p, value) in enumerate(readings)]
    path.write_text("\n".join(["probe_id,time,depth_cm,moisture", *lines, ",,,"]))
    table = read_readings(path)
    assert set(table.frame["probe_id"]) == {"north"}
    (warning,) = table.warnings
    assert warning.row == 3
    assert "south" in warning.cause
