"""What is known at a scouting visit, and the later visit that it is asked to predict."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from parcelwatch.rust.infection import days_between

SHORTEST_DAYS, LONGEST_DAYS, USUAL_DAYS = 14, 45, 28
NEIGHBOUR_DAYS = 14
KEYS = ["parcel", "date", "incidence"]
HISTORY = ["level", "level_squared", "trend", "above_neighbours", "neighbours_trend"]
SEASON = ["season_sine", "season_cosine"]
WINDOWS = {
    "infection_30": ("index", 30),
    "infection_60": ("index", 60),
    "rain_mm_14": ("rain_mm", 14),
    "rain_mm_30": ("rain_mm", 30),
    "min_c_14": ("min_c", 14),
    "max_c_14": ("max_c", 14),
}
SHARE_NEEDED = 0.8


def visit_features(daily: pd.DataFrame | None, day: date) -> dict[str, float]:
    """Daily means over the days before the visit; NaN where over a fifth of them is unknown."""
    features = dict.fromkeys(WINDOWS, np.nan)
    if daily is None or daily.empty:
        return features
    low, high = daily["index_low"], daily["index_high"]
    daily = daily.assign(index=((low + high) / 2).where(high - low <= 0.5))
    for name, (column, days) in WINDOWS.items():
        values = days_between(daily, day - timedelta(days), day)[column]
        if values.count() >= SHARE_NEEDED * days:
            features[name] = float(values.mean())
    return features


def tidy(visits: pd.DataFrame) -> pd.DataFrame:
    """The keys in plain types, and every other column as numbers."""
    numbers = visits.drop(columns=KEYS, errors="ignore").apply(pd.to_numeric, errors="coerce")
    keys = visits.reindex(columns=KEYS)
    # The prefix keeps a site attribute's key apart from the learner's own columns.
    return (
        numbers.astype(float)
        .add_prefix("given_")
        .assign(
            parcel=keys["parcel"].astype(str),
            date=pd.to_datetime(keys["date"]).dt.normalize().dt.as_unit("s"),
            incidence=keys["incidence"].astype(float),
        )
    )


def one_a_day(visits: pd.DataFrame) -> pd.DataFrame:
    """In time order, with a parcel's counts of one day averaged."""
    return visits.dropna(subset=KEYS).groupby(["date", "parcel"], as_index=False).mean()


def stretch(incidence: np.ndarray) -> np.ndarray:
    """The angular scale, on which a count's sampling error is the same at every incidence."""
    return np.arcsin(np.sqrt(incidence / 100))


def with_history(visits: pd.DataFrame) -> pd.DataFrame:
    """Adds HISTORY and SEASON to `one_a_day`'s rows, from that day's and earlier visits."""
    visits = visits.assign(level=stretch(visits["incidence"].to_numpy()))
    earlier = _matched(visits, "backward")
    days = (visits["date"] - earlier["date"]).dt.days
    visits["trend"] = (visits["level"] - earlier["level"]) * USUAL_DAYS / days
    by_day = visits.groupby("date")[["level", "trend"]]
    window = f"{NEIGHBOUR_DAYS}D"
    means = by_day.sum().rolling(window).sum() / by_day.count().rolling(window).sum()
    around = means.reindex(visits["date"]).set_axis(visits.index)
    angle = 2 * np.pi * visits["date"].dt.day_of_year / 365.25
    return visits.assign(
        level_squared=(visits["level"] - np.pi / 4) ** 2,
        above_neighbours=visits["level"] - around["level"],
        neighbours_trend=around["trend"],
        season_sine=np.sin(angle),
        season_cosine=np.cos(angle),
    )


def paired(visits: pd.DataFrame) -> pd.DataFrame:
    """The visits that have an outcome: the parcel's first visit 14 to 45 days later."""
    later = _matched(visits, "forward")
    pairs = visits.assign(
        outcome=later["incidence"],
        outcome_date=later["date"],
        horizon_days=(later["date"] - visits["date"]).dt.days,
    )
    return pairs.dropna(subset="outcome").reset_index(drop=True)


def _matched(visits: pd.DataFrame, direction: str) -> pd.DataFrame:
    """For each visit, the parcel's nearest one 14 to 45 days away in that direction."""
    step = np.timedelta64(SHORTEST_DAYS if direction == "forward" else -SHORTEST_DAYS, "D")
    codes = pd.factorize(visits["parcel"])[0]
    return pd.merge_asof(
        pd.DataFrame({"parcel": codes, "at": visits["date"] + step}),
        visits[[*KEYS, "level"]].assign(parcel=codes),
        left_on="at",
        right_on="date",
        by="parcel",
        direction="forward" if direction == "forward" else "backward",
        tolerance=timedelta(LONGEST_DAYS - SHORTEST_DAYS),
    )
