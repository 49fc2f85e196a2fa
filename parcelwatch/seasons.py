"""Which dates belong to which season. A season is named by its harvest year."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

LONGEST_SEASON = timedelta(days=490)  # sixteen months: a winter crop, from sowing to stubble
NEW_YEAR = (1, 1)


@dataclass(frozen=True)
class Window:
    """Both ends are included."""

    start: date
    end: date

    def covers(self, first: date, last: date) -> bool:
        return self.start <= first and last <= self.end


def infer_windows(
    observed: Mapping[int, tuple[date, date]],
    *,
    shared_parcels: bool,
    season_start: tuple[int, int] | None = None,
) -> dict[int, Window]:
    """The dates that count for each season.

    `observed` holds, per season, the first and last observation on its parcels, and
    `shared_parcels` says that some parcel is claimed in several seasons. `season_start`, a month
    and day, cuts twelve months. Without it, dates that can only be one season are kept
    whole. The caller reports observations that fall in no window.
    """
    whole = {
        season: Window(first, last)
        for season, (first, last) in observed.items()
        if not (shared_parcels or season_start) and _is_one_season(season, first, last)
    }
    rest = {season: span for season, span in observed.items() if season not in whole}
    start = season_start or _covering_start(rest, shared_parcels)
    return {season: whole.get(season) or twelve_months(season, start) for season in observed}


def twelve_months(season: int, start: tuple[int, int]) -> Window:
    """The year that begins on the month and day `start`, and ends in the season's year."""
    first_year = season if start == NEW_YEAR else season - 1
    return Window(date(first_year, *start), date(first_year + 1, *start) - timedelta(days=1))


def parse_season_start(text: str) -> tuple[int, int]:
    """The month and day of MM-DD. Raises ValueError unless every year has that day."""
    day = datetime.strptime(f"2001-{text.strip()}", "%Y-%m-%d")
    return day.month, day.day


def _is_one_season(season: int, first: date, last: date) -> bool:
    touches = first <= date(season, 12, 31) and last >= date(season - 1, 7, 1)
    return touches and last - first <= LONGEST_SEASON


def _covering_start(
    observed: Mapping[int, tuple[date, date]], shared_parcels: bool
) -> tuple[int, int]:
    """New Year, unless only another month's windows hold every observation; then the latest."""

    def holds_all(start: tuple[int, int]) -> bool:
        windows = {season: twelve_months(season, start) for season in observed}
        if shared_parcels and windows:
            # A shared parcel's dates run through all its seasons.
            together = Window(windows[min(windows)].start, windows[max(windows)].end)
            return all(together.covers(*span) for span in observed.values())
        return all(windows[season].covers(*span) for season, span in observed.items())

    starts = [NEW_YEAR, *((month, 1) for month in range(12, 1, -1))]
    return next(filter(holds_all, starts), NEW_YEAR)
