"""Measures the frost forecaster: `python -m benchmarks.frost STATION_FOLDER...`.

Each folder holds `station.json` and `readings.csv.gz`.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from parcelwatch.frost.backtest import backtest
from parcelwatch.frost.model import Model, train
from parcelwatch.frost.nights import is_evening
from parcelwatch.frost.paper import paper_backtest
from parcelwatch.frost.track_record import count_nights
from parcelwatch.frost.uncertainty import COLD_C
from parcelwatch.readers.loggers import read_readings
from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.station import Station, read_station
from parcelwatch.weather.variables import TEMPERATURE

Row = dict[str, object]
SCORED_LEADS = (1, 3, 6, 12)
TRAINING_SHARE = 0.7


def by_lead(forecasts: pd.DataFrame, lead: int) -> pd.DataFrame:
    return forecasts[forecasts.lead_hours == lead].set_index("issued")


def lead_row(forecasts: pd.DataFrame, hours: pd.DataFrame, lead: int) -> Row:
    change_c = hours[TEMPERATURE].shift(-lead) - hours[TEMPERATURE]
    usual_c = pd.concat([change_c.shift(24 * day) for day in range(1, 8)], axis=1).mean(axis=1)
    rows = by_lead(forecasts, lead).assign(persistence=change_c, diurnal=change_c - usual_c)
    rows = rows.dropna(subset=["diurnal"])
    error_c = (rows.temperature - rows.observed).abs().mean()
    covered = rows.observed.between(rows.low, rows.high)
    return {
        "lead": lead,
        "error °C": error_c,
        "÷ persistence": error_c / rows.persistence.abs().mean(),
        "÷ diurnal": error_c / rows.diurnal.abs().mean(),
        "covered": covered.mean(),
        "covered, cold": covered[rows.night_observed.le(0) & rows.temperature.le(COLD_C)].mean(),
    }


def paper_ratio(
    forecasts: pd.DataFrame, paper: pd.DataFrame, hours: pd.DataFrame, lead: int
) -> float:
    """On the hours that the paper answers, each against its own target."""
    ours = by_lead(forecasts, lead)
    theirs_c = by_lead(paper, lead).temperature - hours["air_temperature_min"].shift(-lead)
    both = pd.concat([ours.temperature - ours.observed, theirs_c], axis=1, sort=True).dropna().abs()
    return both.iloc[:, 0].mean() / both.iloc[:, 1].mean()


def night_row(forecasts: pd.DataFrame, station: Station) -> Row:
    rows = by_lead(forecasts, 1).dropna(subset=["night_minimum", "night_observed"])
    rows = rows[is_evening(pd.DatetimeIndex(rows.index), station)]
    chance, came_c = rows.night_frost_probability.to_numpy(), rows.night_observed.to_numpy()
    return {
        **count_nights(chance, came_c),
        "error °C": (rows.night_minimum - came_c).abs().mean(),
        "covered": rows.night_observed.between(rows.night_low, rows.night_high).mean(),
        "Brier": np.mean((chance - (came_c <= 0)) ** 2),
    }


def measure(folder: Path, *, thermometer: bool) -> Iterator[tuple[str, Row]]:
    station = read_station(folder / "station.json")
    readings = read_readings(folder / "readings.csv.gz").frame
    hours = hourly(readings[["time", TEMPERATURE]] if thermometer else readings, extremes=True)
    split = int(TRAINING_SHARE * len(hours))
    started = time.process_time()
    model = train(hours[:split], station)
    yield "Training", {"hours": split, "CPU s": time.process_time() - started}
    forecasts = backtest(hours, station, hours.index[split], model)
    paper = paper_backtest(hours, station, hours.index[split], leads=SCORED_LEADS)
    for lead in SCORED_LEADS:
        ratio = paper_ratio(forecasts, paper, hours, lead)
        yield "Hours", lead_row(forecasts, hours, lead) | {"÷ paper": ratio}
    yield "Nights", night_row(forecasts, station)
    scored = forecasts.dropna(subset=["observed", "frost_probability"])
    bands = scored.groupby(pd.cut(scored.frost_probability, [0, 0.05, 0.2, 0.5, 0.8, 1]))
    yield (
        "Reliability",
        {
            str(band): f"{rows.frost_probability.mean():.2f} → {rows.observed.le(0).mean():.2f}"
            for band, rows in bands
        },
    )
    untrained = backtest(hours, station, hours.index[split], Model())
    for lead in (1, 12):
        yield "Cold start, hours", lead_row(untrained, hours, lead)
    yield "Cold start, nights", night_row(untrained, station)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--thermometer", action="store_true", help="drop every other sensor")
    options = parser.parse_args()
    tables = defaultdict(list)
    for folder in options.folders:
        for title, row in measure(folder, thermometer=options.thermometer):
            tables[title].append({"station": folder.name} | row)
    for title, rows in tables.items():
        print(f"\n{title}\n{pd.DataFrame(rows).round(3).to_string(index=False)}")


if __name__ == "__main__":
    main()
