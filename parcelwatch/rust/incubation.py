"""When an infection should show on the leaves (Moraes et al. 1976)."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from operator import attrgetter
from typing import NamedTuple

import pandas as pd

from parcelwatch.rust.infection import days_between

DAYS_AVERAGED, DAYS_NEEDED = 30, 24
SHORTEST_DAYS, LONGEST_DAYS = 18, 65
DAYS_STILL_NEWS = 7
REMEMBERED = timedelta(LONGEST_DAYS + DAYS_STILL_NEWS)


class Symptoms(NamedTuple):
    infected_on: date
    expected_on: date
    clamped: bool  # the equation's days lay outside what has been observed


def incubation_days(max_c: float, min_c: float) -> float:
    """From the means of the daily highest and lowest temperatures."""
    return 103.01 - 0.98 * max_c - 2.10 * min_c


def expected_symptoms(daily: pd.DataFrame, *, today: date) -> Symptoms | None:
    """For the earliest infection day whose symptoms are still ahead or under a week old."""
    return symptoms_by_day(daily, [today])[0]


def symptoms_by_day(daily: pd.DataFrame, days: Sequence[date]) -> list[Symptoms | None]:
    """`expected_symptoms` of each of the ascending `days`."""
    every = list(_of_infections(daily, days[0] - REMEMBERED, days[-1]))
    infected_on = attrgetter("infected_on")

    def earliest(today: date) -> Symptoms | None:
        first = bisect_left(every, today - REMEMBERED, key=infected_on)
        recent = every[first : bisect_right(every, today, key=infected_on)]
        news = (each for each in recent if (today - each.expected_on).days < DAYS_STILL_NEWS)
        return next(news, None)

    return [earliest(today) for today in days]


def _of_infections(daily: pd.DataFrame, oldest: date, newest: date) -> Iterator[Symptoms]:
    recent = days_between(daily, oldest, newest + timedelta(1))
    extremes = daily[["max_c", "min_c"]].dropna()
    dates, extremes_c = extremes.index.to_numpy(), extremes.to_numpy()
    for day in recent.index[recent["infection_day"].eq(True)]:
        first, stop = dates.searchsorted([day - timedelta(DAYS_AVERAGED), day])
        if stop - first < DAYS_NEEDED:
            continue
        days = incubation_days(*extremes_c[first:stop].mean(axis=0))
        expected_on = day + timedelta(round(min(max(days, SHORTEST_DAYS), LONGEST_DAYS)))
        yield Symptoms(day, expected_on, not SHORTEST_DAYS <= days <= LONGEST_DAYS)
