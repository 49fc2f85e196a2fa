"""How unlike its neighbours each parcel is, under its claim and under every other crop."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.chi_square import CropPeers, Record
from parcelwatch.claims.chunks import Progress, for_each_chunk
from parcelwatch.claims.grid import distinct_days
from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.places import Places
from parcelwatch.claims.season import PeerBand, SeasonClaims, crop_codes
from parcelwatch.claims.settings import Settings


@dataclass(frozen=True)
class Similarity:
    """`scores` has a row per parcel and a column per crop. A parcel is never its own peer."""

    crops: NDArray[np.object_]  # sorted, without the empty text
    claimed: NDArray[np.int32]  # column of the claim; -1 where nothing was declared
    scores: NDArray[np.float32]  # reduced chi-square; NaN where unscored
    best_hypothesis: NDArray[np.int32]  # -1 where no crop was scored
    # Per parcel, under its claim; NaN where nothing was declared.
    claim_scores: NDArray[np.float32]
    dates_used: NDArray[np.float32]
    peer_counts: NDArray[np.float32]  # also where they are too few
    radius_m: NDArray[np.float32]  # to the farthest peer; NaN with no peer

    @classmethod
    def unknown(cls, crops: NDArray[np.object_], claimed: NDArray[np.int32]) -> Self:
        scores = np.full((len(claimed), len(crops)), np.nan, dtype=np.float32, order="F")
        under_claim = np.full((4, len(claimed)), np.nan, dtype=np.float32)
        return cls(crops, claimed, scores, np.full_like(claimed, -1), *under_claim)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The parcels of all parts in turn, under all their crops."""
        crops = np.unique(np.concatenate([part.crops for part in parts]))
        whole = cls.unknown(crops, np.empty(sum(len(part.claimed) for part in parts), np.int32))
        start = 0
        for part in parts:
            rows, columns = slice(start, start + len(part.claimed)), crops.searchsorted(part.crops)
            whole.scores[rows, columns] = part.scores
            for name in ("claimed", "best_hypothesis"):
                getattr(whole, name)[rows] = np.append(columns, -1)[getattr(part, name)]
            for name in ("claim_scores", "dates_used", "peer_counts", "radius_m"):
                getattr(whole, name)[rows] = getattr(part, name)
            start = rows.stop
        return whole

    def take(self, rows: NDArray[np.int64]) -> Self:
        by_parcel = (getattr(self, field.name)[rows] for field in fields(self)[1:])
        return type(self)(self.crops, *by_parcel)


def score_similarity(
    claims: SeasonClaims,
    settings: Settings,
    *,
    rows: NDArray[np.int64] | None = None,
    progress: Progress | None = None,
) -> Similarity:
    """Score every parcel, or only `rows`, under every crop that is declared."""
    season = _Season(claims, settings)
    record = Record.blank(claims.series)
    similarity = Similarity.unknown(season.crops, season.claimed)
    # What a rival must beat. A scored claim starts at zero, and so wins ties.
    best_gain = np.full(len(claims), -np.inf, dtype=np.float32)

    def score(peers: CropPeers, crop: int, is_claim: bool, targets: NDArray[np.int64]) -> None:
        fit = peers.fit(targets, record, write=is_claim)
        similarity.scores[:, crop][targets] = fit.scores
        if is_claim:
            similarity.claim_scores[targets] = fit.scores
            similarity.dates_used[targets] = fit.dates_used
            similarity.peer_counts[targets] = fit.peer_counts
            similarity.radius_m[targets] = fit.radius_m
        own = similarity.claim_scores[targets]
        on_shared_dates = settings.rank_on_shared_dates and not is_claim
        gain = np.where(
            np.isnan(own), -fit.scores, fit.gains if on_shared_dates else own - fit.scores
        )
        better = gain > best_gain[targets]
        best_gain[targets[better]] = gain[better]
        similarity.best_hypothesis[targets[better]] = crop

    route = season.places.visiting(rows)
    claimed = season.claimed[route]
    # Claims come first, since each rival is compared with the claim date by date.
    for crop in np.unique(claimed[claimed >= 0]):
        for_each_chunk(partial(score, season.peers(crop), crop, True), route[claimed == crop])
    for crop in range(len(season.crops)):
        for_each_chunk(partial(score, season.peers(crop), crop, False), route[claimed != crop])
        if progress:
            progress((crop + 1) / len(season.crops))
    return similarity if rows is None else similarity.take(rows)


def peer_band(
    claims: SeasonClaims,
    crops: NDArray[np.object_],
    settings: Settings,
    *,
    rows: NDArray[np.int64] | None = None,
) -> PeerBand:
    """For every parcel, or only `rows`, the band of the peers that claim its entry in `crops`.

    An entry may be None.
    """
    season = _Season(claims, settings)
    record = Record.blank(claims.series)
    rows = np.arange(len(claims)) if rows is None else rows
    wanted = np.full(len(claims), -1)
    wanted[rows] = pd.Index(season.crops).get_indexer(crops)
    for crop in np.unique(wanted[wanted >= 0]):
        fit = partial(season.peers(crop).fit, record=record, write=True)
        for_each_chunk(fit, season.places.along_route(wanted == crop))
    _, observations = claims.series.locate(rows)
    return PeerBand(record.band.mean[observations], record.band.std[observations])


class _Season:
    """What all hypotheses of a season share."""

    def __init__(self, claims: SeasonClaims, settings: Settings) -> None:
        self._series = claims.series
        self._settings = settings
        self._days = distinct_days(claims.series)
        self.places = Places.of(claims)
        self.claimed, self.crops = crop_codes(claims.crops)
        self._observed = self.places.along_route(claims.series.counts > 0)
        self._observed_claims = self.claimed[self._observed]

    def peers(self, crop: int) -> CropPeers:
        rows = self._observed[self._observed_claims == crop]
        index = PeerIndex(self.places, rows, self._settings)
        return CropPeers(index, self._series, self._days, self._settings)
