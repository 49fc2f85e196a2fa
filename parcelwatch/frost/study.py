"""Forecasts and backtests from a frame of readings, as the `frost` commands give them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from parcelwatch.frost import levels
from parcelwatch.frost.backtest import backtest
from parcelwatch.frost.forecast import LEADS, Forecast
from parcelwatch.frost.levels import Warned
from parcelwatch.frost.model import issue, train
from parcelwatch.frost.paper import paper_backtest
from parcelwatch.weather.hourly import hourly
from parcelwatch.weather.quality import Fault, faults
from parcelwatch.weather.station import Station
from parcelwatch.weather.variables import TEMPERATURE

FIGURES = ["temperature", "low", "high", "frost_probability"]
MAX_YEARS = 30


class UnfitReadingsError(ValueError):
    """The readings cannot answer what was asked."""


@dataclass(frozen=True)
class Latest:
    """The forecast from the last whole hour of the readings."""

    hours: pd.DataFrame
    table: pd.DataFrame
    forecast: Forecast | None  # None by the paper's method
    read_at: datetime  # the last trusted temperature
    reading_c: float
    jump_c: float | None  # the very last temperature, if it is marked as a spike

    def level(self, critical_c: float | None = None) -> Warned | None:
        """None for unknown."""
        if self.forecast is None:
            next_c = self.table["temperature"].iloc[0]
            return None if np.isnan(next_c) else levels.judge_temperature(next_c).level
        start_c = levels.start_threshold_c(critical_c)
        if self.reading_c <= start_c:
            return Warned.ALARM
        foreseen = self._foreseen(critical_c)
        if self.jump_c is not None and self.jump_c <= start_c:
            return foreseen or Warned.ALERT
        return foreseen

    def _foreseen(self, critical_c: float | None) -> Warned | None:
        if self.forecast is None or self.forecast.night is None:
            return None
        minimum_c = self.forecast.night.minimum_c.tolist()
        if critical_c is None:
            return levels.judge_temperature(float(np.median(minimum_c))).level
        return levels.judge_chance(levels.chance_at_or_below(minimum_c, critical_c)).level


def forecast_readings(
    readings: pd.DataFrame,
    station: Station,
    *,
    paper: bool = False,
    k: int = 1,
    outlook: pd.DataFrame | None = None,
) -> Latest:
    hours = _hours(readings, paper)
    measured = readings.dropna(subset=TEMPERATURE)
    marks = faults(measured)[TEMPERATURE]
    last = measured[marks == Fault.NONE].iloc[-1]
    jump_c = measured[TEMPERATURE].iloc[-1] if marks.iloc[-1] == Fault.SPIKE else None
    issued = last["time"].floor("h")
    hours = hours.loc[:issued]
    if hours[TEMPERATURE].iloc[-2:].isna().all():
        raise UnfitReadingsError(
            f"the two hours before {issued.isoformat()} have too few usable temperatures"
        )
    forecast = None if paper else issue(train(hours, station), hours, station, issued, outlook)
    if forecast is None:
        table = paper_backtest(hours, station, issued, k=k)
    else:
        figures = forecast.temperature_c, forecast.low_c, forecast.high_c
        columns = dict(zip(FIGURES, (*figures, forecast.frost_probability), strict=True))
        table = pd.DataFrame({"issued": issued, "lead_hours": LEADS, **columns})
    return Latest(hours, table, forecast, last["time"], last[TEMPERATURE], jump_c)


def backtest_readings(
    readings: pd.DataFrame,
    station: Station,
    test_from: datetime,
    *,
    paper: bool = False,
    k: int = 1,
) -> pd.DataFrame:
    """The forecasts, with the hourly mean that was `observed` and the one at `issued`."""
    hours = _hours(readings, paper)
    air_c = hours[TEMPERATURE]
    if test_from > (last := air_c.last_valid_index()):
        raise UnfitReadingsError(f"the temperatures end at {last.isoformat()}, before the test")
    if paper:
        table = paper_backtest(hours, station, test_from, k=k)
    else:
        table = backtest(hours, station, test_from)
    return table[["issued", "lead_hours", *FIGURES]].assign(
        observed=air_c.reindex(target_times(table)).to_numpy(),
        persistence=air_c.reindex(table["issued"]).to_numpy(),
    )


def target_times(table: pd.DataFrame) -> pd.Series:
    return table["issued"] + table["lead_hours"] * timedelta(hours=1)


def errors_by_lead(table: pd.DataFrame) -> pd.DataFrame:
    """Mean absolute errors of a backtest and of persistence, on the same rows."""
    rows = table.dropna(subset=["temperature", "observed", "persistence"])
    observed = rows["observed"]
    scores = pd.DataFrame(
        {
            "error_c": (rows["temperature"] - observed).abs(),
            "persistence_error_c": (rows["persistence"] - observed).abs(),
            "coverage": (observed.between(rows["low"], rows["high"]) * 1.0).where(
                rows["low"].notna()
            ),
        }
    ).groupby(rows["lead_hours"])
    return scores.mean().assign(forecasts=scores.size())


def _hours(readings: pd.DataFrame, extremes: bool) -> pd.DataFrame:
    first, last = readings["time"].min(), readings["time"].max()
    if last.year - first.year > MAX_YEARS:
        raise UnfitReadingsError(
            f"the times run from {first.year} to {last.year}; the limit is {MAX_YEARS} years"
        )
    hours = hourly(readings, extremes=extremes)
    if hours[TEMPERATURE].isna().all():
        raise UnfitReadingsError("there is no usable air temperature")
    return hours
