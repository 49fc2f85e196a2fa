"""What is known at the end of each hour, as numbers to learn from. Nothing here looks ahead."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.frost.forecast import LEADS
from parcelwatch.weather.station import Station
from parcelwatch.weather.sun import sun_elevation
from parcelwatch.weather.variables import TEMPERATURE

Floats = NDArray[np.floating]
PROFILE_DAYS = 7
BRIDGED_HOURS = 3
THERMOMETER = 0


class Features(NamedTuple):
    values: Floats  # a row per hour, with NaN for unknown
    sensor: NDArray[np.int64]  # of each column; a sensor's first column says whether it works
    hour: NDArray[np.int64]  # of the day, in UTC


def earlier(values: Floats, hours: int) -> Floats:
    shifted = np.full(values.shape, np.nan)
    shifted[hours:] = values[: max(len(values) - hours, 0)]
    return shifted


def later(values: Floats) -> Floats:
    """What came at each lead: for targets and scores, never for features."""
    return np.append(values, np.full(len(LEADS), np.nan))[np.arange(len(values))[:, None] + LEADS]


def trailing_sum(values: Floats, hours: int) -> Floats:
    totals = np.cumsum(np.where(np.isnan(values), 0.0, values), axis=0)
    totals[hours:] = totals[hours:] - totals[:-hours]
    return totals


def trailing_mean(values: Floats, hours: int) -> Floats:
    known = trailing_sum(np.isfinite(values).astype(float), hours)
    return trailing_sum(values, hours) / np.where(known > 0, known, np.nan)


def bridged(values: Floats) -> Floats:
    """Carries the last value over short gaps."""
    for _ in range(BRIDGED_HOURS):
        values = np.where(np.isnan(values), earlier(values, 1), values)
    return values


def usual_day(temperature_c: Floats) -> Floats:
    """The past week's mean temperature at this time of day (column 0) and at each lead's."""
    days = np.array([earlier(temperature_c, 24 * day) for day in range(PROFILE_DAYS)])
    known = np.isfinite(days).sum(axis=0)
    usual_c = np.nansum(days, axis=0) / np.where(known > 0, known, np.nan)
    return np.column_stack([earlier(usual_c, 24 - lead) for lead in (0, *LEADS)])


def features(hours: pd.DataFrame, station: Station) -> Features:
    times = pd.DatetimeIndex(hours.index)
    measured = dict(zip(hours.columns, hours.to_numpy(float).T, strict=True))
    temperature_c = bridged(measured[TEMPERATURE])
    middles = pd.date_range(times[0] - pd.Timedelta("30min"), periods=len(times) + 24, freq="h")
    sun = np.sin(
        np.radians(np.asarray(sun_elevation(middles, station.latitude, station.longitude)))
    )
    hour = times.hour.to_numpy(np.int64)
    sensors = [
        _thermometer(temperature_c, measured) + _sky(sun, hour),
        *_other_sensors(temperature_c, measured, np.maximum(sun[: len(times)], 0)),
    ]
    sensor = np.repeat(np.arange(len(sensors)), [len(columns) for columns in sensors])
    values = np.array([column for columns in sensors for column in columns], np.float32).T
    return Features(values, sensor, hour)


def _changes(values: Floats, *spans: int) -> list[Floats]:
    return [values - earlier(values, span) for span in spans]


def _thermometer(now_c: Floats, measured: dict[str, Floats]) -> list[Floats]:
    usual_c = usual_day(now_c)
    anomaly_c = now_c - usual_c[:, 0]
    step_c = now_c - earlier(now_c, 1)
    bend_c = step_c - earlier(step_c, 1)
    below_c = now_c - measured["air_temperature_min"]
    above_c = measured["air_temperature_max"] - now_c
    # The hour's last reading is near whichever extreme the temperature is heading for.
    heading_c = np.tanh(3 * step_c) * (below_c + above_c)
    return [
        now_c,
        *_changes(now_c, 1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 20, 21, 22, 23, 24, 25, 48),
        *(usual_c[:, lead] - usual_c[:, 0] for lead in (1, 2, 3, 4, *range(6, 25, 2))),
        *(anomaly_c, trailing_mean(anomaly_c, 24), bend_c, np.tanh(step_c)),
        *(trailing_mean(np.abs(step_c), span) for span in (3, 12, 24, 72)),
        trailing_mean(np.abs(bend_c), 4),
        *(np.tanh(4 * step_c), np.tanh(bend_c), np.abs(step_c)),
        *(earlier(step_c, 23), earlier(step_c, 47), usual_c[:, 1] - usual_c[:, 0] - step_c),
        *(below_c, above_c, heading_c, earlier(heading_c, 1)),
    ]


def _sky(sun: Floats, hour: NDArray[np.int64]) -> list[Floats]:
    angle, daylight, count = hour * np.pi / 12, np.maximum(sun, 0), len(hour)
    season = trailing_mean(daylight, 24)[24:]
    return [
        *(wave(turns * angle) for wave in (np.sin, np.cos) for turns in (1, 2)),
        sun[:count],
        *(daylight[lead : lead + count] for lead in (0, 1, 2, 3, 6, 12)),
        *(np.tanh(6 * sun[lead : lead + count]) for lead in (0, 1, 2)),
        season,
        # Hills and trees shade a station at hours that move with the season.
        *(np.cos(angle - turn) * (season - 0.25) for turn in (0, np.pi / 2)),
        *(np.exp(-(((sun[1 : 1 + count] - height) / 0.12) ** 2)) for height in (0, 0.15, 0.3)),
    ]


def _other_sensors(now_c: Floats, measured: dict[str, Floats], sun: Floats) -> list[list[Floats]]:
    dew_c, humidity, wind, pressure, soil_c, direction = (
        bridged(measured[name])
        for name in (
            *("dew_point", "relative_humidity", "wind_speed"),
            *("pressure", "soil_temperature", "wind_direction"),
        )
    )
    spread_c, wind = now_c - dew_c, np.log1p(wind)
    # Many loggers leave radiation empty at night.
    light = measured["solar_radiation"]
    has_light = np.isfinite(trailing_mean(light, 24))
    light = bridged(np.where((sun < 0.1) & np.isnan(light) & has_light, 0, light))
    clear = [trailing_mean(light, span) / (trailing_mean(sun, span) + 0.05) for span in (1, 4, 12)]
    rain = measured["precipitation"]
    east, north = (wave(np.radians(direction)) * wind for wave in (np.sin, np.cos))
    return [
        [
            *(spread_c, np.sqrt(np.abs(spread_c)), humidity, trailing_mean(spread_c, 24)),
            *_changes(dew_c, 1, 2, 3, 6, 12, 24),
            *_changes(humidity, 1, 3),
            dew_c - trailing_mean(dew_c, 120),
        ],
        [wind, *_changes(wind, 1, 2), *(trailing_mean(wind, span) for span in (6, 24))],
        [
            *(light, *_changes(light, 1, 2), *clear, *_changes(clear[0], 1)),
            trailing_mean(light, 24) / (trailing_mean(sun, 24) + 0.05),
        ],
        [
            pressure - trailing_mean(pressure, 168),
            *_changes(pressure, 1, 2, 3, 6, 12, 24),
            *_changes(pressure - earlier(pressure, 3), 24),
        ],
        [np.log1p(10 * np.abs(trailing_mean(rain, span))) for span in (24, 6, 1)],
        [soil_c - now_c, *_changes(soil_c, 1, 3, 24)],
        [east, north, trailing_mean(east, 6), trailing_mean(north, 6)],
    ]
