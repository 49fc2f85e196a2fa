"""The whole assessment of one season's claims, in one process."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from parcelwatch.claims.chunks import Progress, on_all_cores
from parcelwatch.claims.clouds import find_outliers
from parcelwatch.claims.findings import assess_tile
from parcelwatch.claims.insight.description import describe
from parcelwatch.claims.insight.matrix import Separability
from parcelwatch.claims.markers import find_markers
from parcelwatch.claims.norms import Norms
from parcelwatch.claims.places import Places
from parcelwatch.claims.probability.estimate import one_blas_thread
from parcelwatch.claims.season import PeerBand, SeasonAssessment, SeasonClaims
from parcelwatch.claims.series import Series
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import Similarity, score_similarity
from parcelwatch.claims.tiles import Rows, Surroundings, Tile, cut_tiles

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

    def begin(stage: str) -> Progress:
        report(stage, 0.0)
        return partial(report, stage)

    filtered = begin("Filtering clouds")
    tiles = cut_tiles(claims.longitude, claims.latitude, claims.series.counts > 0)
    claims, outliers = usable_observations(claims, settings, until)
    markers = find_markers(claims)
    filtered(1.0)
    similarity = score_similarity(claims, settings, progress=begin("Comparing with neighbours"))
    separability = Separability.of(similarity)
    norms = Norms.of(similarity, separability)
    table, claimed_band, suggested_band = _assess_tiles(
        claims, tiles, similarity, norms, settings, begin("Weighing the evidence")
    )
    insight = describe(similarity, separability)
    return SeasonAssessment(
        table, claims.series, claimed_band, suggested_band, outliers, markers, insight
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


def _assess_tiles(
    claims: SeasonClaims,
    tiles: list[Rows],
    similarity: Similarity,
    norms: Norms,
    settings: Settings,
    progress: Progress,
) -> tuple[pd.DataFrame, PeerBand, PeerBand]:
    series = claims.series
    surroundings = Surroundings(Places.of(claims), claims.crops, series.counts, settings)
    bands = PeerBand.unknown(series), PeerBand.unknown(series)

    def assess_own(own: Rows) -> pd.DataFrame:
        rows = surroundings.with_halo(own)
        tile = Tile(claims.take(rows), rows.searchsorted(own))
        found = assess_tile(tile, tile.own, similarity.take(own), norms, settings)
        _, observations = series.locate(own)
        for whole, part in zip(bands, (found.claimed_band, found.suggested_band), strict=True):
            whole.mean[observations], whole.std[observations] = part.mean, part.std
        return found.table.set_axis(own)

    with one_blas_thread():  # or else one tile's end would lift the limit for the others
        tables = on_all_cores(assess_own, tiles, progress)
    return pd.concat(tables).sort_index().reset_index(drop=True), *bands
