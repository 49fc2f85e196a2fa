"""Figures of a frost forecast and of a backtest, as files."""

from datetime import timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import SubFigure

from parcelwatch.frost.study import Latest, errors_by_lead, target_times
from parcelwatch.plots import INK, OTHER, Sheet
from parcelwatch.weather.station import Station
from parcelwatch.weather.variables import TEMPERATURE

FORECAST, CRITICAL = "#1f6fb2", "#b3261e"
PAST_HOURS, SHOWN_LEAD, SHOWN_DAYS = 48, 6, 14


class FrostSheet(Sheet):
    def add_forecast(self, station: Station, latest: Latest, critical_c: float | None) -> None:
        self._sections.append((station.name, 5, partial(_forecast, station, latest, critical_c)))

    def add_backtest(self, station: Station, table: pd.DataFrame) -> None:
        self._sections.append((station.name, 8, partial(_backtest, station, table)))


def _forecast(station: Station, latest: Latest, critical_c: float | None, part: SubFigure) -> None:
    axes = part.subplots()
    if critical_c is not None:
        axes.axhline(critical_c, color=CRITICAL, linestyle="--", label="Critical temperature")
    if latest.forecast and (night := latest.forecast.night):
        axes.axvspan(
            date2num(night.start), date2num(night.end), color=INK, alpha=0.06, label="Night"
        )
    _course(axes, station, latest.hours[TEMPERATURE].iloc[-PAST_HOURS:], latest.table)


def _backtest(station: Station, table: pd.DataFrame, part: SubFigure) -> None:
    above, below = part.subplots(2)
    errors = errors_by_lead(table)
    above.plot(errors["error_c"], "o-", color=FORECAST, label="Forecast")
    above.plot(errors["persistence_error_c"], "o-", color="grey", label="Persistence")
    above.set(xlabel="Hours ahead", ylabel="Mean absolute error, °C", ylim=(0, None))
    above.legend()
    rows = table[table["lead_hours"] == SHOWN_LEAD]
    coldest = rows["issued"].iloc[rows["persistence"].fillna(float("inf")).argmin()]
    rows = rows[(rows["issued"] - coldest).abs() <= timedelta(SHOWN_DAYS / 2)]
    _course(below, station, rows["observed"].set_axis(target_times(rows)), rows)
    below.set_title(f"{SHOWN_LEAD} hours ahead, around the coldest hour of the test")


def _course(axes: Axes, station: Station, measured_c: pd.Series, table: pd.DataFrame) -> None:
    times, zone = target_times(table), ZoneInfo(station.timezone)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.plot(measured_c, color=INK, label="Measured")
    axes.plot(times, table["temperature"], ".-", color=FORECAST, markersize=3, label="Forecast")
    if table["low"].notna().any():
        band = table["low"], table["high"]
        axes.fill_between(times, *band, color=OTHER, alpha=0.6, lw=0, label="80 % interval")
    locator = AutoDateLocator(zone)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator, zone))
    axes.set(xlabel=f"Time in {station.timezone}", ylabel="°C")
    axes.legend()
