"""How unlike its neighbours each parcel is, under its claim and under every other crop."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.chi_square import CropPeers, Record
from parcelwatch.claims.chunks import Progress, for_each_chunk
from parcelwatch.claims.grid import distinct_days
from parcelwatch.claims.neighbourhoods import PeerIndex
from parcelwatch.claims.places import Places
from parcelwatch.claims.season import PeerBand, SeasonClaims
from parcelwatch.claims.settings import Settings


@dataclass(frozen=True)
class Similarity:
    """`scores` has a row per parcel and a column per crop. A parcel is never its own peer."""

    crops: NDArray[np.object_]  # sorted, without the empty text
    claimed: NDArray[np.int32]  # column of the claim; -1 where nothing was declared
    scores: NDArray[np.float32]  # reduced chi-square; NaN where unscored
    # Per parcel, under its claim; NaN where nothing was declared.
    claim_scores: NDArray[np.float32]
    dates_used: NDArray[np.float32]
    peer_counts: NDArray[np.float32]  # also where they are too few
    radius_m: NDArray[np.float32]  # to the farthest peer; NaN with no peer
    percentile: NDArray[np.float32]
    best_hypothesis: NDArray[np.int32]  # -1 where no crop was scored
    claimed_band: PeerBand


def score_similarity(
    claims: SeasonClaims, settings: Settings, *, progress: Progress | None = None
) -> Similarity:
    """Score every parcel under every crop declared in the season."""
    season = _Season(claims, settings)
    record = Record.blank(claims.series)
    claim_scores, dates_used, peer_counts, radius_m, percentile = np.full(
        (5, len(claims)), np.nan, dtype=np.float32
    )
    similarity = Similarity(
        crops=season.crops,
        claimed=season.claimed,
        scores=np.full((len(claims), len(season.crops)), np.nan, dtype=np.float32, order="F"),
        claim_scores=claim_scores,
        dates_used=dates_used,
        peer_counts=peer_counts,
        radius_m=radius_m,
        percentile=percentile,
        best_hypothesis=np.full(len(claims), -1, dtype=np.int32),
        claimed_band=record.band,
    )
    # What a rival must beat. A scored claim starts at zero, and so wins ties.
    best_gain = np.full(len(claims), -np.inf, dtype=np.float32)

    def score(peers: CropPeers, crop: int, is_claim: bool, targets: NDArray[np.int64]) -> None:
        fit = peers.fit(targets, record, write=is_claim)
        similarity.scores[:, crop][targets] = fit.scores
        if is_claim:
            claim_scores[targets], dates_used[targets] = fit.scores, fit.dates_used
            peer_counts[targets], radius_m[targets] = fit.peer_counts, fit.radius_m
        own = claim_scores[targets]
        on_shared_dates = settings.rank_on_shared_dates and not is_claim
        gain = np.where(
            np.isnan(own), -fit.scores, fit.gains if on_shared_dates else own - fit.scores
        )
        better = gain > best_gain[targets]
        best_gain[targets[better]] = gain[better]
        similarity.best_hypothesis[targets[better]] = crop

    # Claims come first, since each rival is compared with the claim date by date.
    for crop in range(len(season.crops)):
        claimants = season.route[season.claimed_on_route == crop]
        for_each_chunk(partial(score, season.peers(crop), crop, True), claimants)
        similarity.percentile[claimants] = percentiles(
            claim_scores[claimants], min_count=settings.min_percentile_parcels
        )
    for crop in range(len(season.crops)):
        others = season.route[season.claimed_on_route != crop]
        for_each_chunk(partial(score, season.peers(crop), crop, False), others)
        if progress:
            progress((crop + 1) / len(season.crops))
    return similarity


def peer_band(claims: SeasonClaims, crops: NDArray[np.object_], settings: Settings) -> PeerBand:
    """The band of each parcel's peers that claim its entry in `crops`, which may be None."""
    season = _Season(claims, settings)
    record = Record.blank(claims.series)
    wanted = pd.Index(season.crops).get_indexer(crops)[season.route]
    for crop in np.unique(wanted[wanted >= 0]):
        fit = partial(season.peers(crop).fit, record=record, write=True)
        for_each_chunk(fit, season.route[wanted == crop])
    return record.band


def percentiles(scores: NDArray[np.float32], *, min_count: int = 1) -> NDArray[np.float64]:
    """The percentage of known scores strictly below each, given at least `min_count` of them."""
    known = ~np.isnan(scores)
    ranked = np.sort(scores[known])
    percent = np.full(len(scores), np.nan)
    if len(ranked) >= min_count:
        percent[known] = 100 * np.searchsorted(ranked, scores[known]) / len(ranked)
    return percent


class _Season:
    """What all hypotheses of a season share."""

    def __init__(self, claims: SeasonClaims, settings: Settings) -> None:
        self._series = claims.series
        self._settings = settings
        self._days = distinct_days(claims.series)
        self._places = Places.of(claims)
        codes, self.crops = pd.factorize(
            np.where(claims.crops == "", np.nan, claims.crops), sort=True
        )
        self.claimed = codes.astype(np.int32)
        self.route = self._places.route
        self.claimed_on_route = self.claimed[self.route]
        self._observed_on_route = claims.series.counts[self.route] > 0

    def peers(self, crop: int) -> CropPeers:
        rows = self.route[(self.claimed_on_route == crop) & self._observed_on_route]
        index = PeerIndex(self._places, rows, self._settings)
        return CropPeers(index, self._series, self._days, self._settings)
