"""All markers of all parcels, packed end to end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parcelwatch.claims.chunks import CHUNK_PARCELS
from parcelwatch.claims.markers.rules import mark_parcels, vote_on_fading
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.series import Series, offsets_from_counts
from parcelwatch.claims.votes import carried_nearby

WEATHER_SHARE = 0.8
MOST_MARKERS_PER_OBSERVATION = 2  # a half each for cuts and bare spells, and less for the rest


@dataclass(frozen=True)
class Markers:
    """Parcel i owns `offsets[i]:offsets[i + 1]`, in date order.

    An event happened between its two days; a state was seen from the first to the last.
    A missing marker is no evidence of the opposite.
    """

    offsets: NDArray[np.int64]
    kinds: NDArray[np.uint8]  # positions in `list(Marker)`
    first_days: NDArray[np.int32]  # since 1970-01-01
    last_days: NDArray[np.int32]


def find_markers(claims: SeasonClaims) -> Markers:
    """`claims.series` must be free of clouds. Spreads count only on the dates it holds."""
    series, spread = claims.series, claims.spread
    if spread is None:
        spread = Series(np.zeros_like(series.offsets), series.days[:0], series.values[:0])
    votes = np.empty(len(series.days), np.uint8)
    vote_on_fading(series.offsets, series.days, series.values, votes)
    all_fade = carried_nearby(claims, votes, share=WEATHER_SHARE)

    counts = np.zeros(len(claims), np.int64)
    chunks = [np.empty((0, 3), np.int32)]
    for start in range(0, len(claims), CHUNK_PARCELS):
        rows, bounds = slice(start, start + CHUNK_PARCELS), slice(start, start + CHUNK_PARCELS + 1)
        offsets = series.offsets[bounds]
        found = np.empty((MOST_MARKERS_PER_OBSERVATION * (offsets[-1] - offsets[0]), 3), np.int32)
        curves = offsets, series.days, series.values, all_fade
        spreads = spread.offsets[bounds], spread.days, spread.values
        latitude = np.array(claims.latitude[rows], np.float64)
        found = found[: mark_parcels(*curves, latitude, *spreads, found, counts[rows])]
        owners = np.repeat(np.arange(len(latitude)), counts[rows])
        chunks.append(found[np.argsort((owners << 32) + found[:, 1], kind="stable")])
    kinds, first_days, last_days = np.concatenate(chunks).T
    return Markers(
        offsets_from_counts(counts), kinds.astype(np.uint8), first_days.copy(), last_days.copy()
    )
