"""How far parcels' curves lie from their neighbours', by the crop that the neighbours claim."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.distances import SUBDIVISIONS
from parcelwatch.claims.grid import ANY_GAP, resample
from parcelwatch.claims.insight.violins import Violin, violin
from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.places import Places
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import NDVI_SCALE, Series
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.warping import Curves, costs_to_peers

MAX_TARGETS = 200  # with 500 neighbours each


class DistanceViolin(Violin):
    crop: str  # the neighbours' claim; empty where they made none


class Distances(TypedDict):
    """Both lists start with the crop whose median distance is least."""

    parcel_count: int  # from which distances were measured
    euclidean: list[DistanceViolin]
    dtw: list[DistanceViolin]


def distances_by_crop(
    claims: SeasonClaims, rows: NDArray[np.int64], settings: Settings
) -> Distances:
    """From the parcels `rows`, or a seeded sample of 200, to each one's neighbours of any crop.

    Distances are per date, in units of NDVI. Without a DTW band they are raw, as published.
    """
    series = claims.series
    targets = rows[series.counts[rows] >= settings.min_dates]
    if not len(targets):
        return {"parcel_count": 0, "euclidean": [], "dtw": []}
    if len(targets) > MAX_TARGETS:
        targets = np.random.default_rng(0).choice(targets, MAX_TARGETS, replace=False)
    places, curves = Places.of(claims), Curves.of(series, settings)
    index = PeerIndex(places, places.along_route(series.counts > 0), settings)
    peers, costs = costs_to_peers(curves, targets, index.rows, index.neighbourhoods(targets))
    is_raw = settings.dtw_band_days is None
    dtw = costs[peers >= 0].astype(np.float64) / NDVI_SCALE**2
    euclidean = [
        _euclidean(series, target, own[own >= 0], settings, is_raw)
        for target, own in zip(targets, peers, strict=True)
    ]
    crops = claims.crops[peers[peers >= 0]]
    return {
        "parcel_count": len(targets),
        "euclidean": _by_crop(crops, np.concatenate(euclidean)),
        "dtw": _by_crop(crops, dtw if is_raw else np.sqrt(dtw / len(curves.first))),
    }


def _euclidean(
    series: Series, target: int, peers: NDArray[np.int32], settings: Settings, is_raw: bool
) -> NDArray[np.float64]:
    """`euclidean_distance` to many peers at once."""
    own = series.span(target)
    aligned = resample(
        series,
        peers.astype(np.int64),
        series.days[own],
        max_gap_days=ANY_GAP if is_raw else settings.max_gap_days,
        subdivisions=SUBDIVISIONS,
    )
    squares = (aligned.astype(np.float64) / (NDVI_SCALE * SUBDIVISIONS) - series.values[own]) ** 2
    shared = (~np.isnan(squares)).sum(axis=1)
    totals = np.where(shared >= settings.min_dates, np.nansum(squares, axis=1), np.nan)
    return np.sqrt(totals if is_raw else totals / shared)


def _by_crop(crops: NDArray[np.object_], distances: NDArray[np.float64]) -> list[DistanceViolin]:
    known = np.isfinite(distances)
    names, codes = np.unique(crops[known], return_inverse=True)
    distances = distances[known]
    found: list[DistanceViolin] = [
        {"crop": name, **violin(np.sort(distances[codes == code]), log=False)}
        for code, name in enumerate(names)
    ]
    return sorted(found, key=lambda entry: entry["quartiles"][1])
