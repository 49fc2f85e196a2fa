"""The commands on synthetic probes."""

from datetime import UTC, datetime

import pandas as pd
import pytest
from typer.testing import CliRunner

from parcelwatch.commands.soil import app
from parcelwatch.errors import InputError
from parcelwatch.readers.soil_records import Records
from parcelwatch.soil.cycle import Method
from parcelwatch.soil.study import judge_probe
from parcelwatch.soil.synthetic import simulate_probe

COLUMNS = ["probe_id", "start", "peak", "consumption_start", "end", "verdict", "reason"]


@pytest.fixture
def probe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start = datetime(2024, 5, 1, tzinfo=UTC)
    probe = simulate_probe(1, start=start, days=40, step_minutes=30, faults=False)
    flat = probe.frame.assign(probe_id="flat", moisture=25.0)
    pd.concat([probe.frame.assign(probe_id="good"), flat]).to_csv("in.csv", index=False)
    return probe


def run(words):
    return CliRunner().invoke(app, words.split(), catch_exceptions=False)


def test_cycles_with_everything_known(probe):
    probe.rain.rename("rain_mm").to_csv("rain.csv", index_label="time")
    pd.DataFrame(probe.irrigations, columns=["start", "end"]).to_csv("log.csv")
    pd.DataFrame(probe.labels[:-1]).to_csv("labels.csv")
    known = "--rain rain.csv --irrigations log.csv --labels labels.csv"
    result = run(f"cycles in.csv -o out.csv {known} --plot out.png --timezone Europe/Rome")
    table = pd.read_csv("out.csv")
    assert list(table)[:7] == COLUMNS
    assert list(table["verdict"]) == ["valid"] * (len(probe.labels) - 1) + ["open"]
    assert table["start"].str.endswith("+02:00").all()
    assert "irrigation" in set(table["water"])
    assert f"good: TP {len(table) - 1}, FP 0" in result.stdout
    assert "flat: no cycles. " in result.stderr


def test_a_reading_from_a_reset_clock_is_named(probe):
    stray = probe.frame[:1].assign(time=pd.Timestamp("2000-01-01", tz="UTC"))
    pd.concat([stray, probe.frame]).to_csv("in.csv", index=False)
    assert "left out: 1, the first at 2000-01-01" in run("cycles in.csv -o out.csv").stderr


def test_backtest_and_schedule(probe):
    run("backtest in.csv --test-from 2024-06-08 -o out.csv")
    table = pd.read_csv("out.csv")
    assert list(table)[:4] == ["probe_id", "issued", "lead_hours", "moisture"]
    assert table["issued"].min() == "2024-06-08T00:00:00+00:00"
    result = run("schedule in.csv --refill 1 -o out.csv")
    assert "Refill line: 1 (adviser)" in result.stdout
    assert set(pd.read_csv("out.csv")["probe_id"]) == {"flat", "good"}


@pytest.mark.parametrize(
    "words",
    [
        "cycles in.csv -o out.csv --alphabet 5",
        "cycles in.csv -o out.csv --preset paper --root-depth 40",
        "schedule in.csv --full 20 --refill 30",
        "schedule in.csv --full nan",
    ],
)
def test_options_that_do_not_fit(words):
    assert run(words).exit_code == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start,end\n2024-05-02 10:00,2024-05-02 12:00", "row 2: the time has no time zone"),
        ("start,end\n2024-05-02T10:00Z,2024-05-02T09:00Z", "row 2: the irrigation ends before"),
        ("probe_id,start,end\nb,2024-05-02T10:00Z,2024-05-02T12:00Z", "no probe here"),
        ("start,end\n2024-05-02T10:00Z,2024-05-02T12:00Z,late", "row 2: the row has 3 cells"),
    ],
)
def test_a_log_that_cannot_be_used(tmp_path, text, cause):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        Records(["a"]).irrigations(tmp_path / "log.csv")


def test_a_typed_time_that_the_clock_skips_does_not_shift_the_others(tmp_path):
    rows = [f"2024-03-31 {hour:02}:10,2024-03-31 {hour:02}:50" for hour in (2, 8, 14)]
    (tmp_path / "log.csv").write_text("\n".join(["start,end", *rows]))
    with pytest.raises(InputError, match="row 2: the time does not occur exactly once"):
        Records(["a"], "Europe/Rome").irrigations(tmp_path / "log.csv")


def test_the_command_takes_labels_as_people_type_them(tmp_path):
    rows = ["a,2024-05-03,Sí", "b,2024-05-03,no", "a,2024-05-09,open", "a,2024-05-12,"]
    (tmp_path / "labels.csv").write_text("\n".join(["sensor,date,valid", *rows]), "utf-8")
    warnings = []
    labels = Records(["a"], "UTC", warn=warnings.append).labels(tmp_path / "labels.csv")
    assert labels == {"a": [(datetime(2024, 5, 3, 23, 59, 59, tzinfo=UTC), True)]}
    blank, stranger = warnings
    assert "row 5: there is no verdict" in blank
    assert "row 3: 'b' is not in the readings" in stranger


def test_the_papers_cycles_are_those_of_the_root_zone_that_is_forecast(probe):
    judged = judge_probe(probe.frame, Method.RULES, root_depth_cm=20)
    root = pd.Series(judged.series.root, judged.series.times)
    assert [c.peak_moisture for c in judged.cycles] == [root[c.peak] for c in judged.cycles] != []
