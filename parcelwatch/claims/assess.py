"""The whole assessment of one season's claims."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.clouds import find_outliers
from parcelwatch.claims.insight import describe_crops
from parcelwatch.claims.markers import find_markers
from parcelwatch.claims.nearest import nearest_peers
from parcelwatch.claims.rank import intra_class_ranks
from parcelwatch.claims.season import PeerBand, SeasonAssessment, SeasonClaims
from parcelwatch.claims.series import Series
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import peer_band, score_similarity
from parcelwatch.claims.verdicts import judge

COLUMNS = (
    "parcel_id",
    "crop",
    "verdict",
    "reason",
    "wrong_probability",
    "suggested_crop",
    "similarity",
    "similarity_percentile",
    "best_hypothesis",
    "intra_class_rank",
    "peer_count",
    "nearest_peers",
    "peer_radius_m",
)

StageProgress = Callable[[str, float], None]


def assess(
    claims: SeasonClaims,
    settings: Settings,
    *,
    until: date | None = None,
    progress: StageProgress | None = None,
) -> SeasonAssessment:
    """Assess every claim from the observations up to and including `until`.

    `progress` is called in the caller's thread, with the name of a stage and the share of that
    stage that is done, from 0 to 1.
    """
    report = progress or (lambda stage, share: None)

    def begin(stage: str) -> Callable[[float], None]:
        report(stage, 0.0)
        return partial(report, stage)

    filtered = begin("Filtering clouds")
    claims, outliers = usable_observations(claims, settings, until)
    filtered(1.0)
    columns, claimed_band, insight = _judge_claims(claims, settings, begin)
    nearest = nearest_peers(claims, settings, progress=begin("Finding the nearest peers"))
    ranks = intra_class_ranks(claims, settings, progress=begin("Ranking within each crop"))
    table = columns.assign(
        parcel_id=claims.parcel_ids,
        crop=claims.crops,
        intra_class_rank=ranks,
        nearest_peers=_id_tuples(claims.parcel_ids, nearest),
    )
    suggested_band = peer_band(claims, table["suggested_crop"].to_numpy(dtype=object), settings)
    return SeasonAssessment(
        table[list(COLUMNS)],
        claims.series,
        claimed_band,
        suggested_band,
        outliers,
        find_markers(claims),
        insight,
    )


def usable_observations(
    claims: SeasonClaims, settings: Settings, until: date | None = None
) -> tuple[SeasonClaims, Series]:
    """The claims with what may be scored, and the outliers that were taken from them."""
    if until is not None:
        spread = None if claims.spread is None else claims.spread.until(until)
        claims = replace(claims, series=claims.series.until(until), spread=spread)
    series = claims.series
    outlying = find_outliers(claims) if settings.filter_clouds else np.zeros(len(series.days), bool)
    return replace(claims, series=series.where(~outlying)), series.where(outlying)


def _judge_claims(
    claims: SeasonClaims, settings: Settings, begin: Callable[[str], Callable[[float], None]]
) -> tuple[pd.DataFrame, PeerBand, Mapping[str, Any]]:
    """All that needs the matrices of parcels by crops, which are large and freed on return."""
    similarity = score_similarity(claims, settings, progress=begin("Comparing with neighbours"))
    judged = begin("Weighing the evidence")
    verdicts = judge(claims, similarity, settings)
    judged(1.0)
    crops_or_none = np.append(similarity.crops, np.array([None]))
    columns = verdicts.assign(
        similarity=similarity.claim_scores.astype(np.float64),
        similarity_percentile=similarity.percentile.astype(np.float64),
        best_hypothesis=pd.Series(crops_or_none[similarity.best_hypothesis], dtype=object),
        peer_count=pd.array(similarity.peer_counts, dtype="Int64"),
        peer_radius_m=similarity.radius_m.astype(np.float64),
    )
    return columns, similarity.claimed_band, describe_crops(similarity)


def _id_tuples(parcel_ids: NDArray[np.object_], rows: NDArray[np.int64]) -> pd.Series:
    counts = (rows >= 0).sum(axis=1).tolist()
    ids = zip(*(parcel_ids[column] for column in rows.T), strict=True)
    return pd.Series([row[:count] for row, count in zip(ids, counts, strict=True)], dtype=object)
