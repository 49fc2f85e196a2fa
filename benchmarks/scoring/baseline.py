"""The default scores and nearest peers from scipy's k-d tree, numpy and dtaidistance's C code.

It shares no scoring code with Parcelwatch. Sums over peers are one sparse product, neighbouring
targets are handled together, and DTW gives up on a pair once it cannot be among the nearest.
"""

import multiprocessing
import os
from typing import NamedTuple

import numpy as np
from dtaidistance import dtw_cc
from numpy.typing import NDArray
from pyproj import Transformer
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from parcelwatch.claims.settings import Settings

SETTINGS = Settings()
NDVI_UNITS = 10_000
TARGETS_PER_TASK = 250
SAMPLE_RUN = 50
FIRST_WARPED = 64  # these neighbours set the bound at which the others are given up

Floats, Rows = NDArray[np.float64], NDArray[np.intp]


class Register(NamedTuple):
    crops: NDArray[np.object_]
    longitude: Floats
    latitude: Floats
    altitude_m: Floats
    days: NDArray[np.integer]
    ndvi: NDArray[np.floating]  # a row per parcel and a column per day; NaN for a gap


class Scored(NamedTuple):
    """A row per target."""

    scores: Floats  # a column per crop, in sorted order
    best_hypothesis: Rows
    nearest: Rows  # padded with -1


class Baseline:
    """Building it is the work done once per register; `score` is the work done per parcel."""

    def __init__(self, register: Register) -> None:
        steps = np.unique(np.diff(register.days))
        if len(steps) != 1:
            raise ValueError("dtaidistance's band counts steps, so dates must be evenly spaced")
        self._window = int(SETTINGS.dtw_band_days // steps[0]) + 1
        self.crops, self.claimed = np.unique(register.crops.astype(str), return_inverse=True)
        to_earth_centred = Transformer.from_crs(4979, 4978, always_xy=True)
        ground = register.longitude, register.latitude, np.zeros(len(self.claimed))
        self._points = np.column_stack(to_earth_centred.transform(*ground))
        self._altitude_m = register.altitude_m
        self._units = np.rint(register.ndvi.astype(np.float64) * NDVI_UNITS)
        filled, bridged = _interpolate(self._units, register.days)
        self.curves = np.rint(filled)
        dates = np.isfinite(self._units).sum(axis=1)
        self._warpable = dates >= SETTINGS.min_dates
        self.order = KDTree(self._points).indices  # neighbours together
        self._observed = self.order[dates[self.order] > 0]
        self._any_crop = KDTree(self._points[self._observed])
        self._by_crop = []
        for crop in range(len(self.crops)):
            rows = self._observed[self.claimed[self._observed] == crop]
            values = np.where(bridged[rows], filled[rows], 0)
            moments = np.hstack([bridged[rows], values, values**2])
            self._by_crop.append((rows, KDTree(self._points[rows]), moments))

    def targets(self, sample: int | None) -> Rows:
        """All parcels, or random runs of neighbours, which keep the caches as warm as all do."""
        if sample is None or sample >= len(self.order):
            return self.order
        runs = np.array_split(self.order, len(self.order) // SAMPLE_RUN)
        drawn = np.random.default_rng(0).choice(len(runs), -(-sample // SAMPLE_RUN), replace=False)
        return np.concatenate([runs[run] for run in np.sort(drawn)])

    def score(self, targets: Rows) -> Scored:
        """In a process per core, because dtaidistance holds the interpreter's lock."""
        tasks = np.array_split(targets, -(-len(targets) // TARGETS_PER_TASK))
        cores = len(os.sched_getaffinity(0))
        with multiprocessing.get_context("fork").Pool(cores, _inherited.append, [self]) as pool:
            parts = pool.map(_score_task, tasks, chunksize=1)
        return Scored(*map(np.concatenate, zip(*parts, strict=True)))

    def similarity(self, targets: Rows) -> tuple[Floats, Rows]:
        terms = np.stack([self._terms(targets, *peers) for peers in self._by_crop], axis=1)
        scores, each = _mean_of_enough(terms), np.arange(len(targets))
        claim = self.claimed[targets]
        gains = _mean_of_enough(terms[each, claim][:, None] - terms)
        gains = np.where(np.isnan(scores[each, claim])[:, None], -scores, gains)
        best = np.nan_to_num(gains, nan=-np.inf).argmax(axis=1)
        return scores, np.where(np.isnan(gains[each, best]), -1, best)

    def nearest(self, targets: Rows) -> Rows:
        wanted = SETTINGS.nearest_peer_count
        nearest = np.full((len(targets), wanted), -1)
        neighbours = self._peers(targets, self._observed, self._any_crop)
        for place in np.flatnonzero(self._warpable[targets]):
            rows = self._observed[neighbours.indices[slice(*neighbours.indptr[place : place + 2])]]
            rows = rows[self._warpable[rows]]
            distances = self.distances(targets[place], rows[:FIRST_WARPED])
            if len(rows) > FIRST_WARPED:
                bound = np.partition(distances, wanted - 1)[wanted - 1] + 1
                rest = self.distances(targets[place], rows[FIRST_WARPED:], max_dist=bound)
                distances = np.concatenate([distances, rest])
            best = rows[np.lexsort((rows, distances))[:wanted]]
            nearest[place, : len(best)] = best
        return nearest

    def distances(self, target: int, rows: Rows, **options: float) -> Floats:
        if not len(rows):
            return np.empty(0)
        block = (0, 1), (1, len(rows) + 1)
        curves = self.curves[np.append(target, rows)]
        return np.asarray(dtw_cc.distance_matrix(curves, block, window=self._window, **options))

    def _terms(self, targets: Rows, rows: Rows, tree: KDTree, moments: Floats) -> Floats:
        peers = self._peers(targets, rows, tree)
        count, total, squares = np.hsplit(peers @ moments, 3)
        enough = np.diff(peers.indptr) >= SETTINGS.min_peers
        count = np.where(enough[:, None] & (count >= SETTINGS.min_peers_per_date), count, np.nan)
        variance = (squares - total**2 / count) / (count - 1)
        floor = (SETTINGS.sigma_floor * NDVI_UNITS) ** 2
        return (self._units[targets] - total / count) ** 2 / np.maximum(variance, floor)

    def _peers(self, targets: Rows, rows: Rows, tree: KDTree) -> csr_array:
        """A row per target, with a one for each of `rows` that is its peer."""
        found = self._closest(targets, rows, tree, SETTINGS.max_peers, SETTINGS.radius_m)
        few = (found >= 0).sum(axis=1) < SETTINGS.min_peers
        wider = self._closest(targets[few], rows, tree, SETTINGS.min_peers, SETTINGS.max_radius_m)
        found[few] = -1
        found[few, : SETTINGS.min_peers] = wider
        starts = np.append(0, np.cumsum((found >= 0).sum(axis=1)))
        return csr_array((np.ones(starts[-1]), found[found >= 0], starts), (len(found), len(rows)))

    def _closest(
        self, targets: Rows, rows: Rows, tree: KDTree, wanted: int, radius_m: float
    ) -> NDArray[np.int32]:
        """The tree knows no altitude, so it is asked for more where too few of its answers pass."""
        closest = np.full((len(targets), wanted), -1, np.int32)
        pending, asked = np.arange(len(targets)), wanted + wanted // 20 + 1
        while len(pending) and len(rows):
            own = targets[pending]
            found = tree.query(self._points[own], asked, distance_upper_bound=radius_m)[1]
            exhausted = found[:, -1] == len(rows)
            found = found[:, : (found < len(rows)).any(axis=0).sum()]
            peer = rows.take(found, mode="clip")
            climb_m = abs(self._altitude_m[peer] - self._altitude_m[own, None])
            fit = (found < len(rows)) & (peer != own[:, None])
            fit &= ~(climb_m > SETTINGS.altitude_tolerance_m)
            place = np.cumsum(fit, axis=1) - 1
            line, column = np.nonzero(fit & (place < wanted))
            closest[pending[line], place[line, column]] = found[line, column]
            pending, asked = pending[~exhausted & (fit.sum(axis=1) < wanted)], 2 * asked
        return closest


_inherited: list[Baseline] = []


def _score_task(targets: Rows) -> Scored:
    [baseline] = _inherited
    return Scored(*baseline.similarity(targets), baseline.nearest(targets))


def _interpolate(units: Floats, days: NDArray[np.integer]) -> tuple[Floats, NDArray[np.bool_]]:
    """Linear, with the ends held; and where that bridges no more than the longest allowed gap."""
    seen, columns = ~np.isnan(units), np.arange(len(days))
    before = np.maximum.accumulate(np.where(seen, columns, -1), axis=1)
    after = np.minimum.accumulate(np.where(seen, columns, len(days))[:, ::-1], axis=1)[:, ::-1]
    inside = (before >= 0) & (after < len(days))
    before = np.where(before < 0, after, before).clip(max=len(days) - 1)
    after = np.where(after == len(days), before, after)
    low, high = np.take_along_axis(units, before, 1), np.take_along_axis(units, after, 1)
    gap = days[after] - days[before]
    filled = low + (high - low) * (days - days[before]) / np.maximum(gap, 1)
    return filled, inside & (gap <= SETTINGS.max_gap_days)


def _mean_of_enough(terms: Floats) -> Floats:
    dates = np.isfinite(terms).sum(axis=-1)
    return np.nansum(terms, axis=-1) / np.where(dates >= SETTINGS.min_dates, dates, np.nan)
