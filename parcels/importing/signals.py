"""Merges observations into the stored series. A new value for a date replaces the old one."""

from datetime import date

import numpy as np
import pandas as pd
from django.db import connection
from numpy.typing import NDArray

from core import bulk
from core.actors import Actor
from parcels.importing.outcome import Outcome
from parcels.models import Parcel, Season, Signal
from parcels.packing import pack_series, unpack_series
from parcelwatch.claims.series import Series, offsets_from_counts
from parcelwatch.errors import InputError
from parcelwatch.readers.signals import SignalTable
from parcelwatch.season_split import split_by_season
from parcelwatch.seasons import parse_season_start

PARCELS_PER_BATCH = 50_000

UPSERT = """
    INSERT INTO parcels_signal (parcel_id, kind, observations)
    SELECT parcel_id, %s, observations FROM incoming
    ON CONFLICT (parcel_id, kind) DO UPDATE SET observations = excluded.observations
"""


def store_signals(actor: Actor, table: SignalTable) -> Outcome:
    organisation = actor.organisation
    parcels = Parcel.objects.visible_to(actor).values_list("pk", "parcel_id", "season__year")
    register = pd.DataFrame(bulk.read_rows(parcels), columns=["pk", "parcel_id", "season"])
    if register.empty:
        raise InputError(table.name, f"{organisation} has no parcels yet; import them first")
    table.require_known(register["parcel_id"])
    register["season"] = register["season"].astype("Int64").replace(Season.UNDATED, pd.NA)
    seasons = {season.year or None: season for season in organisation.seasons.all()}
    start = organisation.season_start
    parts = split_by_season(
        register,
        table,
        season_start=parse_season_start(start) if start else None,
        observed_earlier={
            year: (season.first_observed, season.last_observed)
            for year, season in seasons.items()
            if season.first_observed and season.last_observed
        },
    )
    outcome = Outcome(list(table.warnings))
    for part in parts:
        small = part.rows["pk"][part.rows["parcel_id"].isin(table.too_small)].tolist()
        if Parcel.objects.filter(pk__in=bulk.one_of(small), too_small=False).update(too_small=True):
            outcome.changed_seasons.add(seasons[part.year])
        if len(part.series.days):
            season = seasons[part.year]
            pks = part.rows["pk"].to_numpy()
            added, changed = store_series(pks, part.series, Signal.NDVI)
            outcome.add(season, rows=len(part.series.days), added=added, changed=changed)
            if part.spread is not None and any(store_series(pks, part.spread, Signal.NDVI_STD)):
                outcome.changed_seasons.add(season)
            note_observed(season, part.series)
    bulk.refresh_statistics(Signal)
    return outcome


def store_series(parcel_pks: NDArray[np.int64], new: Series, kind: str) -> tuple[int, int]:
    """Returns how many observations were added, and how many changed their value."""
    added = changed = 0
    for start in range(0, len(new), PARCELS_PER_BATCH):
        batch = slice(start, start + PARCELS_PER_BATCH)
        batch_added, batch_changed = _merge(parcel_pks[batch].tolist(), _part(new, batch), kind)
        added, changed = added + batch_added, changed + batch_changed
    return added, changed


def erase_day(parcel_pks: list[int], day: date) -> None:
    for start in range(0, len(parcel_pks), PARCELS_PER_BATCH):
        batch = bulk.one_of(parcel_pks[start : start + PARCELS_PER_BATCH])
        for kind in Signal.NDVI, Signal.NDVI_STD, Signal.PIXELS:
            signals = Signal.objects.filter(kind=kind, parcel__in=batch)
            stored = dict(bulk.read_rows(signals.values_list("parcel_id", "observations")))
            series = unpack_series(list(stored.values()))
            kept = series.where(series.days != np.datetime64(day, "D").astype(int))
            _replace(list(stored), kept, kind, stored)


def note_observed(season: Season, new: Series) -> None:
    ends: list[date] = np.array([new.days.min(), new.days.max()], "datetime64[D]").tolist()
    season.first_observed = min(ends[0], season.first_observed or date.max)
    season.last_observed = max(ends[1], season.last_observed or date.min)
    season.save(update_fields=["first_observed", "last_observed"])


def _merge(parcel_pks: list[int], new: Series, kind: str) -> tuple[int, int]:
    signals = Signal.objects.filter(kind=kind, parcel__in=bulk.one_of(parcel_pks))
    stored = dict(bulk.read_rows(signals.values_list("parcel_id", "observations")))
    old = unpack_series([stored.get(pk) for pk in parcel_pks])
    merged, changed = _updated(old, new)
    _replace(parcel_pks, merged, kind, stored)
    return len(merged.days) - len(old.days), changed


def _replace(parcel_pks: list[int], series: Series, kind: str, stored: dict[int, bytes]) -> None:
    packed = zip(parcel_pks, pack_series(series), strict=True)
    differing = (row for row in packed if row[1] != stored.get(row[0], b""))
    columns = {"parcel_id": "int8", "observations": "bytea"}
    with bulk.staged("incoming", columns, differing), connection.cursor() as cursor:
        cursor.execute(UPSERT, [kind])


def _part(series: Series, parcels: slice) -> Series:
    offsets = series.offsets[parcels.start : parcels.stop + 1]
    span = slice(offsets[0], offsets[-1])
    return Series(offsets - offsets[0], series.days[span], series.values[span])


def _updated(old: Series, new: Series) -> tuple[Series, int]:
    """Both series in one, and the number of values that `new` changed."""
    owner = np.concatenate([np.repeat(np.arange(len(s)), s.counts) for s in (old, new)])
    days, values = np.concatenate([old.days, new.days]), np.concatenate([old.values, new.values])
    key = (owner << 32) + days
    order = np.argsort(key, kind="stable")
    replaced = np.append(np.diff(key[order]) == 0, False)[: len(order)]
    changed = np.count_nonzero(replaced[:-1] & (np.diff(values[order]) != 0))
    kept = order[~replaced]
    offsets = offsets_from_counts(np.bincount(owner[kept], minlength=len(old)))
    return Series(offsets, days[kept], values[kept]), int(changed)
