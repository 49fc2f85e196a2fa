"""The lowest and highest value that each weather attribute can have, given the gaps.

An hour belongs to the local day or night in which it ends: the hour stamped midnight is the
last of the day before.
"""

from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.rust.infection import daily_infection
from parcelwatch.rust.scheme import Attribute, Scheme

RAINY_NIGHT_MM, HUMID_PERCENT, HOURS_FOR_A_MEAN = 0.2, 85, 18
NIGHT_STARTS, NIGHT_ENDS = 18, 6
# What an hour without a reading may have held.
POSSIBLE = {"precipitation": (0, 400), "relative_humidity": (0, 100), "air_temperature": (-40, 55)}

Floats = NDArray[np.float64]


class Daily(NamedTuple):
    lowest: Floats
    highest: Floats
    readings: Floats


def weather_values(
    scheme: Scheme, hours: pd.DataFrame | None, timezone: str, day: date
) -> dict[str, tuple[float, float]]:
    """Bounds from the hours before local `day`. Both are NaN where the window has no reading."""
    series = weather_series(scheme, hours, timezone, day, day)
    return {key: (float(low[0]), float(high[0])) for key, (low, high) in series.items()}


def weather_series(
    scheme: Scheme, hours: pd.DataFrame | None, timezone: str, first: date, last: date
) -> dict[str, tuple[Floats, Floats]]:
    """`weather_values` of every day from `first` to `last`, at once."""
    weather = [each for each in scheme.active if each.group == "weather"]
    if hours is None or hours.empty or not weather:
        unknown = np.full((last - first).days + 1, np.nan)
        return {each.key: (unknown, unknown) for each in weather}
    calendar = _Calendar(hours, timezone, first - timedelta(scheme.days_needed), last)
    return {each.key: calendar.bounds(each, scheme.days_needed) for each in weather}


class _Calendar:
    """Every hour of the local days from `start` until `stop` begins, with or without a reading."""

    def __init__(self, hours: pd.DataFrame, timezone: str, start: date, stop: date) -> None:
        self.start, self.days, self.timezone = (
            np.datetime64(start, "D"),
            (stop - start).days,
            timezone,
        )
        past_the_hour = hours.index[0] - hours.index[0].floor("h")
        ends = pd.date_range(start - timedelta(1), stop + timedelta(1), freq="h", tz="UTC")
        ends += past_the_hour
        clock = (ends - pd.Timedelta(seconds=1)).tz_convert(timezone).tz_localize(None)
        day = (clock.to_numpy().astype("M8[D]") - self.start).astype(int)
        inside = (day >= 0) & (day < self.days)
        self.day, self.hour = day[inside], clock.hour.to_numpy()[inside]
        self.hours = hours.reindex(ends[inside])

    def bounds(self, attribute: Attribute, first: int) -> tuple[Floats, Floats]:
        days = np.arange(first, self.days + 1)
        if attribute.has_window:
            starts, stops = days - (attribute.window or 0), days
        else:
            month = (self.start + days).astype("M8[M]")
            starts, stops = (
                (m.astype("M8[D]") - self.start).astype(int) for m in (month - 1, month)
            )
        daily = getattr(self, attribute.variable if attribute.has_window else "rain")
        totals = np.pad(np.cumsum(daily, axis=1, dtype=float), ((0, 0), (1, 0)))
        lowest, highest, readings = totals[:, stops] - totals[:, starts]
        divisor = np.where(readings > 0, 1.0, np.nan)
        if attribute.variable == "mean_temperature":
            divisor *= stops - starts
        return (lowest / divisor).round(6), (highest / divisor).round(6)

    @cached_property
    def rain(self) -> Daily:
        return self._sums("precipitation", self.day)

    @cached_property
    def rainy_nights(self) -> Daily:
        """A night is dated by its morning."""
        evening = self.hour >= NIGHT_STARTS
        night = np.where(evening | (self.hour < NIGHT_ENDS), self.day + evening, self.days)
        lowest, highest, readings = self._sums("precipitation", night)
        low, high = ((mm.round(6) >= RAINY_NIGHT_MM).astype(float) for mm in (lowest, highest))
        return Daily(low, high, readings)

    @cached_property
    def humid_days(self) -> Daily:
        lowest, highest, readings = self._means("relative_humidity")
        low, high = ((mean.round(6) > HUMID_PERCENT).astype(float) for mean in (lowest, highest))
        return Daily(low, high, readings)

    @cached_property
    def mean_temperature(self) -> Daily:
        return self._means("air_temperature")

    @cached_property
    def wet_hours(self) -> Daily:
        """Of the infection days, which run from noon to noon."""
        daily = daily_infection(self.hours, self.timezone)
        daily = daily.reindex((self.start + np.arange(self.days)).astype(object))
        wet = daily["wet_hours"].astype(float).fillna(0).to_numpy()
        missing = daily["missing_hours"].astype(float).fillna(24).to_numpy()
        return Daily(wet, wet + missing, 1.0 * daily["wetness"].notna().to_numpy())

    def _sums(self, name: str, slot: NDArray[np.int64]) -> Daily:
        values = self._values(name)
        known = ~np.isnan(values)
        lowest, highest = (self._add(slot, np.where(known, values, end)) for end in POSSIBLE[name])
        return Daily(lowest, highest, self._add(slot, known))

    def _means(self, name: str) -> Daily:
        lowest, highest, readings = self._sums(name, self.day)
        mean = self._add(self.day, np.nan_to_num(self._values(name))) / np.maximum(readings, 1)
        length = np.maximum(np.bincount(self.day, minlength=self.days), 1)
        enough = readings >= HOURS_FOR_A_MEAN
        low, high = (np.where(enough, mean, total / length) for total in (lowest, highest))
        return Daily(low, high, readings)

    def _values(self, name: str) -> Floats:
        return self.hours[name].to_numpy(float)

    def _add(self, slot: NDArray[np.int64], values: NDArray[np.generic]) -> Floats:
        return np.bincount(slot, values.astype(float), self.days)[: self.days].astype(float)
