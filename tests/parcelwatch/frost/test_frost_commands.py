"""The commands on synthetic weather, and Open-Meteo on a local server."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from parcelwatch.commands.frost import app
from parcelwatch.errors import InputError
from parcelwatch.weather.open_meteo import OpenMeteoError, fetch_history, fetch_outlook
from parcelwatch.weather.station import Station

COLUMNS = ["issued", "lead_hours", "temperature", "low", "high", "frost_probability"]
STATION = Station("Synthetic", 46, 11, 200, "Europe/Rome")
UNITS = {"temperature_2m": "°C", "dew_point_2m": "°C", "relative_humidity_2m": "%"}


class OpenMeteo(BaseHTTPRequestHandler):
    def do_GET(self):
        query = self.server.query = dict(parse_qsl(urlsplit(self.path).query))
        days = np.array([-int(query["past_days"]), int(query["forecast_days"])])
        times = range(*(int(time.time()) // 86400 + days) * 86400, 3600)
        wind = "m/s" if query.get("wind_speed_unit") == "ms" else "km/h"
        values = [None, *(at % 24 for at in range(1, len(times)))]
        reply = {
            "hourly_units": UNITS | {"wind_speed_10m": wind, "precipitation": "mm"},
            "hourly": {"time": list(times)} | dict.fromkeys(query["hourly"].split(","), values),
        }
        status, body = self.server.answer or (200, json.dumps(reply))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def open_meteo(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), OpenMeteo) as server:
        server.answer = server.query = None
        server.url = f"http://127.0.0.1:{server.server_port}/v1/forecast"
        monkeypatch.setenv("PARCELWATCH_OPEN_METEO_URL", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    place = {"latitude": 46, "longitude": 11, "timezone": "Europe/Rome"}
    (tmp_path / "s.json").write_text(json.dumps(place))

    def run(command, *options, end="2024-02-20 16:00", mean_c=3):
        times = pd.date_range(end=end, periods=24 * 12, freq="h")
        air_c = mean_c + 6 * np.cos((times.hour - 15) * np.pi / 12)
        frame = pd.DataFrame({"time": times, "air_temperature": air_c, "relative_humidity": 70})
        frame.round({"air_temperature": 2}).to_csv("r.csv", index=False)
        arguments = [command, "r.csv", "--station", "s.json", "-o", "out.csv", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


def test_forecast(run, tmp_path, open_meteo):
    said = run("forecast", "--plot", "f.svg").stderr
    table = pd.read_csv("out.csv")
    assert list(table) == COLUMNS
    assert table["issued"].tolist() == ["2024-02-20T16:00:00+01:00"] * 24
    assert table["temperature"].min() == pytest.approx(-3, abs=1)
    assert "Level now: unknown" in said
    assert "At the last reading: alarm" in said
    assert "80 % interval" in (tmp_path / "f.svg").read_text()
    assert open_meteo.query is None


def test_a_hardy_stage_needs_no_alarm(run):
    said = run("forecast", "--crop", "Apple", "--stage", "silver tip").stderr
    assert "critical -9.4 °C" in said
    assert "At the last reading: none" in said
    assert run("forecast", "--crop", "apple").exit_code == 2


def test_one_cold_jump_alerts(run, tmp_path):
    assert "reading: none" in run("forecast", mean_c=14, end="2024-02-20 03:00").stderr
    with (tmp_path / "r.csv").open("a") as file:
        file.write("2024-02-20 03:10:00,1,70\n")
    said = CliRunner().invoke(app, "forecast r.csv --station s.json -o out.csv").stderr
    assert "jump to 1.0 °C" in said
    assert "reading: alert" in said


def test_the_paper_is_silent_on_a_warm_day(run):
    assert "Outside the paper's range" in run("forecast", "--preset", "paper", mean_c=20).stderr
    assert pd.read_csv("out.csv")["temperature"].isna().tolist() == [True] * 24


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_backtest(run, preset):
    said = run("backtest", "--test-from", "2024-02-18", "--preset", preset).stderr
    table = pd.read_csv("out.csv")
    assert list(table) == COLUMNS
    assert table["issued"][0] == "2024-02-18T00:00:00+01:00"
    assert len(table) == 65 * 24
    assert "persistence" in said


def test_a_test_after_the_readings_is_refused(run, tmp_path):
    with pytest.raises(InputError, match=r"r\.csv: the temperatures end"):
        run("backtest", "--test-from", "2025-01-01")
    assert not (tmp_path / "out.csv").exists()


def test_open_meteo_is_used_if_asked_and_done_without_if_down(run, open_meteo):
    now = pd.Timestamp.now("UTC").floor("h")
    assert "+outlook" in run("forecast", "--open-meteo", end=now).stderr
    open_meteo.answer = 502, "<html>"
    result = run("forecast", "--open-meteo", end=now)
    assert result.exit_code == 0
    assert "forecasting without it" in result.stderr


def test_an_outlook_holds_hourly_means(open_meteo):
    hours = fetch_outlook(STATION, url=open_meteo.url)
    assert hours.index[-1] > pd.Timestamp.now("UTC") + pd.Timedelta(hours=47)
    assert np.isnan(hours["air_temperature"].iloc[0])
    assert hours[["air_temperature", "precipitation"]].iloc[1].tolist() == [1.5, 2]


@pytest.mark.parametrize(
    "answer", [(400, '{"error": true, "reason": "bad key k3y"}'), (200, "[]"), (200, "{}")]
)
def test_open_meteo_errors_keep_the_key_secret(open_meteo, answer):
    open_meteo.answer = answer
    with pytest.raises(OpenMeteoError, match=str(answer[0])) as error:
        fetch_outlook(STATION, url=open_meteo.url, api_key="k3y")
    assert open_meteo.query["apikey"] == "k3y"
    assert "k3y" not in str(error.value)


def test_history_holds_whole_local_days_and_no_forecast(open_meteo):
    today = pd.Timestamp.now(STATION.timezone).date()
    start, end = today - pd.Timedelta(days=60), today - pd.Timedelta(days=2)
    hours = fetch_history(STATION, start, end, url=open_meteo.url)
    first, last = hours.index[[0, -1]].tz_convert(STATION.timezone)
    assert (first.date(), first.hour, (last.date() - end).days, last.hour) == (start, 1, 1, 0)
    hours = fetch_history(STATION, today - pd.Timedelta(days=400), today, url=open_meteo.url)
    assert open_meteo.query["past_days"] == "92"
    assert pd.Timedelta(0) <= pd.Timestamp.now("UTC") - hours.index[-1] < pd.Timedelta(minutes=61)
