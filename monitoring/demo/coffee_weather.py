"""The cooperative's stations: one in a lasting rainy spell, and one in the lee of the ridge."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from monitoring.demo.coffee_plots import CLOUD_RIDGE, LEE_SLOPE
from monitoring.demo.cooperative import SLUG
from monitoring.demo.district import operator
from monitoring.demo.stations import Spot, times_due, top_up
from monitoring.demo.weather import Climate, weather

HISTORY = timedelta(days=120)
ZONE = "America/Costa_Rica"
WET_LEAF_HUMIDITY = 96
SHOWER_HOUR, SHOWER_MM = 21, 2.5
RAINY = Climate(
    "tropical hills",
    sea_level_c=28,
    swing_c=0.7,
    day_heating_c=5,
    night_cooling_c=4,
    cloudiness=0.85,
    dryness_c=1,
    wind_m_s=1.4,
    rain_mm_h=0.7,
)
SHELTERED = replace(RAINY, cloudiness=0.65, dryness_c=6, rain_mm_h=1.2)
RIDGE = Spot(
    "Cloud ridge (synthetic)", CLOUD_RIDGE.longitude, CLOUD_RIDGE.latitude, 1230, 60, zone=ZONE
)
LEE = Spot("Lee slope (synthetic)", LEE_SLOPE.longitude, LEE_SLOPE.latitude, 980, 60, zone=ZONE)
CLIMATES = {RIDGE: RAINY, LEE: SHELTERED}


def top_up_coffee_stations() -> None:
    top_up(operator(SLUG), CLIMATES, readings_since)


def readings_since(spot: Spot, last_at: datetime | None, now: datetime) -> pd.DataFrame | None:
    """Only the ridge has a shower each night, and a leaf wetness sensor."""
    times = times_due(spot, last_at, now, HISTORY)
    if times.empty:
        return None
    frame = weather(spot.place, CLIMATES[spot], times)
    if spot == RIDGE:
        frame["precipitation"] += SHOWER_MM * (times.tz_convert(ZONE).hour == SHOWER_HOUR)
        is_wet = (frame["relative_humidity"] >= WET_LEAF_HUMIDITY) | (frame["precipitation"] > 0.5)
        frame["leaf_wetness"] = np.where(is_wet, 100.0, 0.0)
    return frame
