"""Turns the time on a local clock into UTC, across daylight saving."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from parcelwatch.readers.loggers.stamps import Seconds
from parcelwatch.readers.report import Mask, Report, Rows, quoted
from parcelwatch.weather.times import DAY_S, HOUR_S

OFFSET = re.compile(r"(?:UTC|GMT)?\s*(?:([+-])(0?\d|1[0-4])(?::?([0-5]\d))?)?|Z", re.IGNORECASE)
ASK = "give --timezone, such as Europe/Rome, UTC, or +01:00 for a clock that never changes"


def zone_named(name: str, report: Report) -> tzinfo:
    if found := OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise report.refuse(f"the time zone {quoted(name)} is unknown; {ASK}") from None


def typed_to_utc(
    clock: Seconds, offset: Seconds, rows: Rows, zone_name: str | None, report: Report
) -> Seconds:
    """Times that people typed: they follow no rhythm that could settle a repeated hour."""
    seconds, local = clock - offset, ~np.isnan(clock) & np.isnan(offset)
    if local.any():
        if not zone_name:
            raise report.refuse(f"the time has no time zone; {ASK}", int(rows[local][0]))
        zone = zone_named(zone_name, report)
        summer, winter = (_localised(clock[local], zone, summer=flag) for flag in (True, False))
        cause = f"the time does not occur exactly once in {zone}; write it with its offset"
        report.errors(rows[local], summer != winter, cause)
        seconds[local] = summer
    report.raise_errors()
    return seconds


def to_utc(clock: Seconds, series: Rows, rows: Rows, zone: tzinfo, report: Report) -> Seconds:
    """`series` numbers the sensors that share the file. NaN marks a reported time."""
    summer, winter = (_localised(clock, zone, summer=flag) for flag in (True, False))
    early, late = np.minimum(summer, winter), np.maximum(summer, winter)
    missing, twice = np.isnan(early), early < late
    if not missing.any() and not twice.any():
        return early
    times = np.unique(clock)
    step = float(np.median(np.diff(times))) if len(times) > 1 else DAY_S
    second, settled = _second_pass(clock, series, twice, step)
    if not settled.any() and step < DAY_S and len(set(clock[missing])) * step >= HOUR_S:
        moment = pd.Timestamp(clock[missing][0] - DAY_S, unit="s").to_pydatetime()
        standard = zone.utcoffset(moment) or timedelta()
        report.warn(
            f"the clock runs on through the hour that {zone} skips, so all times are read as "
            f"standard time, {timezone(standard)}; if it stays on summer time, give that offset",
            int(rows[missing][0]),
        )
        return clock - standard.total_seconds()
    skips_an_hour = (np.diff((clock - early)[~missing][np.argsort(clock[~missing])]) > 0).any()
    runs_through = len(set(clock[twice])) * step >= HOUR_S and times[-1] > clock[twice].max()
    if runs_through and step <= HOUR_S and not settled.any() and not skips_an_hour:
        raise report.refuse(
            f"the hour that {zone} repeats comes only once, so the clock may not follow daylight "
            "saving; give its fixed offset, as in --timezone +01:00",
            int(rows[twice][0]),
        )
    for marked, cause in (
        (missing, f"the time does not exist in {zone}"),
        (twice & ~settled, f"the time occurs twice in {zone}, and the rows do not tell which"),
    ):
        report.warn_rows(rows, marked, f"{cause}; the row is left out")
    return np.where(twice & ~settled, np.nan, np.where(second, late, early))


def _localised(clock: Seconds, zone: tzinfo, *, summer: bool) -> Seconds:
    local = pd.DatetimeIndex(clock.astype("int64").astype("datetime64[s]"))
    moments = local.tz_localize(zone, ambiguous=np.full(len(clock), summer), nonexistent="NaT")
    return np.where(moments.isna(), np.nan, moments.tz_convert(None).to_numpy().astype("int64"))


def _second_pass(clock: Seconds, series: Rows, twice: Mask, step: float) -> tuple[Mask, Mask]:
    """The rows after the clock went back, and the rows of hours in which it is seen to."""
    second, settled = np.zeros((2, len(clock)), bool)
    places = np.flatnonzero(twice)[:: -1 if np.sign(np.diff(clock)).sum() < 0 else 1]
    for _, hour in pd.Series(places).groupby([series[places], clock[places] // DAY_S]):
        at = hour.to_numpy()
        moves = np.diff(clock[at], prepend=-np.inf)
        back = moves < 0 if (moves < 0).any() or step < HOUR_S else moves == 0
        if back.sum() == 1:
            second[at], settled[at] = np.cumsum(back) > 0, True
    return second, settled
