"""Deals a table of signals out to the seasons in which its parcels are claimed."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from parcelwatch.claims.series import Series, offsets_from_counts
from parcelwatch.readers.report import Report
from parcelwatch.readers.signals import SignalTable
from parcelwatch.seasons import LONGEST_SEASON, Window, infer_windows

PACKING_PASSES = 8

Span = tuple[date, date]


@dataclass(frozen=True)
class SeasonSignals:
    year: int | None
    rows: pd.DataFrame  # the season's part of the register, sorted by id
    series: Series  # one for each of those rows
    spread: Series | None = None  # of `ndvi_std`, if the signals have it


def split_by_season(
    register: pd.DataFrame,
    signals: SignalTable,
    *,
    season_start: tuple[int, int] | None = None,
    observed_earlier: Mapping[int | None, Span] | None = None,
) -> list[SeasonSignals]:
    """`register` has parcel_id and season, which is filled in everywhere or nowhere.

    `observed_earlier` gives the dates of signals that came in other files, so that a season
    which arrives in parts is cut like a whole one. Observations that belong to no season add
    a warning to `signals`.
    """
    ids = signals.frame["parcel_id"].array
    dates = signals.frame["date"].to_numpy()
    measures = [
        signals.frame[name].to_numpy() for name in ("ndvi", "ndvi_std") if name in signals.frame
    ]
    windows = _windows(register, signals, season_start, observed_earlier or {})
    used = np.zeros(len(dates), bool)
    seasons = []
    for season, group in register.groupby("season", dropna=False):
        rows = group.iloc[np.argsort(group["parcel_id"].to_numpy(object))]
        position = pd.Index(rows["parcel_id"]).get_indexer(ids.categories).astype(np.int32)
        owner = position[ids.codes]
        inside = owner >= 0
        if window := windows.get(_year(season)):
            inside &= (dates >= np.datetime64(window.start)) & (dates <= np.datetime64(window.end))
        used |= inside
        owner[~inside] = -1
        series = (_packed(owner, dates, values, len(rows)) for values in measures)
        seasons.append(SeasonSignals(_year(season), rows, *series))
    if not used.all():
        _report_unused(signals, used, windows)
    return seasons


def _packed(owner: np.ndarray, dates: np.ndarray, values: np.ndarray, count: int) -> Series:
    """A share of the parcels at a time, as sorting takes several times the memory of its result."""
    parts, step = [], count // PACKING_PASSES + 1
    for first in range(0, count, step):
        size = min(step, count - first)
        own = np.flatnonzero((owner >= first) & (owner < first + size))
        parts.append(
            Series.from_observations(owner[own] - first, dates[own], values[own], parcel_count=size)
        )
    return Series(
        offsets_from_counts(np.concatenate([part.counts for part in parts])),
        np.concatenate([part.days for part in parts]),
        np.concatenate([part.values for part in parts]),
    )


def _year(season: float) -> int | None:
    return None if pd.isna(season) else int(season)


def _windows(
    register: pd.DataFrame,
    signals: SignalTable,
    season_start: tuple[int, int] | None,
    observed_earlier: Mapping[int | None, Span],
) -> Mapping[int | None, Window]:
    """The dates of each season that has observations."""
    spans = signals.frame.groupby("parcel_id", observed=True)["date"].agg(["min", "max"])
    spans = register[["parcel_id", "season"]].join(spans, on="parcel_id", how="inner")
    dated = {}
    for season, group in spans.groupby("season", dropna=False):
        year = _year(season)
        ends = group["min"].min().date(), group["max"].max().date(), *observed_earlier.get(year, ())
        first, last = min(ends), max(ends)
        if year is not None:
            dated[year] = first, last
        elif last - first <= LONGEST_SEASON:
            return {None: Window(first, last)}
        else:
            raise Report(signals.name).refuse(
                f"the signals run from {first} to {last}, and the claims name no season; "
                "give the parcels a column 'season' with the harvest year, or give --season"
            )
    shared = not register["parcel_id"].is_unique
    return dict(infer_windows(dated, shared_parcels=shared, season_start=season_start).items())


def _report_unused(
    signals: SignalTable, used: np.ndarray, windows: Mapping[int | None, Window]
) -> None:
    report = Report(signals.name)
    spans = "; ".join(f"{year}: {w.start} to {w.end}" for year, w in windows.items())
    advice = "check the parcels' season, or give --season-start"
    if not used.any():
        raise report.refuse(f"no observation falls in its parcel's season ({spans}); {advice}")
    report.warn(
        f"observations outside their parcel's seasons ({spans}) are not used "
        f"({(~used).sum():,} in all); {advice}",
        int(signals.frame["row"].iloc[used.argmin()]),
    )
    signals.warnings.extend(report.warnings)
