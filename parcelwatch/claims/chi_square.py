"""The reduced chi-square of parcels against their peers of one crop."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.grid import resample
from parcelwatch.claims.intrinsics import prefetch
from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.season import PeerBand
from parcelwatch.claims.series import NDVI_SCALE, Series
from parcelwatch.claims.settings import Settings

# Peer values are whole numbers of this unit, so running sums never drift, whatever the order.
SUBDIVISIONS = 64
UNITS = NDVI_SCALE * SUBDIVISIONS
MIN_VARIANCE = (1e-9 * UNITS) ** 2
VALUES_PER_CACHE_LINE = 16


class Fit(NamedTuple):
    """One value per target."""

    scores: NDArray[np.float32]
    gains: NDArray[np.float32]  # how far the crop lowers the recorded score, on shared dates
    dates_used: NDArray[np.uint16]
    peer_counts: NDArray[np.int64]
    radius_m: NDArray[np.float64]


@dataclass(frozen=True)
class Record:
    """What one hypothesis per parcel gave at each observation; NaN on dates not used."""

    band: PeerBand
    terms: NDArray[np.float32]

    @classmethod
    def blank(cls, series: Series) -> "Record":
        return cls(PeerBand.unknown(series), np.full_like(series.values, np.nan))


class CropPeers:
    """The parcels that claim one crop, aligned to every date of the season."""

    def __init__(
        self, index: PeerIndex, series: Series, days: NDArray[np.int32], settings: Settings
    ) -> None:
        self._index = index
        self._series = series
        self._settings = settings
        self._first_day = int(days[0]) if len(days) else 0
        self._columns = np.zeros(
            int(days.max(initial=self._first_day)) - self._first_day + 1, np.uint32
        )
        self._columns[days - self._first_day] = np.arange(len(days))
        self._table = resample(
            series, index.rows, days, max_gap_days=settings.max_gap_days, subdivisions=SUBDIVISIONS
        )

    def fit(self, targets: NDArray[np.int64], record: Record, *, write: bool) -> Fit:
        """Score `targets`, and either write their record or compare with it."""
        settings, series = self._settings, self._series
        found = self._index.neighbourhoods(targets)
        scores, gains = np.full((2, len(targets)), np.nan, dtype=np.float32)
        dates_used = np.zeros(len(targets), dtype=np.uint16)
        if found.counts.max() >= settings.min_peers:
            _fit(
                self._table,
                (found.offsets, found.changes, found.counts >= settings.min_peers),
                (series.offsets[targets], series.offsets[targets + 1], series.days, series.values),
                (self._first_day, self._columns),
                (max(settings.min_peers_per_date, 2), settings.min_dates),
                float(settings.sigma_floor * UNITS) ** 2,
                (record.terms, record.band.mean, record.band.std),
                write,
                (scores, gains, dates_used),
            )
        return Fit(scores, gains, dates_used, found.counts, found.radius_m)


@njit(cache=True, nogil=True, error_model="numpy")
def _fit(
    table: NDArray[np.float32],
    neighbourhoods: tuple[NDArray, NDArray, NDArray],
    observations: tuple[NDArray, NDArray, NDArray, NDArray],
    calendar: tuple[int, NDArray],
    minimums: tuple[int, int],
    variance_floor: float,
    record: tuple[NDArray, NDArray, NDArray],
    write: bool,
    out: tuple[NDArray, NDArray, NDArray],
) -> None:
    offsets, changes, has_peers = neighbourhoods
    starts, ends, days, values = observations
    first_day, columns = calendar
    min_peers_per_date, min_dates = minimums
    terms, band_mean, band_std = record
    scores, gains, dates_used = out
    dates = table.shape[1]
    sums, moments = np.zeros((3, dates), np.float64), np.zeros((3, dates), np.float64)
    counts, totals, squares = sums[0], sums[1], sums[2]
    means, variances, weights = moments[0], moments[1], moments[2]  # no weight on unusable dates

    for target in range(len(starts)):
        # Neighbours on the ground lie far apart in memory.
        if target + 2 < len(starts):
            last = ends[target + 2] + VALUES_PER_CACHE_LINE - 1
            for at in range(starts[target + 2], last, VALUES_PER_CACHE_LINE):
                prefetch(days, at)
                prefetch(values, at)
                prefetch(terms, at)
        for at in range(offsets[target], offsets[target + 1]):
            change = changes[at]
            sign, peer = (1.0, change) if change >= 0 else (-1.0, ~change)
            for column in range(dates):
                known = table[peer, column] == table[peer, column]
                value = table[peer, column] if known else 0.0
                counts[column] += sign if known else 0.0
                totals[column] += sign * value
                squares[column] += sign * value * value
        if offsets[target] < offsets[target + 1]:
            for column in range(dates):
                count = counts[column]
                variance = (count * squares[column] - totals[column] ** 2) / (count * (count - 1))
                variance = variance if variance > variance_floor else variance_floor
                usable = (count >= min_peers_per_date) & (variance >= MIN_VARIANCE)
                means[column], variances[column] = totals[column] / count, variance
                weights[column] = 1 / variance if usable else 0.0
        if not has_peers[target]:
            continue

        used = shared = 0
        total = gain = 0.0
        for at in range(np.uint64(starts[target]), np.uint64(ends[target])):
            column = columns[np.uint64(days[at] - first_day)]
            if not weights[column]:
                continue
            value = np.rint(values[at] * np.float32(NDVI_SCALE)) * np.float32(SUBDIVISIONS)
            term = np.float32((value - means[column]) ** 2 * weights[column])
            used += 1
            total += term.item()
            if write:
                terms[at] = term
                band_mean[at] = means[column] / UNITS
                band_std[at] = np.sqrt(variances[column]) / UNITS
            elif terms[at] == terms[at]:
                shared += 1
                gain += terms[at] - term
        dates_used[target] = used
        if used >= min_dates:
            scores[target] = total / used
        if shared >= min_dates:
            gains[target] = gain / shared
