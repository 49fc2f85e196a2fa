"""All that is found about the claims of one tile."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.nearest import nearest_peers
from parcelwatch.claims.norms import Norms
from parcelwatch.claims.probability.estimate import estimate_wrong_claims
from parcelwatch.claims.probability.region import Estimate
from parcelwatch.claims.rank import intra_class_ranks
from parcelwatch.claims.season import PeerBand
from parcelwatch.claims.series import Series
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import Similarity, peer_band
from parcelwatch.claims.tiles import Rows, Tile
from parcelwatch.claims.verdicts import Evidence, judge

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


@dataclass(frozen=True)
class TileFindings:
    """These parts of a `SeasonAssessment`, for some of its claims."""

    table: pd.DataFrame
    series: Series
    claimed_band: PeerBand
    suggested_band: PeerBand


def assess_tile(
    tile: Tile, rows: Rows, similarity: Similarity, norms: Norms, settings: Settings
) -> TileFindings:
    """`rows` are some or all of the tile's own, and `similarity` is theirs."""
    claims, judged = tile.claims, tile.claims.take(rows)
    claimed = pd.Index(similarity.crops).get_indexer(claims.crops).astype(np.int32)
    claimed[claims.series.counts < settings.min_dates] = -1
    evidence = Evidence(
        similarity,
        norms.percentiles(similarity, min_count=settings.min_percentile_parcels),
        Estimate._make(part[rows] for part in estimate_wrong_claims(claims, claimed, tile.own)),
        norms.auc_among(similarity.crops),
    )
    crops_or_none = np.append(similarity.crops, np.array([None]))
    table = judge(judged, evidence, settings).assign(
        parcel_id=judged.parcel_ids,
        crop=judged.crops,
        similarity=similarity.claim_scores.astype(np.float64),
        similarity_percentile=evidence.percentile,
        best_hypothesis=pd.Series(crops_or_none[similarity.best_hypothesis], dtype=object),
        intra_class_rank=intra_class_ranks(claims, settings, rows=rows),
        peer_count=pd.array(similarity.peer_counts, dtype="Int64"),
        nearest_peers=_id_tuples(claims.parcel_ids, nearest_peers(claims, settings, rows=rows)),
        peer_radius_m=similarity.radius_m.astype(np.float64),
    )
    suggested = table["suggested_crop"].to_numpy(dtype=object)
    return TileFindings(
        table[list(COLUMNS)],
        judged.series,
        peer_band(claims, judged.crops, settings, rows=rows),
        peer_band(claims, suggested, settings, rows=rows),
    )


def _id_tuples(parcel_ids: NDArray[np.object_], rows: NDArray[np.int64]) -> pd.Series:
    counts = (rows >= 0).sum(axis=1).tolist()
    ids = zip(*(parcel_ids[column] for column in rows.T), strict=True)
    return pd.Series([row[:count] for row, count in zip(ids, counts, strict=True)], dtype=object)
